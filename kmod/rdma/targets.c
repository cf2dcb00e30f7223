// SPDX-License-Identifier: GPL-2.0-only
/*
 * The table of RDMA hooks, which changes as modules and providers are loaded and unloaded. Posting
 * and polling are inline functions in the RDMA core, so each provider's own functions are hooked
 * instead. They are found through the ops of its devices.
 *
 * The table changes under laws_watch_lock(). That lock nests inside the locks of the RDMA core and
 * of the module notifier chain, never outside them.
 */
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <rdma/ib_verbs.h>
#include <trace/events/rdma_core.h>
#include <trace/events/workqueue.h>

#include "core/span.h"
#include "core/watch.h"
#include "rdma/rdma.h"

#define HOOK(in, function, on_entry, on_exit, hook_flags)                                        \
	{                                                                                        \
		.name = (function), .module = (in), .kind = LAWS_HOOK_KRETPROBE,                 \
		.flags = (hook_flags) | LAWS_LARGE_DATA, .entry = (on_entry), .exit = (on_exit), \
	}

/*
 * Some Soft-RoCE functions have names that are common in the kernel, so qualify them with the
 * module.
 */
#define RXE(function, callback, hook_flags)                                                   \
	{                                                                                     \
		.name = "rdma_rxe:" function, .module = "rdma_rxe", .kind = LAWS_HOOK_FTRACE, \
		.flags = (hook_flags), .ops = LAWS_FTRACE_OPS(callback)                       \
	}

#define CALLBACK(in, function, hook_flags)                                      \
	{                                                                       \
		.name = (function), .module = (in), .kind = LAWS_HOOK_CALLBACK, \
		.flags = (hook_flags)                                           \
	}

struct laws_hook laws_rdma_hooks[] = {
	[0 ... LAWS_PROVIDER_HOOKS - 1] = HOOK("", "", NULL, NULL, LAWS_BY_ADDRESS),

	[LAWS_HOOK_CQ_POLL] = LAWS_TRACEPOINT(cq_poll, laws_on_cq_polled, LAWS_EXPECTED,
					      .module = "ib_core"),
	[LAWS_HOOK_CQ_WORK] = CALLBACK("ib_core", "ib_cq_poll_work", LAWS_EXPECTED),
	/* Soft-RoCE runs in tasklets and inline on some kernels, and on a workqueue on others. */
	[LAWS_HOOK_RXE_TASK] = RXE("rxe_do_task", laws_on_soft_work, LAWS_SOME_KERNELS),
	[LAWS_HOOK_RXE_WORK] = CALLBACK("rdma_rxe", "rdma_rxe:do_work", LAWS_FALLBACK),
	RXE("rxe_send_complete", laws_on_soft_work, LAWS_SOME_KERNELS),
	RXE("rxe_udp_encap_recv", laws_on_soft_packet, 0),
	LAWS_TRACEPOINT(workqueue_execute_start, laws_on_work, LAWS_EXPECTED, .module = ""),

	HOOK("ib_core", "__ib_process_cq", laws_on_process_cq, laws_span_close, LAWS_EXPECTED),
	HOOK("ib_uverbs", "ib_uverbs_write", laws_on_control, laws_span_close, 0),
	HOOK("ib_uverbs", "ib_uverbs_ioctl", laws_on_control, laws_span_close, 0),
	HOOK("ib_uverbs", "ib_uverbs_comp_handler", laws_on_user_event, NULL, 0),
	HOOK("rdma_ucm", "ucma_write", laws_on_control, laws_span_close, 0),

	HOOK("siw", "siw_qp_sq_process", laws_on_soft_iwarp, laws_span_close, LAWS_MEDIUM_POOL),
	HOOK("siw", "siw_qp_llp_data_ready", laws_on_soft_iwarp, laws_span_close, 0),

