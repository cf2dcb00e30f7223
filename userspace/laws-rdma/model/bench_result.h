/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_MODEL_BENCH_RESULT_H
#define LAWS_RDMA_MODEL_BENCH_RESULT_H

/* What laws-rdma measured, and what follows from it. Times are in nanoseconds. */
#include "advice/warning.h"
#include "laws-rdma/base/op_counters.h"
#include "laws-rdma/model/crossover.h"
#include "laws-rdma/model/lop_fit.h"
#include "model/rdma_cost.h"

#define MAX_HIT_RATES 8

/* The ways to carry a small message. */
enum lop_transport {
	LOP_RC_SEND,
	LOP_RC_WRITE,
	LOP_UC_SEND,
	LOP_UC_WRITE,
	LOP_UD_SEND,
	NR_LOP_TRANSPORTS,
};

/* Each spans all p posts, or the whole round trip, and one reading of the clock. */
enum lop_phase {
	PHASESENDS,
	PHASERECEIVES,
	PHASEROUND_TRIP,
	NR_PHASES,
};

struct lop_series {
	enum lop_transport transport;
	bool inlined;
	size_t count;
	struct lop_timings {
		unsigned int peers;
		size_t rounds;
		double *ns[NR_PHASES];
	} timings[MAX_PEERS];

	/* From lop_series_fit(). */
	struct lop_point points[MAX_PEERS];
	struct lop_fit fit;
};

struct barrier_time {
	unsigned int ways, rounds;
	double predicted, measured;
};

/* One design at one size. All figures are for one message. */
struct sample {
	enum design design;
	double bytes, hit_rate;
	double ns[NR_MODES];
	double send_cpu, receive_cpu;	  /* in a stream; unknown when polling */
	double lone_cpu;		  /* at one end, one message at a time */
	double overlap;			  /* the share of an exchange that computing hides */
	double op_counts[NR_OP_COUNTERS]; /* in a stream */
};

struct crossover {
	enum bench_mode mode;
	double hit_rate;
	double predicted, measured; /* INFINITY for never */
	double worst_loss;	    /* of following the prediction, at the size where it is worst */
};

struct bench_result {
	char device[64];
	bool software, polling;
	bool shared_host; /* two of the processes ran on one machine */
	unsigned int peers;

	struct lop_series *series;
	size_t nr_series;
	double message_bytes, clock_ns;

	struct barrier_time *barriers; /* the first is for one way */
	size_t nr_barriers;
	unsigned int ranks, chosen_ways;

	struct channel_costs costs;
	struct sample *samples; /* in rising order of size */
	size_t nr_samples;
	double block_bytes; /* of strided data */
	struct crossover crossovers[NR_MODES * MAX_HIT_RATES];
	size_t nr_crossovers;

	struct rdma_profile profile; /* if it has sizes */
	struct warnings warnings;
};

const char *lop_transport_name(enum lop_transport transport);

/* Fits a series to the medians of its timings, with the clock's own cost taken out. */
void lop_series_fit(struct lop_series *series, double clock_ns);

/* NULL if it was not measured. Only zero-copy designs depend on the hit rate. */
const struct sample *result_find_sample(const struct bench_result *result, enum design design,
					double bytes, double hit_rate);

/* These draw on the samples. */
void result_add_crossovers(struct bench_result *result, double hit_rate);
void result_make_profile(struct bench_result *result);

/* The best design's bandwidth over that of bare verbs, at the largest size. */
double result_share_of_raw(const struct bench_result *result);

/* The value for UCX_RNDV_THRESH, whose rendezvous is the design that reads. */
struct ucx_threshold {
	char text[24];
};

struct ucx_threshold result_ucx_threshold(const struct bench_result *result, double hit_rate);

void result_add_warnings(struct bench_result *result);
void result_free(struct bench_result *result);

#endif /* LAWS_RDMA_MODEL_BENCH_RESULT_H */
