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

#define IP_TCP_BYTES 52 /* the headers of IPv4, and of TCP with timestamps */
#define IP_UDP_BYTES 28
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
	[LAWS_STATE_UDP_SEND] = { "udp_send", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_UDP_RECV] = { "udp_recv", LAWS_CLASS_OVERHEAD },
	[LAWS_STATE_NET_TUNNEL] = { "net_tunnel", LAWS_CLASS_OVERHEAD },
};

struct sampled_cpu {
	struct cpu_sample sample;
	uint64_t idle_ns, samples[MAX_STATES]; /* at the previous snapshot */
	bool online;			       /* at the previous snapshot */
	uint64_t since_ns; /* when idle_ns was read, if it came online after that snapshot */
	uint64_t new_samples[MAX_STATES]; /* since then */
};

struct sampled_source {
	struct live live;
	uint64_t epoch, watched_ns;
	struct sampled_cpu *cpus; /* sorted by number */
	size_t nr_cpus;
	long nr_online;	      /* at the last poll */
	struct snapshot last; /* only the time and the links of the previous snapshot */
};

struct payload {
	uint64_t tx, rx, loopback;
};

/* The share of the payload that is UDP's in each direction. Loopback's is taken to be as for sending. */
struct udp_shares {
	double tx, rx;
};

/* The links do not count protocols, so the samples in socket calls decide. */
static struct udp_shares find_udp_shares(const uint64_t *samples)
{
	double udp_tx = (double)samples[LAWS_STATE_UDP_SEND],
	       udp_rx = (double)samples[LAWS_STATE_UDP_RECV];
	double tx = udp_tx + (double)samples[LAWS_STATE_TCP_SEND];
	double rx = udp_rx + (double)samples[LAWS_STATE_TCP_RECV];
	double both = (udp_tx + udp_rx) / fmax(tx + rx, 1);

	return (struct udp_shares){ tx > 0 ? udp_tx / tx : both, rx > 0 ? udp_rx / rx : both };
}

static uint64_t without_headers(uint64_t bytes, uint64_t packets, unsigned int link_header,
				double udp_share)
{
	return delta(packets * (link_header + IP_TCP_BYTES -
				lround(udp_share * (IP_TCP_BYTES - IP_UDP_BYTES))),
		     bytes);
}

/* Estimates the payload as the links' bytes without their headers. */
static struct payload payload_since(const struct snapshot *last, const struct snapshot *now,
				    struct udp_shares udp)
{
	struct payload sum = {};

	for_each(to, now->links, now->nr_links) {
		const struct link_sample *from = find_link(last, to->name);
		struct flow f;

		if (!from || to->spare || !to->index || !flow_delta(from->flow, to->flow, &f))
			continue;
		if (to->loopback) {
			sum.loopback += without_headers(f.tx_bytes, f.tx_packets, 0, udp.tx);
		} else {
			sum.tx += without_headers(f.tx_bytes, f.tx_packets, ETHERNET_BYTES, udp.tx);
			sum.rx += without_headers(f.rx_bytes, f.rx_packets, ETHERNET_BYTES, udp.rx);
		}
	}
	return sum;
}

static void add_bytes(uint64_t *tcp, uint64_t *udp, uint64_t bytes, double udp_share)
{
	uint64_t part = (uint64_t)((double)bytes * udp_share);

	*udp += part;
	*tcp += delta(part, bytes);
}

/* Each byte on loopback is both sent and received by this host. */
static void add_payload(uint64_t *c, struct payload payload, struct udp_shares udp)
{
	add_bytes(&c[LAWS_C_TCP_TX_BYTES], &c[LAWS_C_UDP_TX_BYTES], payload.tx, udp.tx);
	add_bytes(&c[LAWS_C_TCP_RX_BYTES], &c[LAWS_C_UDP_RX_BYTES], payload.rx, udp.rx);
	add_bytes(&c[LAWS_C_TCP_TX_BYTES], &c[LAWS_C_UDP_TX_BYTES], payload.loopback, udp.tx);
	add_bytes(&c[LAWS_C_TCP_RX_BYTES], &c[LAWS_C_UDP_RX_BYTES], payload.loopback, udp.tx);
	add_bytes(&c[LAWS_C_TCP_TX_LOCAL_BYTES], &c[LAWS_C_UDP_TX_LOCAL_BYTES], payload.loopback,
		  udp.tx);
	add_bytes(&c[LAWS_C_TCP_RX_LOCAL_BYTES], &c[LAWS_C_UDP_RX_LOCAL_BYTES], payload.loopback,
		  udp.tx);
}

static uint64_t busy_samples(const uint64_t *samples)
{
	uint64_t total = 0;

	for (size_t id = LAWS_STATE_APP; id < ARRAY_SIZE(states); id++)
		total += samples[id];
	return total;
}

