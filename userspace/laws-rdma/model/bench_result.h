/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_MODEL_BENCH_RESULT_H
#define LAWS_RDMA_MODEL_BENCH_RESULT_H

/* The measurements of a benchmark, and figures derived from them. Times are in nanoseconds. */
#include "advice/warning.h"
#include "laws-rdma/base/op_counters.h"
#include "laws-rdma/model/crossover.h"
#include "laws-rdma/model/lop_fit.h"
#include "store/rdma_profile.h"
#include "util/format.h"

#define MAX_HIT_RATES 8

/* The QP types and operations that the LoP test measures. The values are sent to servers. */
enum lop_transport {
	LOP_RC_SEND,
	LOP_RC_WRITE,
	LOP_UC_SEND,
	LOP_UC_WRITE,
	LOP_UD_SEND,
	NR_LOP_TRANSPORTS,
};

/* The timed phases of a round. Each covers all p peers, and includes one reading of the clock. */
enum lop_phase {
	PHASE_SENDS,
	PHASE_RECEIVES,
	PHASE_ROUND_TRIP,
	NR_PHASES,
};

#define MAX_LOP_SERIES (2 * (size_t)NR_LOP_TRANSPORTS)

/* The timings of one transport, inline or not, for @count values of p. */
struct lop_series {
	enum lop_transport transport;
	bool inlined;
	size_t count;
	struct lop_timings {
		unsigned int peers;
		size_t rounds;
		double *ns[NR_PHASES];
	} timings[MAX_PEERS];

	/* Filled in by lop_series_fit(). */
	struct lop_point points[MAX_PEERS];
	struct lop_fit fit;
};

struct barrier_time {
	unsigned int ways, rounds;
	double predicted, measured;
};

/* The measurements of one design at one size and hit rate. All figures are per message. */
struct sample {
	enum design design;
	double bytes, hit_rate;
	double ns[NR_MODES];
	double send_cpu, receive_cpu;	  /* CPU time in a stream; NAN when busy-polling */
	double lone_cpu;		  /* CPU time at one end in a ping-pong */
	double overlap;			  /* the share of an exchange that computation hides */
	double op_counts[NR_OP_COUNTERS]; /* in a stream, at both ends together */
};

struct crossover {
	enum bench_mode mode;
	double hit_rate;
	double predicted, measured; /* in bytes; INFINITY if zero-copy never wins */
	double worst_loss; /* the worst slowdown, at any size, from trusting the prediction */
};

/* Each command fills in some of these groups. A group whose count is 0 was not measured. */
struct bench_result {
	char device[64];
	bool software, polling;
	bool shared_host; /* two of the processes ran on one machine */
	unsigned int peers;

	struct lop_series *series;
	size_t nr_series;
	double message_bytes, clock_ns;

	struct barrier_time *barriers; /* the first is the 1-way barrier */
	size_t nr_barriers;
	unsigned int ranks, chosen_ways;

	struct channel_costs costs;
	struct sample *samples; /* in ascending order of size */
	size_t nr_samples;
	double block_bytes; /* the block size of strided data */
	struct crossover crossovers[NR_MODES * MAX_HIT_RATES];
	size_t nr_crossovers;

	struct rdma_profile profile; /* valid if nr_sizes is not 0 */
	struct warnings warnings;
};

const char *lop_transport_name(enum lop_transport transport);

/* For example, "rc_send inline". */
struct sentence lop_series_label(enum lop_transport transport, bool inlined);

static inline double sample_bytes_per_s(const struct sample *sample)
{
	return NS_PER_S * sample->bytes / sample->ns[MODE_STREAM];
}

/* The CPU time of both ends together. */
static inline double sample_cpu_ns_per_byte(const struct sample *sample)
{
	return (sample->send_cpu + sample->receive_cpu) / sample->bytes;
}

/* Fits the model to the medians of the timings, after subtracting the cost of reading the clock. */
void lop_series_fit(struct lop_series *series, double clock_ns);

/* These need the samples to have been measured. */
void result_add_crossovers(struct bench_result *result, double hit_rate);
void result_make_profile(struct bench_result *result);

/* The best design's bandwidth divided by that of raw verbs, at the largest size. */
double result_share_of_raw(const struct bench_result *result);

/* The value for UCX_RNDV_THRESH. UCX's rendezvous protocol corresponds to DESIGN_READ. */
struct sentence result_ucx_threshold(const struct bench_result *result, double hit_rate);

void result_add_warnings(struct bench_result *result);
void result_free(struct bench_result *result);

#endif /* LAWS_RDMA_MODEL_BENCH_RESULT_H */
