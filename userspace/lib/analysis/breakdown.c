// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/breakdown.h"
#include "analysis/udp.h"

/* Few samples in o will do if there are many in all, because o is then small and so is the error. */
#define MIN_O_SAMPLES 50
#define ENOUGH_SAMPLES 500

/* With more of the application time than this in hidden code, the libraries' time is unknown. */
#define MAX_HIDDEN_SHARE 0.1

/* Code without symbols that takes less of the busy time than this cannot hide much TLS. */
#define MIN_OPAQUE_SHARE 0.05

/* The sampler cannot always see interrupt handlers, and RDMA's states are already one part. */
static bool is_always_sampled(size_t id)
{
	return id != LAWS_STATE_NET_IRQ && !is_rdma_state(id);
}

/* The busy time, and the number of samples that were taken in it. */
struct sampled_time {
	double ns, samples;
};

/*
 * Two things would make the samples seem to miss network overhead. The module charges the entry to
 * an interrupt to whatever was interrupted, but samples show it as the NIC's, so those are left out.
 * And this program's CPU clock includes the softirqs that interrupt it, so too much is subtracted
 * from the application time as self time. Self time is therefore put back, with its samples. Only
 * the sampler's own timer, which is the kernel state's self time, can never be sampled.
 */
static struct sampled_time comparable_time(const struct mix *mix, const struct interval *host)
{
	struct sampled_time t = { 0,
				  mix->all + mix->measuring - mix->in_state[LAWS_STATE_NET_IRQ] };

	for (size_t id = 0; id < MAX_STATES; id++)
		if (id == LAWS_STATE_KERNEL)
			t.ns += interval_state_ns(host, id);
		else if (id != LAWS_STATE_NET_IRQ && mix->states[id].class != LAWS_CLASS_IDLE)
			t.ns += (double)host->counts.state[id].all * (1 - host->steal);
	return t;
}

/* Older recordings have samples of neither interrupt handlers nor subparts, and keep their figures. */
static struct sampled_time busy_time(const struct mix *mix, const struct interval *host)
{
	struct sampled_time t = { 0, mix->all };

	for (size_t id = 0; id < MAX_STATES; id++)
		t.ns += mix->states[id].class == LAWS_CLASS_IDLE ? 0 : interval_state_ns(host, id);
	return t;
}

/*
 * The share of o that the samples missed, after allowing for sampling error. They miss work if its
 * stack was truncated, or if the classifier does not know its code path.
 */
static double unseen_share(const struct mix *mix, const struct interval *host,
			   struct sampled_time busy)
{
	double counted = 0, seen = 0, expected;

	for (size_t id = 0; id < MAX_STATES; id++) {
		if (mix_is_overhead(mix, id) && is_always_sampled(id)) {
			counted += interval_state_ns(host, id);
			seen += mix->in_state[id];
		}
	}
	expected = busy.samples * counted / busy.ns;
	return fmax(1 - (seen + 2 * sqrt(expected * (1 - counted / busy.ns))) / expected, 0);
}

static void add_cost(struct breakdown *b, const struct interval *in, struct work work, double ns)
{
	b->ns[work.part][work.unit] += ns;
	b->udp_ns[work.part][work.unit] += ns * udp_share_of(in, work);
}

static void find_subparts(struct breakdown *b, const struct mix *mix, const double *sample_ns)
{
	for_each(t, mix->entries, mix->count) {
		struct work w = t->work;
		double ns = t->samples * sample_ns[w.state];

		if (b->has_subparts && w.subpart >= FIRST_SUBPART && ns > 0)
			b->subpart_share[w.part][w.unit][w.subpart] +=
				(float)(ns / b->ns[w.part][w.unit]);
	}
}

static void split_o(struct breakdown *b, const struct mix *mix, const struct interval *in, double o,
		    double unseen)
{
	double ns[MAX_STATES] = {}, sample_ns[MAX_STATES] = {}, total = 0;

	for (size_t id = 0; id < MAX_STATES; id++)
		total += ns[id] = mix_is_overhead(mix, id) ? interval_state_ns(in, id) : 0;
	for (size_t id = 0; id < MAX_STATES; id++) {
		double missed = mix->in_state[id] == 0 ? 1 : is_always_sampled(id) ? unseen : 0;

		/* A sampler that knew no subparts did not classify interrupt handlers either. */
		if (id == LAWS_STATE_NET_IRQ && !b->has_subparts)
			missed = 1;
		ns[id] *= o / total;
		if (is_rdma_state(id)) {
			b->ns[PART_RDMA][PER_UNKNOWN] += ns[id];
			continue;
		}
		if (id == LAWS_STATE_NET_IRQ)
			add_cost(b, in, (struct work){ id, PART_DRIVER, PER_INTERRUPT },
				 ns[id] * missed);
		else
			add_cost(b, in, (struct work){ id }, ns[id] * missed);
		sample_ns[id] = missed < 1 ? ns[id] * (1 - missed) / mix->in_state[id] : 0;
	}
	for_each(t, mix->entries, mix->count)
		add_cost(b, in, t->work, t->samples * sample_ns[t->work.state]);
	find_subparts(b, mix, sample_ns);
}

