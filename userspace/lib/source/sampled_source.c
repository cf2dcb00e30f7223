// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "source/sampled_source.h"
#include "collect/host.h"
#include "collect/links.h"

#define HEADER_BYTES 66 /* Ethernet, IPv4, and TCP with timestamps */
#define ETHERNET_BYTES 14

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
	uint64_t idle_ns, samples[MAX_STATES]; /* at the last reading */
	bool online;			       /* then */
};

struct payload {
	uint64_t tx, rx, loopback;
};

static uint64_t less_headers(uint64_t bytes, uint64_t packets, unsigned int header)
{
	return delta(packets * header, bytes);
}

static struct payload payload_since(const struct snapshot *last, const struct snapshot *now)
{
	struct payload sum = {};

	for_each(to, now->links, now->nr_links) {
		const struct link_sample *from = find_link(last, to->name);
		struct flow f;

		if (!from || !to->index || !flow_delta(from->flow, to->flow, &f))
			continue;
		if (to->loopback) {
			sum.loopback += less_headers(f.tx_bytes, f.tx_packets,
						     HEADER_BYTES - ETHERNET_BYTES);
		} else {
			sum.tx += less_headers(f.tx_bytes, f.tx_packets, HEADER_BYTES);
			sum.rx += less_headers(f.rx_bytes, f.rx_packets, HEADER_BYTES);
		}
	}
	return sum;
}

/* Loopback's bytes are both sent and received. */
static void add_payload(uint64_t *counter, struct payload payload)
{
	counter[LAWS_C_TCP_TX_BYTES] += payload.tx + payload.loopback;
	counter[LAWS_C_TCP_RX_BYTES] += payload.rx + payload.loopback;
	counter[LAWS_C_TCP_TX_LOCAL_BYTES] += payload.loopback;
	counter[LAWS_C_TCP_RX_LOCAL_BYTES] += payload.loopback;
}

/* Busy time with no sample in it is the application's. */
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

static const struct cpu_time *find_time(const struct cpu_time *times, size_t count, uint32_t nr)
{
	for_each(time, times, count)
		if (time->nr == nr)
			return time;
	return NULL;
}

static void add_cpus(struct sampled_source *g, const struct sampler *sampler, uint64_t elapsed_ns,
		     struct payload payload)
{
	double local = 2 * (double)payload.loopback;
	struct cpu_time *times;
	size_t count = read_cpu_times("", &times);

	/* Only CPUs that were there at the start are sampled. */
	for (size_t i = 0; i < count && !g->last.time_ns; i++)
		if (sampler_states(sampler, times[i].nr))
			PUSH(g->cpus, g->nr_cpus)->sample.nr = times[i].nr;

	for_each(cpu, g->cpus, g->nr_cpus) {
		const uint64_t *samples = sampler_states(sampler, cpu->sample.nr);
		const struct cpu_time *now = find_time(times, count, cpu->sample.nr);

		if (now && cpu->online)
			add_time(cpu, samples, elapsed_ns, delta(cpu->idle_ns, now->idle_ns),
				 local / fmax(local + (double)(payload.tx + payload.rx), 1));
		cpu->online = now;
		cpu->idle_ns = now ? now->idle_ns : 0;
		memcpy(cpu->samples, samples, sizeof(cpu->samples));
	}
	if (g->nr_cpus)
		add_payload(g->cpus->sample.counts.counter, payload);
	free(times);
}

static enum status explain(enum sampling sampling, struct error *error)
{
	return fail(error, sampling == SAMPLING_FAILED ? STATUS_FAILED : STATUS_NOT_PERMITTED,
		    "--no-module needs samples of the kernel's stacks, but %s",
		    sampling_problem(sampling));
}

enum status sampled_source_read(struct sampled_source *g, const struct sampler *sampler,
				struct snapshot *snapshot, struct error *error)
{
	struct snapshot now = {};
	uint64_t elapsed_ns;

	if (!is_sampled(snapshot->sampling))
		return explain(snapshot->sampling, error);

	read_links("", NULL, &now);
	add_netdev_link("", "lo", &now);
	now.time_ns = monotonic_ns();
	elapsed_ns = g->last.time_ns ? now.time_ns - g->last.time_ns : 0;
	add_cpus(g, sampler, elapsed_ns, payload_since(&g->last, &now));
	snapshot_free(&g->last);
	g->last = now;
	g->epoch = g->epoch ?: (uint64_t)unix_ns();
	g->watched_ns += elapsed_ns;

	snapshot->has_ledger = snapshot->sampled_only = true;
	snapshot->epoch = g->epoch;
	snapshot->time_ns = now.time_ns;
	snapshot->watched_ns = g->watched_ns;
	memcpy(snapshot->states, states, sizeof(states));
	for (size_t i = 0; i < g->nr_cpus; i++) {
		g->cpus[i].sample.core = g->cpus[i].sample.nr;
		*PUSH(snapshot->cpus, snapshot->nr_cpus) = g->cpus[i].sample;
	}
	return STATUS_OK;
}

void sampled_source_free(struct sampled_source *g)
{
	snapshot_free(&g->last);
	free(g->cpus);
	*g = (struct sampled_source){};
}
