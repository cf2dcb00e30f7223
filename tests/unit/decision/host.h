/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DECISION_HOST_H
#define LAWS_DECISION_HOST_H

/* A made-up host, on which to test the decision. */
#include "../unit.h"

#include "advice/evaluation.h"
#include "collect/features.h"
#include "offloads/card_file.h"
#include "offloads/catalogue.h"
#include "offloads/predict.h"
#include "output/output.h"

/* One second on a synthetic host that sends. Work is in CPUs, and is sampled 10,000 times a CPU. */
struct host {
	unsigned int cpus;
	double app, tls, file_copy;		  /* application time */
	double copy, protocol, driver, filtering; /* network overhead */
	double iommu, conntrack; /* more of it; with either, the samples know subparts */
	double bytes, calls, connections, speed;
	double local_share;
	const char *tso;
	bool unsampled;
};

static struct snapshot start, end;
static struct cpu_list chosen;
static struct what_if what_if;
static struct evaluation evaluation;
static const struct decision *const decision = &evaluation.host.advice.decision;

/* Bulk HTTPS. The TLS library takes half of the CPU time. */
static const struct host https = { 16,		 .app = 3,	  .tls = 7,
				   .copy = 2,	 .protocol = 1.5, .driver = 0.5,
				   .bytes = 1e9, .calls = 6e4,	  .speed = 100e9,
				   .tso = "on" };

static inline void spend_on(struct work work, double cpus, const struct host *h)
{
	uint64_t ns = llround(cpus * NS_PER_S / h->cpus);

	for_each(cpu, end.cpus, end.nr_cpus) {
		cpu->counts.state[work.state].all += ns;
		cpu->counts.state[work.state].local += llround((double)ns * h->local_share);
		cpu->counts.state[LAWS_STATE_IDLE].all -= ns;
	}
	if (!h->unsampled)
		*sample_count_of(&end.samples, &end.nr_samples, work) = llround(cpus * 1e4);
}

static inline void spend(enum laws_state state, enum work_part part, enum work_unit unit,
			 double cpus, const struct host *h)
{
	bool has_subparts = state != LAWS_STATE_APP && h->iommu + h->conntrack > 0;

	spend_on((struct work){ state, part, unit, has_subparts ? SUBPART_NONE : SUBPART_UNKNOWN },
		 cpus, h);
}

static inline void add_traffic(const struct host *h)
{
	struct link_sample link = {
		.name = "eth0", .index = 2, .counted = true, .speed = h->speed
	};
	double remote = h->bytes * (1 - h->local_share);
	uint64_t packets = llround(h->calls), frames = llround(fmax(remote / 1448, h->calls));
	struct counts *counts = &end.cpus->counts;

	counts->counter[LAWS_C_TCP_TX_BYTES] = llround(h->bytes);
	counts->counter[LAWS_C_TCP_TX_LOCAL_BYTES] = llround(h->bytes - remote);
	counts->counter[LAWS_C_TCP_TX_CALLS] =
		counts->tx_sizes[h->calls ? ilogb(h->bytes / h->calls) + 1 : 0] = packets;
	counts->counter[LAWS_C_TCP_ACCEPTS] = llround(h->connections);
	*PUSH(start.links, start.nr_links) = link;
	link.flow = (struct flow){ 66 * packets, llround(remote) + 66 * frames, packets, frames };
	*PUSH(end.links, end.nr_links) = link;
	end.stack = (struct stack_counts){ packets, packets, frames,
					   frames,  packets, .delivered = packets };
}

