// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/measurements.h"

/* Where o is a small part of the busy time, an error in its mix is a small error too. */
#define MIN_O_SAMPLES 50
#define ENOUGH_SAMPLES 500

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
static void gather(struct mix *mix, const struct snapshot *start, const struct snapshot *end)
{
	*mix = (struct mix){ end->states };
	add_sample_deltas(&mix->samples, &mix->count, start, end);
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

/* Interrupt handlers can hide from samples, and the ledger knows RDMA's work by itself. */
static bool is_split_by_samples(size_t id)
{
	return id != LAWS_STATE_NET_IRQ && !is_rdma_state(id);
}

/*
 * The share of o that the samples did not find, beyond chance: stacks that were cut short, or that
 * came by a way that the table lacks.
 */
static double unseen_share(const struct mix *mix, const struct report *host)
{
	double busy = 0, counted = 0, seen = 0, due;

	for (size_t id = 0; id < MAX_STATES; id++) {
		double ns = mix->states[id].class == LAWS_CLASS_IDLE ? 0 :
								       report_state_ns(host, id);

		busy += ns;
		if (is_overhead(mix, id) && is_split_by_samples(id)) {
			counted += ns;
			seen += mix->in_state[id];
		}
	}
	due = mix->all * counted / busy;
	return fmax(1 - (seen + 2 * sqrt(due * (1 - counted / busy))) / due, 0);
}

static void split_o(struct breakdown *b, const struct mix *mix, const struct report *r,
		    double unseen)
{
	double ns[MAX_STATES] = {}, total = 0;

	for (size_t id = 0; id < MAX_STATES; id++)
		total += ns[id] = is_overhead(mix, id) ? report_state_ns(r, id) : 0;
	for (size_t id = 0; id < MAX_STATES; id++) {
		ns[id] *= r->o / total;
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

/* A scope is taken to have the host's parts of a for each byte, as far as its own a goes. */
static void split_a(struct breakdown *b, const struct mix *mix, const struct report *r,
		    const struct report *host)
{
	double each = report_state_ns(host, LAWS_STATE_APP) / mix->in_state[LAWS_STATE_APP] /
		      (host->bytes * host->interval->watched_s);
	double total = 0;

	for_each(t, mix->samples, mix->count) {
		if (t->work.state != LAWS_STATE_APP || !t->work.part || !t->samples)
			continue;
		b->ns[t->work.part][PER_UNKNOWN] += each * (double)t->samples;
		total += each * (double)t->samples;
	}
	for (size_t part = FIRST_PART_OF_A; part < NR_PARTS && total > r->a; part++)
		b->ns[part][PER_UNKNOWN] *= r->a / total;
}

void breakdown_make(struct breakdown *b, const struct report *r, const struct report *host,
		    const struct snapshot *start)
{
	struct mix mix;

	gather(&mix, start, r->interval->end);
	*b = (struct breakdown){
		(mix.of_o >= MIN_O_SAMPLES || (mix.of_o > 0 && mix.all >= ENOUGH_SAMPLES)) &&
			r->traffic == TRAFFIC_ENOUGH && host->bytes > 0,
		(uint64_t)fmin(mix.all, 0x1p63), (uint64_t)fmin(mix.of_o, 0x1p63)
	};
	if (b->known) {
		split_o(b, &mix, r, unseen_share(&mix, host));
		split_a(b, &mix, r, host);
	}
	free(mix.samples);
}

double breakdown_part(const struct breakdown *b, enum work_part part)
{
	double sum = 0;

	for (size_t unit = 0; unit < NR_UNITS; unit++)
		sum += b->ns[part][unit];
	return b->known ? sum : NAN;
}