/* Divides a CPU's busy time by @samples. If there are none, all of it is application time. */
static void add_time(struct sampled_cpu *cpu, const uint64_t *samples, uint64_t elapsed_ns,
		     uint64_t idle_ns, double local_share)
{
	struct state_time *time = cpu->sample.counts.state;
	uint64_t busy_ns = delta(idle_ns, elapsed_ns), left = busy_ns,
		 total = busy_samples(samples);

	for (size_t id = LAWS_STATE_KERNEL; id < ARRAY_SIZE(states) && total; id++) {
		double share = (double)samples[id] / (double)total;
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

static int by_number(const void *left, const void *right)
{
	const struct sampled_cpu *x = left, *y = right;

	return ORDER(x->sample.nr, y->sample.nr);
}

static void add_new_cpus(struct sampled_source *s, const struct cpu_time *times, size_t count)
{
	size_t known = s->nr_cpus;

	for_each(time, times, count)
		if (time->nr < MAX_CPUS && !FIND(cpu, s->cpus, known, cpu->sample.nr == time->nr))
			PUSH(s->cpus, s->nr_cpus)->sample = (struct cpu_sample){ time->nr,
										 time->nr };
	if (s->nr_cpus > known)
		qsort(s->cpus, s->nr_cpus, sizeof(*s->cpus), by_number);
}

/* Finds each CPU's new samples, and adds them up in @all. */
static void take_samples(struct sampled_source *s, uint64_t *all)
{
	for_each(cpu, s->cpus, s->nr_cpus) {
		const uint64_t *samples = sampler_states(s->live.sampler, cpu->sample.nr);

		for (size_t id = 0; id < MAX_STATES && samples; id++) {
			all[id] += cpu->new_samples[id] = samples[id] - cpu->samples[id];
			cpu->samples[id] = samples[id];
		}
	}
}

static uint64_t samples_in(const uint64_t *samples, uint32_t state_mask)
{
	uint64_t total = 0;

	for (size_t id = 0; id < MAX_STATES; id++)
		total += state_mask & 1U << id ? samples[id] : 0;
	return total;
}

/*
 * Takes a CPU's part from the bytes that are @left. The module counts bytes on the CPU that makes
 * the call, so they are divided by the samples in those calls or, failing that, by all samples.
 */
static uint64_t take_bytes(uint64_t *left, const uint64_t *own, const uint64_t *remaining,
			   uint32_t calls)
{
	uint32_t mask = samples_in(remaining, calls) ? calls : ~0U;
	uint64_t part = samples_in(own, mask), whole = samples_in(remaining, mask);
	uint64_t bytes = part == whole ? *left :
					 (uint64_t)((double)*left * (double)part / (double)whole);

	*left -= bytes;
	return bytes;
}

static void divide_payload(struct sampled_source *s, struct payload left, const uint64_t *all)
{
	const uint32_t sends = 1U << LAWS_STATE_TCP_SEND | 1U << LAWS_STATE_UDP_SEND;
	const uint32_t receives = 1U << LAWS_STATE_TCP_RECV | 1U << LAWS_STATE_UDP_RECV;
	uint64_t remaining[MAX_STATES];

	memcpy(remaining, all, sizeof(remaining));
	for_each(cpu, s->cpus, s->nr_cpus) {
		const uint64_t *own = cpu->new_samples;

		add_payload(cpu->sample.counts.counter,
			    (struct payload){
				    take_bytes(&left.tx, own, remaining, sends),
				    take_bytes(&left.rx, own, remaining, receives),
				    take_bytes(&left.loopback, own, remaining, sends | receives) },
			    find_udp_shares(all));
		for (size_t id = 0; id < MAX_STATES; id++)
			remaining[id] -= own[id];
	}
}

static void add_cpus(struct sampled_source *s, uint64_t elapsed_ns, const struct snapshot *links)
{
	uint64_t all[MAX_STATES] = {};
	struct cpu_time *times;
	size_t count = read_cpu_times("", &times);
	struct payload payload;
	double local;

	add_new_cpus(s, times, count);
	take_samples(s, all);
	payload = payload_since(&s->last, links, find_udp_shares(all));
	local = 2 * (double)payload.loopback;
	for_each(cpu, s->cpus, s->nr_cpus) {
		const struct cpu_time *now = FIND(t, times, count, t->nr == cpu->sample.nr);

		/* A CPU that was busy too briefly to be sampled is taken to be like the others. */
		if (now && cpu->online) {
			add_time(cpu, busy_samples(cpu->new_samples) ? cpu->new_samples : all,
				 cpu->since_ns ? monotonic_ns() - cpu->since_ns : elapsed_ns,
				 delta(cpu->idle_ns, now->idle_ns),
				 local / fmax(local + (double)(payload.tx + payload.rx), 1));
		}
		cpu->online = now;
		cpu->since_ns = 0;
		cpu->idle_ns = now ? now->idle_ns : 0;
	}
	divide_payload(s, payload, all);
	free(times);
}

static void make_ledger(struct sampled_source *s, struct snapshot *snapshot)
{
	struct snapshot now = {};
	uint64_t elapsed_ns;

	link_reader_read(&s->live.links, "", NULL, &now);
	add_netdev_link("", "lo", &now);
	now.time_ns = monotonic_ns();
	elapsed_ns = s->last.time_ns ? now.time_ns - s->last.time_ns : 0;
	add_cpus(s, elapsed_ns, &now);
	snapshot_move(&s->last, &now);
	s->epoch = s->epoch ?: (uint64_t)unix_ns();
	s->watched_ns += elapsed_ns;

	snapshot->has_ledger = snapshot->has_udp = snapshot->sampled_only = true;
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

/* A report has only two snapshots, so a CPU that comes online between them is counted from here. */
static void start_new_cpus(struct sampled_source *s)
{
	struct cpu_time *times;
	size_t count = read_cpu_times("", &times);

	add_new_cpus(s, times, count);
	for_each(cpu, s->cpus, s->nr_cpus) {
		const struct cpu_time *now = FIND(t, times, count, t->nr == cpu->sample.nr);

		if (now && !cpu->online) {
			cpu->online = true;
			cpu->idle_ns = now->idle_ns;
			cpu->since_ns = monotonic_ns();
		}
	}
	free(times);
}

static int64_t sampled_poll(struct source *source)
{
	struct sampled_source *s = source->state;
	long nr_online = sysconf(_SC_NPROCESSORS_ONLN);

	if (nr_online != s->nr_online)
		start_new_cpus(s);
	s->nr_online = nr_online;
	return live_poll(source);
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
	.poll = sampled_poll,
};
