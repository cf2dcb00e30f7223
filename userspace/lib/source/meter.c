// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "source/meter.h"

/* The kernel does not account for the sampler's interrupts. This is the emulated cost of one. */
#define SAMPLE_NS 10000

/* Nor for those that the module sends to other CPUs. This is a typical cost in a virtual machine. */
#define INTERRUPT_NS 5000

/* The grace periods that attaching waits for are not counted either. They add about this share. */
#define GRACE_SHARE 0.3

static struct meter_counters sum_counters(const struct meter *m, const struct snapshot *s,
					  const struct sampler *sampler)
{
	struct meter_counters total = { monotonic_ns(),
					own_cpu_ns(),
					.watched_ns = s->watched_ns,
					.attach_ns = m->ledger.attach_ns,
					.standby_ns = m->ledger.standby_ns,
					.interrupts = m->ledger.interrupts };

	for_each(cpu, s->cpus, s->nr_cpus) {
		const uint64_t *samples = sampler ? sampler_states(sampler, cpu->nr) : NULL;
		const uint64_t *counter = cpu->counts.counter;

		for (size_t id = 0; id < MAX_STATES; id++) {
			total.hooks_ns += cpu->counts.state[id].self;
			total.samples += samples ? samples[id] : 0;
		}
		total.calls += counter[LAWS_C_TCP_TX_CALLS] + counter[LAWS_C_TCP_RX_CALLS] +
			       counter[LAWS_C_UDP_TX_CALLS] + counter[LAWS_C_UDP_RX_CALLS];
		total.unseen += counter[LAWS_C_UNSEEN_STEPS];
	}
	return total;
}

/* Subtracts idle time, which is exact. The kernel only samples busy time, at its ticks. */
static double read_busy_ns(struct meter *m, uint64_t elapsed_ns)
{
	struct cpu_time *cpus;
	size_t count = read_cpu_times("", &cpus), old = 0;
	double busy = 0;

	for_each(cpu, cpus, count) {
		while (old < m->nr_cpus && m->cpus[old].nr < cpu->nr)
			old++;
		if (old < m->nr_cpus && m->cpus[old].nr == cpu->nr)
			busy += (double)elapsed_ns -
				(double)delta(m->cpus[old].idle_ns + m->cpus[old].steal_ns,
					      cpu->idle_ns + cpu->steal_ns);
	}
	free(m->cpus);
	m->cpus = cpus;
	m->nr_cpus = count;
	return busy;
}

static void update_usage(struct meter *m, struct meter_counters now, bool watching)
{
	const struct meter_counters *old = &m->last;
	uint64_t hooks = delta(old->hooks_ns, now.hooks_ns);
	uint64_t attaching =
		(uint64_t)((1 + GRACE_SHARE) * (double)delta(old->attach_ns, now.attach_ns)) +
		delta(old->interrupts, now.interrupts) * INTERRUPT_NS;
	uint64_t standby = old->time_ns ? delta(old->standby_ns, now.standby_ns) : 0;
	uint64_t sampling = delta(old->samples, now.samples) * SAMPLE_NS;
	uint64_t process = delta(old->process_ns, now.process_ns);
	/* Detaching finishes after the watch ends. Charge it here unless another client is watching. */
	uint64_t kernel = sampling + standby +
			  (watching || now.watched_ns == old->watched_ns ? attaching : 0);
	double busy = read_busy_ns(m, now.time_ns - old->time_ns);

	m->kernel_ns += kernel;
	m->usage.time = (double)now.time_ns / NS_PER_S;
	m->usage.busy += (busy - (double)(hooks + attaching + standby + sampling + process)) /
			 NS_PER_S;
	m->usage.cost += (double)((watching ? hooks : 0) + kernel + process) / NS_PER_S;
	m->usage.standby += (double)standby / NS_PER_S;
	m->usage.calls += (double)delta(old->calls, now.calls);
	m->usage.unseen += (double)delta(old->unseen, now.unseen);
	m->last = now;
}

enum status meter_read(struct meter *m, struct sampler *sampler, bool watching, struct error *error)
{
	struct snapshot snapshot = {};
	enum status status = ledger_read_counters(&m->ledger, &snapshot, error);

	if (!status) {
		sampler_read(sampler, &snapshot);
		update_usage(m, sum_counters(m, &snapshot, sampler), watching);
		m->epoch = snapshot.epoch;
	}
	snapshot_free(&snapshot);
	return status;
}

void meter_close(struct meter *m)
{
	ledger_close(&m->ledger);
	free(m->cpus);
}