static inline void build(const struct host *h)
{
	static const char *const on[] = { "sg", "gro", "rx-gro-hw", "rx-checksum",
					  "tx-checksum-ip-generic" };

	snapshot_free(&start);
	snapshot_free(&end);
	start = end = (struct snapshot){ .host = "web-7",
					 .has_ledger = true,
					 .has_stack = true,
					 .sampling = h->unsampled ? SAMPLING_OFF : SAMPLING_CLOCK };
	end.time_ns = end.links_time_ns = end.watched_ns = NS_PER_S;
	end.states[LAWS_STATE_IDLE].class = LAWS_CLASS_IDLE;
	end.states[LAWS_STATE_APP].class = LAWS_CLASS_APP;
	end.states[LAWS_STATE_KERNEL].class = LAWS_CLASS_APP;
	end.states[LAWS_STATE_TCP_SEND].class = LAWS_CLASS_OVERHEAD;
	for (unsigned int nr = 0; nr < h->cpus; nr++) {
		struct cpu_sample cpu = { .nr = nr, .core = nr };

		*PUSH(start.cpus, start.nr_cpus) = cpu;
		cpu.watched_ns = cpu.counts.state[LAWS_STATE_IDLE].all = NS_PER_S;
		*PUSH(end.cpus, end.nr_cpus) = cpu;
	}
	spend(LAWS_STATE_APP, PART_UNCLASSIFIED, PER_UNKNOWN, h->app, h);
	spend(LAWS_STATE_APP, PART_TLS_LIBRARY, PER_UNKNOWN, h->tls, h);
	spend(LAWS_STATE_APP, PART_FILE_COPY, PER_UNKNOWN, h->file_copy, h);
	spend(LAWS_STATE_TCP_SEND, PART_COPY, PER_SEND, h->copy, h);
	spend(LAWS_STATE_TCP_SEND, PART_PROTOCOL, PER_PACKET_OUT, h->protocol, h);
	spend(LAWS_STATE_TCP_SEND, PART_FILTERING, PER_PACKET_OUT, h->filtering, h);
	spend(LAWS_STATE_TCP_SEND, PART_DRIVER, PER_FRAME_OUT, h->driver, h);
	spend_on((struct work){ LAWS_STATE_TCP_SEND, PART_DRIVER, PER_FRAME_OUT, SUBPART_IOMMU },
		 h->iommu, h);
	spend_on((struct work){ LAWS_STATE_TCP_SEND, PART_FILTERING, PER_PACKET_OUT,
				SUBPART_CONNTRACK },
		 h->conntrack, h);
	add_traffic(h);

	for (size_t i = 0; i < ARRAY_SIZE(on); i++)
		add_setting(&end, "eth0", on[i], "on");
	add_setting(&end, "", "kernel", "6.12.0");
	add_setting(&end, "eth0", "tso", h->tso);
	add_setting(&end, "eth0", "mtu", "1500");
	add_setting(&end, "eth0", "maxmtu", "9000");
	add_setting(&end, "eth0", "tls-hw-tx-offload", "off [fixed]");
	add_setting(&end, "eth0", "tls-hw-rx-offload", "off [fixed]");
}

/* Decides on the snapshots as they are, so that a test can change them after build(). */
static inline enum purchase decide_again(void)
{
	static const struct query query = { &chosen, &what_if };

	evaluation_make(&evaluation, &start, &end, &query, NULL);
	return decision->purchase;
}

static inline enum purchase decide(const struct host *h)
{
	evaluation_free(&evaluation);
	build(h);
	return decide_again();
}

/* Decides again on the same measurements, as if the sockets had been sampled. */
static inline enum purchase decide_with_peers(struct peers peers)
{
	struct report *r = &evaluation.host;

	r->measured.peers = peers;
	predictions_free(&r->predicted);
	predictions_make(&r->predicted, &r->measured, &what_if);
	verdict_make(&r->advice, &r->predicted);
	return decision->purchase;
}

static inline const struct prediction *card(const char *name)
{
	const struct predictions *p = &evaluation.host.predicted;

	return must((void *)FIND(x, p->list, p->count, x->card && !strcmp(x->name, name)));
}

static inline bool says(const char *words)
{
	return strstr(evaluation.host.advice.verdict, words);
}

static inline void allow(const char *name)
{
	what_if.allowed |= 1ULL << (catalogue_find(name) - catalogue);
}

static inline struct card class_named(const char *name)
{
	struct card class;

	assert_int_equal(card_find(name, &class, &(struct error){}), STATUS_OK);
	return class;
}

static inline int set_up(void **unused)
{
	chosen = (struct cpu_list){};
	what_if = (struct what_if){ NAN, NAN, NAN, NAN, NAN };
	return 0;
}

static inline int tear_down(void **unused)
{
	evaluation_free(&evaluation);
	snapshot_free(&start);
	snapshot_free(&end);
	return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

#endif /* LAWS_DECISION_HOST_H */
