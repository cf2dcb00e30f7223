// SPDX-License-Identifier: GPL-2.0-only
/*
 * The source for --no-module. It builds the module's counters from other data: busy time from
 * procfs, divided among the states by stack samples, and payload from the links' byte counts.
 */
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collect/host.h"
#include "collect/links.h"
#include "source/live.h"

#define IP_TCP_BYTES 52			 /* the headers of IPv4, and of TCP with timestamps */
#define HEADER_BYTES (14 + IP_TCP_BYTES) /* with Ethernet */

static const struct state_info states[] = {
	[LAWS_STATE_IDLE] = { "idle", LAWS_CLASS_IDLE },
	[LAWS_STATE_APP] = { "app", LAWS_CLASS_APP },
	[LAWS_STATE_KERNEL] = { "kernel", LAWS_CLASS_APP },
	[LAWS_STATE_TCP_SEND] = { "tcp_send", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_TCP_RECV] = { "tcp_recv", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_TCP_CONN] = { "tcp_conn", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_NET_RX] = { "net_rx", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_NET_TX] = { "net_tx", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_NET_IRQ] = { "net_irq", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_NET_VIRT] = { "net_virt", LAWS_CLASS_OVERHEAD },
};

struct sampled_cpu {
	struct cpu_sample sample;
	uint64_t idle_ns, samples[MAX_STATES]; /* at the previous snapshot */
	bool online;			       /* at the previous snapshot */
};

struct sampled_source {
	struct live live;
	uint64_t epoch, watched_ns;
	struct sampled_cpu *cpus;
	size_t nr_cpus;
	struct snapshot last; /* only the time and the links of the previous snapshot */
};

struct payload {
	uint64_t tx, rx, loopback;
};

/* Estimates the payload as the links' bytes without their headers. */
static struct payload payload_since(const struct snapshot *last, const struct snapshot *now)
{
	struct payload sum = {};

	for_each(to, now->links, now->nr_links) {
		const struct link_sample *from = find_link(last, to->name);
		struct flow f;

		if (!from || !to->index || !flow_delta(from->flow, to->flow, &f))
			continue;
		if (to->loopback) {
			sum.loopback += delta(f.tx_packets * IP_TCP_BYTES, f.tx_bytes);
		} else {
			sum.tx += delta(f.tx_packets * HEADER_BYTES, f.tx_bytes);
			sum.rx += delta(f.rx_packets * HEADER_BYTES, f.rx_bytes);
		}
	}
	return sum;
}

/* Each byte on loopback is both sent and received by this host. */
static void add_payload(uint64_t *counter, struct payload payload)
{
	counter[LAWS_C_TCP_TX_BYTES] += payload.tx + payload.loopback;
	counter[LAWS_C_TCP_RX_BYTES] += payload.rx + payload.loopback;
	counter[LAWS_C_TCP_TX_LOCAL_BYTES] += payload.loopback;
	counter[LAWS_C_TCP_RX_LOCAL_BYTES] += payload.loopback;
}

/* Divides a CPU's busy time by its samples. With no samples, all of it is application time. */
static void add_time(struct sampled_cpu *cpu, const uint64_t *samples, uint64_t elapsed_ns,
		     uint64_t idle_ns, double local_share)
{
	struct state_time *time = cpu->sample.counts.state;
	uint64_t busy_ns = delta(idle_ns, elapsed_ns), left = busy_ns, total = 0;

	for (size_t id = LAWS_STATE_APP; id < ARRAY_SIZE(states); id++)
		total += samples[id] - cpu->samples[id];
	for (size_t id = LAWS_STATE_KERNEL; id < ARRAY_SIZE(states) && total; id++) {
		double share = (double)(samples[id] - cpu->samples[id]) / (double)total;
		uint64_t ns = (uint64_t)(share * (double)busy_ns);

		time[id].all += ns;
		if (states[id].class == LAWS_CLASS_OVERHEAD)
			time[id].local += (uint64_t)(local_share * (double)ns);
		left = delta(ns, left);
	}
	time[LAWS_STATE_APP].all += left;
	time[LAWS_STATE_IDLE].all += elapsed_ns - busy_ns;
	cpu->sample.watched_ns += elapsed_ns;
}

