/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_MODEL_CROSSOVER_H
#define LAWS_RDMA_MODEL_CROSSOVER_H

/*
 * A cost model for the channel designs. It predicts the time for a message, and the crossover: the
 * size above which registering the application's buffer is faster than copying it. Times are in
 * nanoseconds and sizes in bytes. A crossover of INFINITY means that zero-copy never wins.
 */
#include "laws-rdma/model/design.h"

enum bench_mode {
	MODE_LATENCY, /* one message at a time */
	MODE_STREAM,  /* back-to-back messages */
	NR_MODES,
};

/* The model's inputs. */
struct channel_costs {
	double latency;	   /* half the round trip of a small write */
	double gap;	   /* between small writes in a stream; also the cost per chunk */
	double wire, copy; /* per byte, to transfer and to copy */
	double reg_fixed, reg_per_byte; /* to register and deregister a buffer */
	double chunk;			/* the pipeline's chunk size */
	bool serial; /* a software provider: transfers cannot overlap with CPU work */
};

const char *bench_mode_name(enum bench_mode mode);

/* The time for one message. Returns NAN for the strided and raw designs. */
double design_predict_ns(const struct channel_costs *costs, enum design design,
			 enum bench_mode mode, double hit_rate, double bytes);

/* The crossover of @zero_copy against the design @copy, and against all copying designs. */
double crossover_between(const struct channel_costs *costs, enum design copy, enum design zero_copy,
			 enum bench_mode mode, double hit_rate);
double crossover_against_copying(const struct channel_costs *costs, enum design zero_copy,
				 enum bench_mode mode, double hit_rate);

/* The crossover of the better zero-copy design against all copying designs. */
double crossover_predict(const struct channel_costs *costs, enum bench_mode mode, double hit_rate);

/* The design to use for @bytes, according to the predicted crossover. */
enum design crossover_choose(const struct channel_costs *costs, enum bench_mode mode,
			     double hit_rate, double bytes);

/*
 * Finds the measured crossover from the time that zero-copy saves at each of @count ascending
 * sizes. Returns INFINITY if zero-copy does not win at the largest size.
 */
double crossover_interpolate(const double *bytes, const double *advantage, size_t count);

#endif /* LAWS_RDMA_MODEL_CROSSOVER_H */
