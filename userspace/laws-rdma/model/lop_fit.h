/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_MODEL_LOP_FIT_H
#define LAWS_RDMA_MODEL_LOP_FIT_H

/*
 * The LoP model of Höfler and Rehm. A root sends one small message to each of p peers, and each
 * replies. LogP's constants become functions of p. Times are in nanoseconds, and errors are the
 * root mean square of the relative error.
 */
#include "laws-rdma/base/limits.h"

#define LOP_MIN_PEERS 3 /* two points would fit any line */

struct lop_point {
	double peers;
	double send, receive; /* o_s(p) and o_r(p): for one post */
	double round_trip;    /* RTT(p): from the first post to the last reply */
};

/* lambda1 + lambda2 / (lambda3 + p), and LogP's constant */
struct lop_overhead {
	double lambda1, lambda2, lambda3, error;
	double logp, logp_error;
};

/* first + slope (p - 1) + extra_slope max(0, p - knee), and LogP's line */
struct lop_round_trip {
	double first, slope, extra_slope, error;
	double knee; /* unknown if there is none, and extra_slope is then 0 */
	double logp_first, logp_gap, logp_error;
	double held_out_error; /* the worst, for an inner p that the fit has not seen */
};

struct lop_fit {
	struct lop_overhead send, receive;
	struct lop_round_trip round_trip;
	/* L can be 0, so its errors are relative to half the round trip. */
	double latency_error, logp_latency, logp_latency_error;
};

/* Takes LOP_MIN_PEERS to MAX_PEERS points, in rising order of p. */
struct lop_fit lop_fit(const struct lop_point *points, size_t count);

struct lop_point lop_predict(const struct lop_fit *fit, double peers);

/* L(p) as a timeline gives it, and as the authors define it. @one is the point for p = 1. */
double lop_latency(struct lop_point point, struct lop_point one);
double lop_published_latency(struct lop_point point, struct lop_point one);

#endif /* LAWS_RDMA_MODEL_LOP_FIT_H */