/* The nanoseconds per byte that one sample of application time stands for. */
static double app_sample_ns(const struct mix *mix, const struct interval *in, double a,
			    double host_bytes)
{
	double app = interval_state_ns(in, LAWS_STATE_APP);

	if (mix->has_own_app)
		return a * app / (app + interval_state_ns(in, LAWS_STATE_KERNEL)) /
		       mix->in_state[LAWS_STATE_APP];
	return interval_state_ns(in->host, LAWS_STATE_APP) / mix->in_state[LAWS_STATE_APP] /
	       (host_bytes * in->host->watched_s);
}

/* An owner without samples has the host's parts of a per byte, scaled down to fit in its own a. */
static void split_a(struct breakdown *b, const struct mix *mix, double a, double each)
{
	double total = 0, hidden = 0, opaque = 0;

	for_each(t, mix->entries, mix->count) {
		if (t->work.state != LAWS_STATE_APP || !t->work.part || t->samples == 0)
			continue;
		if (t->work.part == PART_HIDDEN_CODE || t->work.part == PART_OPAQUE_CODE) {
			*(t->work.part == PART_HIDDEN_CODE ? &hidden : &opaque) += t->samples;
			continue;
		}
		b->ns[t->work.part][t->work.unit] += each * t->samples;
		total += each * t->samples;
	}
	for (size_t part = FIRST_PART_OF_A; part < NR_PARTS && total > a; part++)
		for_each(ns, b->ns[part], NR_UNITS)
			*ns *= a / total;

	b->may_hide_tls = opaque > MIN_OPAQUE_SHARE * mix->all;
	b->libraries_hidden = hidden > MAX_HIDDEN_SHARE * mix->in_state[LAWS_STATE_APP];
	if (b->libraries_hidden) {
		b->unknown_parts |= 1U << PART_TLS_LIBRARY | 1U << PART_COMPRESSION;
		memset(b->ns[PART_TLS_LIBRARY], 0, sizeof(b->ns[PART_TLS_LIBRARY]));
		b->ns[PART_COMPRESSION][PER_UNKNOWN] = 0;
	}
}

/* The calls that open and close connections are TCP's, but QUIC has handshakes too. */
static void find_udp_of_a(struct breakdown *b, const struct interval *in)
{
	for (size_t part = FIRST_PART_OF_A; part < NR_PARTS; part++) {
		double share = udp_share_of(in, (struct work){ LAWS_STATE_APP, part });

		for (size_t unit = 0; unit < NR_UNITS; unit++)
			if (unit == PER_UNKNOWN || part == PART_TLS_LIBRARY)
				b->udp_ns[part][unit] = b->ns[part][unit] * share;
	}
}

void breakdown_make(struct breakdown *b, const struct interval *in, double a, double o,
		    double host_bytes)
{
	struct mix mix;

	mix_make(&mix, in);
	*b = (struct breakdown){ true, (mix.of_o >= MIN_O_SAMPLES ||
					(mix.of_o > 0 && mix.all >= ENOUGH_SAMPLES)) &&
					       host_bytes > 0 };
	if (b->known) {
		double unseen;

		b->has_subparts = !FIND(t, mix.entries, mix.count,
					mix_is_overhead(&mix, t->work.state) && !t->work.subpart);
		unseen = unseen_share(
			&mix, in->host,
			(b->has_subparts ? comparable_time : busy_time)(&mix, in->host));
		mix_find_late_samples(&mix, in->host);
		mix_narrow(&mix, in);
		mix_move_late_samples(&mix);
		b->unknown_parts = mix.unknown_parts;
		split_o(b, &mix, in, o, unseen);
		split_a(b, &mix, a, app_sample_ns(&mix, in, a, host_bytes));
		find_udp_of_a(b, in);
	}
	b->samples = (uint64_t)fmin(round(mix.all), 0x1p63);
	b->o_samples = (uint64_t)fmin(round(mix.of_o), 0x1p63);
	free(mix.entries);
}

static double subpart_ns(const struct breakdown *b, size_t part, size_t subpart)
{
	double sum = 0;

	for (size_t unit = 0; unit < NR_UNITS && part < FIRST_PART_OF_A; unit++)
		sum += b->ns[part][unit] * b->subpart_share[part][unit][subpart];
	return sum;
}

double breakdown_part(const struct breakdown *b, enum work_part part)
{
	double sum = 0;

	if (!b->known || b->unknown_parts & 1U << part)
		return NAN;
	for (size_t unit = 0; unit < NR_UNITS; unit++)
		sum += b->ns[part][unit];
	for (size_t subpart = FIRST_SUBPART; subpart < NR_SUBPARTS; subpart++)
		sum -= subpart_ns(b, part, subpart);
	return part == PART_TLS_LIBRARY && b->may_hide_tls && sum == 0 ? NAN : fmax(sum, 0);
}

double breakdown_subpart(const struct breakdown *b, enum work_subpart subpart)
{
	double sum = 0;

	for (size_t part = 0; part < NR_PARTS; part++)
		sum += subpart_ns(b, part, subpart);
	return b->has_subparts ? sum : NAN;
}