	/*
	 * mlx5's post_send and post_recv ops are stubs that cannot be probed, so hook its functions
	 * by name.
	 */
	HOOK("mlx5_ib", "mlx5_ib_post_send", laws_on_post_send, laws_on_posted, 0),
	HOOK("mlx5_ib", "mlx5_ib_post_recv", laws_on_post_recv, laws_on_posted, 0),
	HOOK("mlx5_ib", "mlx5_ib_post_srq_recv", laws_on_post_srq_recv, laws_on_posted, 0),
	HOOK("mlx5_ib", "mlx5_ib_poll_cq", laws_on_poll, laws_on_polled, 0),
	HOOK("mlx5_ib", "mlx5_ib_reg_user_mr", laws_on_register, laws_on_registered, 0),
	HOOK("mlx5_ib", "mlx5_ib_dereg_mr", laws_on_deregister, laws_span_close, 0),
	{},
};

static struct {
	const void *function;
	char name[LAWS_NAME_SIZE];
} provider_ops[LAWS_PROVIDER_HOOKS];

static void hook_op(void *function, kretprobe_handler_t entry, kretprobe_handler_t exit)
{
	char symbol[KSYM_SYMBOL_LEN];
	int i, unused = -1;

	/* A provider without kernel verbs leaves most ops NULL. */
	if (!function)
		return;
	for (i = LAWS_PROVIDER_HOOKS - 1; i >= 0; i--) {
		if (!laws_rdma_hooks[i].addr)
			unused = i;
		else if (provider_ops[i].function == function)
			return;
	}
	if (unused < 0) {
		pr_warn_once("laws_rdma: too many RDMA drivers; calls to %ps are not counted\n",
			     function);
		return;
	}

	/* The symbol has the form "name [module]". Keep only the name. */
	sprint_symbol_no_offset(symbol, (unsigned long)function);
	symbol[strcspn(symbol, " ")] = '\0';
	strscpy(provider_ops[unused].name, symbol, sizeof(provider_ops[unused].name));
	provider_ops[unused].function = function;
	laws_rdma_hooks[unused].name = provider_ops[unused].name;
	laws_rdma_hooks[unused].entry = entry;
	laws_rdma_hooks[unused].exit = exit;
	laws_rdma_hooks[unused].absent = false;
	WRITE_ONCE(laws_rdma_hooks[unused].addr, function);
}

void laws_rdma_hook_provider(const struct ib_device *device)
{
	const struct ib_device_ops *ops = &device->ops;

	laws_watch_lock();
	if (ops->driver_id != RDMA_DRIVER_MLX5) {
		hook_op(ops->post_send, laws_on_post_send, laws_on_posted);
		hook_op(ops->post_recv, laws_on_post_recv, laws_on_posted);
		hook_op(ops->post_srq_recv, laws_on_post_srq_recv, laws_on_posted);
		hook_op(ops->poll_cq, laws_on_poll, laws_on_polled);
		hook_op(ops->reg_user_mr, laws_on_register, laws_on_registered);
		hook_op(ops->dereg_mr, laws_on_deregister, laws_span_close);
	}
	laws_watch_refresh();
	laws_watch_unlock();
}

static int on_module_event(struct notifier_block *block, unsigned long event, void *module)
{
	return laws_watch_module_event(laws_rdma_hooks, event, module);
}

static struct notifier_block module_notifier = {
	.notifier_call = on_module_event,
	.priority = LAWS_MODULE_PRIORITY,
};

/* ib_core cannot be unloaded before this module, so its tracepoint is looked up only once. */
static int find_tracepoint(struct notifier_block *block, unsigned long event, void *data)
{
	const struct module *module = ((struct tp_module *)data)->mod;
	struct laws_hook *hook = &laws_rdma_hooks[LAWS_HOOK_CQ_POLL];
	unsigned int i;

	for (i = 0; i < module->num_tracepoints && !strcmp(module->name, hook->module); i++) {
		struct tracepoint *tracepoint = tracepoint_ptr_deref(&module->tracepoints_ptrs[i]);

		if (!strcmp(tracepoint->name, hook->name))
			hook->addr = tracepoint;
	}
	return NOTIFY_DONE;
}

int __init laws_rdma_targets_init(void)
{
	/* Registering the notifier calls it for every module that is already loaded. */
	struct notifier_block finder = { .notifier_call = find_tracepoint };

	if (!register_tracepoint_module_notifier(&finder))
		unregister_tracepoint_module_notifier(&finder);
	return register_module_notifier(&module_notifier);
}

void laws_rdma_targets_exit(void)
{
	unregister_module_notifier(&module_notifier);
}
