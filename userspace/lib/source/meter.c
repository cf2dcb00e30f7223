// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "source/meter.h"

/* Nothing accounts for the interrupt that takes a sample. This is what one costs when emulated. */
#define SAMPLE_NS 10000

/* Nor for the grace periods that attaching waits for, which then add this share to its own time. */
#define GRACE_SHARE 0.3

static struct meter_marks marks_of(const struct snapshot *s, const struct sampler *sampler)
{
	struct meter_marks marks = { monotonic_ns(), own_cpu_ns(), .watched_ns = s->watched_ns };

	for_each(cpu, s->cpus, s->nr_cpus) {
		const uint64_t *samples = sampler ? sampler_states(sampler, cpu->nr) : NULL;
		const uint64_t *counter = cpu->counts.counter;

		for (size_t id = 0; id < MAX_STATES; id++) {
			marks.hooks_ns += cpu->counts.state[id].self;
			marks.samples += samples ? samples[id] : 0;
		}
		marks.calls += counter[LAWS_C_TCP_TX_CALLS] + counter[LAWS_C_TCP_RX_CALLS];
		marks.unseen += counter[LAWS_C_UNSEEN_STEPS];
	}
	return marks;
}

/* Idle time is exact, unlike busy time, which the kernel samples at its ticks. */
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

static void add(struct meter *m, struct meter_marks now, bool watching)
{
	const struct meter_marks *old = &m->marks;
	uint64_t hooks = delta(old->hooks_ns, now.hooks_ns);
	uint64_t attaching =
		(uint64_t)((1 + GRACE_SHARE) * (double)delta(old->attach_ns, now.attach_ns));
	uint64_t sampling = delta(old->samples, now.samples) * SAMPLE_NS;
	uint64_t process = delta(old->process_ns, now.process_ns);
	/* With no other client, what the module does after a watch is still ours. */
	uint64_t kernel = sampling +
			  (watching || now.watched_ns == old->watched_ns ? attaching : 0);
	double busy = read_busy_ns(m, now.time_ns - old->time_ns);

	m->kernel_ns += kernel;
	m->usage.time = (double)now.time_ns / NS_PER_S;
	m->usage.busy += (busy - (double)(hooks + attaching + sampling + process)) / NS_PER_S;
	m->usage.cost += (double)((watching ? hooks : 0) + kernel + process) / NS_PER_S;
	m->usage.calls += (double)delta(old->calls, now.calls);
	m->usage.unseen += (double)delta(old->unseen, now.unseen);
	m->marks = now;
}

enum status meter_read(struct meter *m, struct sampler *sampler, bool watching, struct error *error)
{
	struct snapshot snapshot = {};
	enum status status = ledger_read_counters(&m->ledger, &snapshot, error);

	if (!status) {
		struct meter_marks now;

		sampler_read(sampler, &snapshot);
		now = marks_of(&snapshot, sampler);
		now.attach_ns = m->ledger.attach_ns;
		add(m, now, watching);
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
