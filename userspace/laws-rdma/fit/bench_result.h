/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_FIT_BENCH_RESULT_H
#define LAWS_RDMA_FIT_BENCH_RESULT_H

/* What laws-rdma measured, and what follows from it. Times are in nanoseconds. */
#include "laws-rdma/fit/crossover.h"
#include "laws-rdma/fit/lop.h"
#include "model/rdma_cost.h"
#include "advice/warning.h"

#define MAX_HIT_RATES 8

/* The ways to carry a small message. */
enum carrier {
	CARRIER_RC_SEND,
	CARRIER_RC_WRITE,
	CARRIER_UC_SEND,
	CARRIER_UC_WRITE,
	CARRIER_UD_SEND,
	NR_CARRIERS,
};

/* Each spans all p posts, or the whole round trip, and one reading of the clock. */
enum lop_span {
	SPAN_SENDS,
	SPAN_RECEIVES,
	SPAN_ROUND_TRIP,
	NR_SPANS,
};

struct lop_series {
	enum carrier carrier;
	bool inlined;
	size_t count;
	struct lop_timings {
		unsigned int peers;
		size_t rounds;
		double *ns[NR_SPANS];
	} timings[LOP_MAX_PEERS];

	/* From survey_fit(). */
	struct lop_point points[LOP_MAX_PEERS];
	struct lop_fit fit;
};

struct barrier_time {
	unsigned int ways, rounds;
	double predicted, measured;
};

/* What a channel did, at both ends together. */
enum tally {
	TALLY_WRITES,
	TALLY_READS,
	TALLY_SENDS,
	TALLY_COPIED_BYTES,
	TALLY_REGISTRATIONS,
	NR_TALLIES,
};

/* One design at one size. All figures are for one message. */
struct sample {
	enum design design;
	double bytes, hit_rate;
	double ns[NR_PACES];
	double send_cpu, receive_cpu; /* in a stream; unknown when polling */
	double lone_cpu;	      /* at one end, one message at a time */
	double overlap;		      /* the share of an exchange that computing hides */
	double tallies[NR_TALLIES];   /* in a stream */
};

struct crossing {
	enum pace pace;
	double hit_rate;
	double predicted, measured; /* INFINITY for never */
	double choice_cost;	    /* of following the prediction, at the size where it is worst */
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
	struct crossing crossings[NR_PACES * MAX_HIT_RATES];
	size_t nr_crossings;

	struct rdma_profile profile; /* if it has sizes */
	struct warnings warnings;
};

const char *carrier_name(enum carrier carrier);
const char *tally_name(enum tally tally);

/* Fits a series to the medians of its timings, with the clock's own cost taken out. */
void survey_fit(struct lop_series *series, double clock_ns);

/* NULL if it was not measured. Only zero-copy designs depend on the hit rate. */
const struct sample *survey_sample(const struct bench_result *survey, enum design design,
				   double bytes, double hit_rate);

/* These draw on the samples. */
void survey_add_crossings(struct bench_result *survey, double hit_rate);
void survey_make_profile(struct bench_result *survey);

/* The best design's bandwidth over that of bare verbs, at the largest size. */
double survey_share_of_raw(const struct bench_result *survey);

/* The value for UCX_RNDV_THRESH, whose rendezvous is the design that reads. */
struct ucx_threshold {
	char text[24];
};

struct ucx_threshold survey_ucx_threshold(const struct bench_result *survey, double hit_rate);

void survey_add_caveats(struct bench_result *survey);
void survey_free(struct bench_result *survey);

#endif /* LAWS_RDMA_FIT_BENCH_RESULT_H */