static void add_cpus(struct sampled_source *s, uint64_t elapsed_ns, struct payload payload)
{
	double local = 2 * (double)payload.loopback;
	struct cpu_time *times;
	size_t count = read_cpu_times("", &times);

	/* Only the CPUs that were online at the start are sampled. */
	for (size_t i = 0; i < count && !s->last.time_ns; i++)
		if (sampler_states(s->live.sampler, times[i].nr))
			PUSH(s->cpus, s->nr_cpus)->sample = (struct cpu_sample){ times[i].nr,
										 times[i].nr };

	for_each(cpu, s->cpus, s->nr_cpus) {
		const uint64_t *samples = sampler_states(s->live.sampler, cpu->sample.nr);
		const struct cpu_time *now = FIND(t, times, count, t->nr == cpu->sample.nr);

		if (now && cpu->online)
			add_time(cpu, samples, elapsed_ns, delta(cpu->idle_ns, now->idle_ns),
				 local / fmax(local + (double)(payload.tx + payload.rx), 1));
		cpu->online = now;
		cpu->idle_ns = now ? now->idle_ns : 0;
		memcpy(cpu->samples, samples, sizeof(cpu->samples));
	}
	if (s->nr_cpus)
		add_payload(s->cpus->sample.counts.counter, payload);
	free(times);
}

static void make_ledger(struct sampled_source *s, struct snapshot *snapshot)
{
	struct snapshot now = {};
	uint64_t elapsed_ns;

	read_links("", NULL, &now);
	add_netdev_link("", "lo", &now);
	now.time_ns = monotonic_ns();
	elapsed_ns = s->last.time_ns ? now.time_ns - s->last.time_ns : 0;
	add_cpus(s, elapsed_ns, payload_since(&s->last, &now));
	snapshot_move(&s->last, &now);
	s->epoch = s->epoch ?: (uint64_t)unix_ns();
	s->watched_ns += elapsed_ns;

	snapshot->has_ledger = snapshot->sampled_only = true;
	snapshot->epoch = s->epoch;
	snapshot->time_ns = s->last.time_ns;
	snapshot->watched_ns = s->watched_ns;
	memcpy(snapshot->states, states, sizeof(states));
	for_each(cpu, s->cpus, s->nr_cpus)
		*PUSH(snapshot->cpus, snapshot->nr_cpus) = cpu->sample;
}

static enum status sampled_read(struct source *source, struct snapshot *snapshot,
				struct error *error)
{
	struct sampled_source *s = source->state;
	uint64_t used_ns = own_cpu_ns();

	sampler_pause(s->live.sampler, false);
	sampler_read(s->live.sampler, snapshot);
	if (!is_sampled(snapshot->sampling))
		return fail(error,
			    snapshot->sampling == SAMPLING_FAILED ? STATUS_FAILED :
								    STATUS_NOT_PERMITTED,
			    "--no-module needs to sample the kernel's stacks, but %s",
			    sampling_problem(snapshot->sampling));
	make_ledger(s, snapshot);
	self_time_mark(&s->live.self_time, snapshot, getpid(), sched_getcpu(), used_ns);
	live_read_host(source, snapshot);
	return STATUS_OK;
}

static void sampled_close(struct source *source)
{
	struct sampled_source *s = source->state;

	snapshot_free(&s->last);
	free(s->cpus);
	live_close(source);
}

const struct source_ops sampled_source_ops = {
	.state_size = sizeof(struct sampled_source),
	.open = live_open,
	.next = live_next,
	.close = sampled_close,
	.read = sampled_read,
	.poll = live_poll,
};
