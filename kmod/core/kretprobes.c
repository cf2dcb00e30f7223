// SPDX-License-Identifier: GPL-2.0-only
/* Sizes and registers kretprobes, and puts the gate in front of those that outlast a watch. */
#include <linux/slab.h>

#include "compat/patching.h"
#include "core/gate.h"
#include "core/kretprobes.h"

/*
 * The number of instances for calls that wait only for a lock or a CPU, and for calls that can
 * sleep longer.
 */
#define SMALL_POOL_SIZE 256U
#define MEDIUM_POOL_SIZE 512U

struct probe {
	struct kretprobe kretprobe;
	kretprobe_handler_t entry, exit; /* the hook's own handlers */
};

/* Returns NULL if the probe is being unregistered. */
static __always_inline const struct probe *probe_of(struct kretprobe_instance *instance)
{
	const struct kretprobe *kretprobe = get_kretprobe(instance);

	return kretprobe ? container_of(kretprobe, struct probe, kretprobe) : NULL;
}

/* The gate's value when the call began follows the hook's own data. */
static __always_inline u32 *gate_at_entry(const struct probe *probe,
					  struct kretprobe_instance *instance)
{
	return (u32 *)(instance->data + probe->kretprobe.data_size) - 1;
}

/* The kernel calls both handlers with preemption off, on PREEMPT_RT too. */
static int on_gated_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct probe *probe = probe_of(instance);
	u32 gate = laws_gate_pass(&laws_costs.probe.hit);

	if (!gate || !probe)
		return LAWS_SKIP_EXIT;
	*gate_at_entry(probe, instance) = gate;
	return probe->entry(instance, regs);
}

/* A call that began in an earlier watch has no span in this one, so it must not close any. */
static int on_gated_exit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct probe *probe = probe_of(instance);

	if (!probe || *gate_at_entry(probe, instance) != laws_gate_pass(&laws_costs.probe.hit))
		return 0;
	return probe->exit(instance, regs);
}

/*
 * Where a pool is one allocation, every CPU gets a ring that can hold all of its instances. A pool
 * that kept growing with the CPUs would then take memory in proportion to their square.
 */
static unsigned int pool_size(const struct laws_hook *hook, unsigned int max_blocked)
{
	unsigned int for_cpus = LAWS_PROBE_PINS_POOL ? min(num_possible_cpus(), MEDIUM_POOL_SIZE) :
						       2 * num_possible_cpus();

	if (hook->flags & LAWS_LARGE_POOL)
		return max3(for_cpus, MEDIUM_POOL_SIZE, max_blocked);
	return max(for_cpus, hook->flags & LAWS_MEDIUM_POOL ? MEDIUM_POOL_SIZE : SMALL_POOL_SIZE);
}

static void add_gate(struct probe *probe)
{
	struct kretprobe *kretprobe = &probe->kretprobe;

	probe->entry = kretprobe->entry_handler;
	probe->exit = kretprobe->handler;
	kretprobe->entry_handler = on_gated_entry;
	kretprobe->handler = probe->exit ? on_gated_exit : NULL;
	kretprobe->data_size += sizeof(laws_gate);
}

struct kretprobe *laws_kretprobe_register(const struct laws_hook *hook, unsigned int max_blocked,
					  bool gated)
{
	struct probe *probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	struct kretprobe *kretprobe;
	int err;

	if (!probe)
		return ERR_PTR(-ENOMEM);

	kretprobe = &probe->kretprobe;
	if (hook->addr)
		kretprobe->kp.addr = hook->addr;
	else
		kretprobe->kp.symbol_name = hook->name;
	kretprobe->entry_handler = hook->entry;
	kretprobe->handler = hook->exit;
	kretprobe->data_size = hook->flags & LAWS_LARGE_DATA ? LAWS_LARGE_DATA_SIZE :
							       LAWS_DATA_SIZE;
	kretprobe->maxactive = pool_size(hook, max_blocked);
	if (gated)
		add_gate(probe);

	err = register_kretprobe(kretprobe);
	if (!err)
		return kretprobe;
	kfree(probe);
	return ERR_PTR(err);
}

bool laws_kretprobes_unregister(struct kretprobe **probes, unsigned int count)
{
	bool removed = true;

	unregister_kretprobes(probes, count);
	while (count--) {
		/*
		 * unregister_kretprobes() reports failure only by clearing the address. The kernel
		 * then still uses the probe, so it must not be freed.
		 */
		if (probes[count]->kp.addr)
			kfree(container_of(probes[count], struct probe, kretprobe));
		else
			removed = false;
	}
	return removed;
}
