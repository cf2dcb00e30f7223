/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_FIT_CROSSOVER_H
#define LAWS_RDMA_FIT_CROSSOVER_H

/*
 * What a message costs in each design of an RDMA channel, and the size above which registering
 * the user's buffer beats copying it. Times are in nanoseconds, and sizes in bytes.
 */
#include "util/base.h"

enum design {
	/* These copy through a registered ring. */
	DESIGN_BASIC,
	DESIGN_PIGGYBACK,
	DESIGN_PIPELINE,
	/* These register the user's buffer. */
	DESIGN_READ,
	DESIGN_WRITE,
	/* For strided data. */
	DESIGN_PACK,
	DESIGN_GATHER,
	/* Bare verbs, to compare with. */
	DESIGN_RAW_SEND,
	DESIGN_RAW_WRITE,
	DESIGN_RAW_READ,
	NR_DESIGNS,
};

enum pace {
	PACE_LATENCY, /* one message at a time */
	PACE_STREAM,
	NR_PACES,
};

struct channel_costs {
	double latency;		    /* half the round trip of a small write */
	double gap;		    /* between small writes in a stream; a chunk's fixed cost */
	double wire, copy;	    /* for each byte */
	double pin_fixed, pin_byte; /* to register a buffer and release it */
	double chunk;		    /* of the pipeline */
	bool serial;		    /* the CPUs do the adapter's work, so nothing overlaps */
};

const char *design_name(enum design design);
const char *pace_name(enum pace pace);

static inline bool design_is_zero_copy(enum design design)
{
	return design == DESIGN_READ || design == DESIGN_WRITE;
}

static inline bool design_is_strided(enum design design)
{
	return design == DESIGN_PACK || design == DESIGN_GATHER;
}

static inline bool design_is_raw(enum design design)
{
	return design >= DESIGN_RAW_SEND;
}

/* For one message. Unknown for strided and raw designs. */
double design_predict_ns(const struct channel_costs *costs, enum design design, enum pace pace,
			 double hit_rate, double bytes);

/* The size from which on @zero_copy beats @copy, or every copying design; INFINITY for never. */
double crossover_between(const struct channel_costs *costs, enum design copy, enum design zero_copy,
			 enum pace pace, double hit_rate);
double crossover_of(const struct channel_costs *costs, enum design zero_copy, enum pace pace,
		    double hit_rate);

/* The same for the better zero-copy design. */
double crossover_predict(const struct channel_costs *costs, enum pace pace, double hit_rate);

/* The design that the predicted crossover calls for. */
enum design crossover_choose(const struct channel_costs *costs, enum pace pace, double hit_rate,
			     double bytes);

/* From zero-copy's lead over copying at rising sizes. INFINITY if it trails at the last. */
double crossover_locate(const double *bytes, const double *lead, size_t count);

#endif /* LAWS_RDMA_FIT_CROSSOVER_H */
