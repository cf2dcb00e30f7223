/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_MODEL_CROSSOVER_H
#define LAWS_RDMA_MODEL_CROSSOVER_H

/*
 * What a message costs in each design of an RDMA channel, and the size above which registering
 * the user's buffer beats copying it. Times are in nanoseconds, and sizes in bytes.
 */
#include "laws-rdma/model/design.h"

enum bench_mode {
	MODE_LATENCY, /* one message at a time */
	MODE_STREAM,
	NR_MODES,
};

struct channel_costs {
	double latency;			/* half the round trip of a small write */
	double gap;			/* between small writes in a stream; a chunk's fixed cost */
	double wire, copy;		/* for each byte */
	double reg_fixed, reg_per_byte; /* to register a buffer and release it */
	double chunk;			/* of the pipeline */
	bool serial;			/* the CPUs do the adapter's work, so nothing overlaps */
};

const char *bench_mode_name(enum bench_mode mode);

/* For one message. Unknown for strided and raw designs. */
double design_predict_ns(const struct channel_costs *costs, enum design design,
			 enum bench_mode mode, double hit_rate, double bytes);

/* The size from which on @zero_copy beats @copy, or every copying design; INFINITY for never. */
double crossover_between(const struct channel_costs *costs, enum design copy, enum design zero_copy,
			 enum bench_mode mode, double hit_rate);
double crossover_against_copying(const struct channel_costs *costs, enum design zero_copy,
				 enum bench_mode mode, double hit_rate);

/* The same for the better zero-copy design. */
double crossover_predict(const struct channel_costs *costs, enum bench_mode mode, double hit_rate);

/* The design that the predicted crossover calls for. */
enum design crossover_choose(const struct channel_costs *costs, enum bench_mode mode,
			     double hit_rate, double bytes);

/* From zero-copy's lead over copying at rising sizes. INFINITY if it trails at the last. */
double crossover_interpolate(const double *bytes, const double *lead, size_t count);

#endif /* LAWS_RDMA_MODEL_CROSSOVER_H */
