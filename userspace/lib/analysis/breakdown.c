// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/breakdown.h"

/* Few samples in o will do if there are many in all, because o is then small and so is the error. */
#define MIN_O_SAMPLES 50
#define ENOUGH_SAMPLES 500

/* A scope with this share of the host's time in a state has the host's mix of work there. */
#define NEARLY_ALL 0.95

/* Every service makes system calls and copies bytes, but only some do these kinds of work. */
#define OPTIONAL_PARTS                                                                           \
	(1U << PART_CRYPTO | 1U << PART_FILE_COPY | 1U << PART_SPLICE | 1U << PART_TLS_LIBRARY | \
	 1U << PART_COMPRESSION)

/* The samples of an interval, and their counts by state. */
struct mix {
	const struct state_info *states;
	struct work_count *samples;
	size_t count;
	double in_state[MAX_STATES], all, of_o;
};

static bool is_overhead(const struct mix *mix, size_t id)
{
	return mix->states[id].class == LAWS_CLASS_OVERHEAD;
}

/* A newer release may have recorded kinds of work that this one does not know. */
static void gather(struct mix *mix, const struct interval *in)
{
	*mix = (struct mix){ in->end->states,
			     duplicate(in->samples, in->nr_samples, sizeof(*in->samples)),
			     in->nr_samples };
	for_each(t, mix->samples, mix->count) {
		if ((size_t)t->work.state >= MAX_STATES || t->work.part == PART_MEASURING)
			*t = (struct work_count){};
		if ((size_t)t->work.part >= NR_PARTS ||
		    is_overhead(mix, t->work.state) == (t->work.part >= FIRST_PART_OF_A))
			t->work.part = PART_UNCLASSIFIED;
		if ((size_t)t->work.unit >= NR_UNITS)
			t->work.unit = PER_UNKNOWN;
		mix->in_state[t->work.state] += (double)t->samples;
		mix->all += (double)t->samples;
		mix->of_o += is_overhead(mix, t->work.state) ? (double)t->samples : 0;
	}
}

/* Makes work that may be a neighbour's unclassified, and returns the parts that this affects. */
static unsigned int disown_optional_parts(struct mix *mix, const struct interval *in)
{
	unsigned int parts = 0;

	for_each(t, mix->samples, mix->count) {
		double own_ns = (double)in->counts.state[t->work.state].all;

		if (!t->samples || !(OPTIONAL_PARTS & 1U << t->work.part) ||
		    own_ns >= NEARLY_ALL * (double)in->host_state_ns[t->work.state])
			continue;
		parts |= own_ns > 0 ? 1U << t->work.part : 0;
		t->work.part = PART_UNCLASSIFIED;
		t->work.unit = PER_UNKNOWN;
	}
	return parts;
}

/* The sampler cannot always see interrupt handlers, and RDMA's states are already one part. */
static bool is_split_by_samples(size_t id)
{
	return id != LAWS_STATE_NET_IRQ && !is_rdma_state(id);
}

/*
 * The share of o that the samples missed, after allowing for sampling error. They miss work if its
 * stack was truncated, or if the classifier does not know its code path.
 */
static double unseen_share(const struct mix *mix, const struct interval *host)
{
	double busy = 0, counted = 0, seen = 0, expected;

	for (size_t id = 0; id < MAX_STATES; id++) {
		double ns = mix->states[id].class == LAWS_CLASS_IDLE ? 0 :
								       interval_state_ns(host, id);

		busy += ns;
		if (is_overhead(mix, id) && is_split_by_samples(id)) {
			counted += ns;
			seen += mix->in_state[id];
		}
	}
	expected = mix->all * counted / busy;
	return fmax(1 - (seen + 2 * sqrt(expected * (1 - counted / busy))) / expected, 0);
}

static void split_o(struct breakdown *b, const struct mix *mix, const struct interval *in, double o)
{
	double ns[MAX_STATES] = {}, total = 0, unseen = unseen_share(mix, in->host);

	for (size_t id = 0; id < MAX_STATES; id++)
		total += ns[id] = is_overhead(mix, id) ? interval_state_ns(in, id) : 0;
	for (size_t id = 0; id < MAX_STATES; id++) {
		ns[id] *= o / total;
		if (id == LAWS_STATE_NET_IRQ)
			b->ns[PART_DRIVER][PER_INTERRUPT] += ns[id];
		else if (is_rdma_state(id))
			b->ns[PART_RDMA][PER_UNKNOWN] += ns[id];
		else
			b->ns[PART_UNCLASSIFIED][PER_UNKNOWN] +=
				ns[id] * (mix->in_state[id] > 0 ? unseen : 1);
	}
	for_each(t, mix->samples, mix->count)
		if (t->samples && is_split_by_samples(t->work.state))
			b->ns[t->work.part][t->work.unit] += ns[t->work.state] * (1 - unseen) *
							     (double)t->samples /
							     mix->in_state[t->work.state];
}

/* An owner is assumed to have the host's parts of a per byte, scaled down to fit in its own a. */
static void split_a(struct breakdown *b, const struct mix *mix, const struct interval *host,
		    double a, double host_bytes)
{
	double each = interval_state_ns(host, LAWS_STATE_APP) / mix->in_state[LAWS_STATE_APP] /
		      (host_bytes * host->watched_s);
	double total = 0;

	for_each(t, mix->samples, mix->count) {
		if (t->work.state != LAWS_STATE_APP || !t->work.part || !t->samples)
			continue;
		b->ns[t->work.part][PER_UNKNOWN] += each * (double)t->samples;
		total += each * (double)t->samples;
	}
	for (size_t part = FIRST_PART_OF_A; part < NR_PARTS && total > a; part++)
		b->ns[part][PER_UNKNOWN] *= a / total;
}

void breakdown_make(struct breakdown *b, const struct interval *in, double a, double o,
		    double host_bytes)
{
	struct mix mix;

	gather(&mix, in);
	*b = (struct breakdown){
		true,
		(mix.of_o >= MIN_O_SAMPLES || (mix.of_o > 0 && mix.all >= ENOUGH_SAMPLES)) &&
			host_bytes > 0,
		(uint64_t)fmin(mix.all, 0x1p63), (uint64_t)fmin(mix.of_o, 0x1p63)
	};
	if (b->known) {
		b->unknown_parts = disown_optional_parts(&mix, in);
		split_o(b, &mix, in, o);
		split_a(b, &mix, in->host, a, host_bytes);
	}
	free(mix.samples);
}

double breakdown_part(const struct breakdown *b, enum work_part part)
{
	double sum = 0;

	for (size_t unit = 0; unit < NR_UNITS; unit++)
		sum += b->ns[part][unit];
	return b->known && !(b->unknown_parts & 1U << part) ? sum : NAN;
}
