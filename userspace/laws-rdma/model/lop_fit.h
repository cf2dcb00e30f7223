/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_MODEL_LOP_FIT_H
#define LAWS_RDMA_MODEL_LOP_FIT_H

/*
 * Fits the LoP model of Höfler and Rehm. A root sends one small message to each of p peers, and
 * each peer replies. The constants of the LogP model become functions of p. Times are in
 * nanoseconds. An error is the root mean square of the relative errors.
 */
#include "laws-rdma/base/limits.h"

#define LOP_MIN_PEERS 3 /* a line fits any two points exactly */

struct lop_point {
	double peers;
	double send, receive; /* o_s(p) and o_r(p): the time to post one work request */
	double round_trip;    /* RTT(p): from the first post to the last reply */
};

/* The fit lambda1 + lambda2 / (lambda3 + p), and for comparison the constant that LogP fits. */
struct lop_overhead {
	double lambda1, lambda2, lambda3, error;
	double logp, logp_error;
};

/* The fit first + slope (p - 1) + extra_slope max(0, p - knee), and the line that LogP fits. */
struct lop_round_trip {
	double first, slope, extra_slope, error;
	double knee; /* NAN if there is no knee; extra_slope is then 0 */
	double logp_first, logp_gap, logp_error;
	double held_out_error; /* the worst error when one inner point is left out of the fit */
};

struct lop_fit {
	struct lop_overhead send, receive;
	struct lop_round_trip round_trip;
	/* L can be 0, so its errors are relative to half the round trip. */
	double latency_error, logp_latency, logp_latency_error;
	/* The points for p = 1. The fitted one stands in if p = 1 was not measured. */
	struct lop_point measured_one, fitted_one;
};

/* Takes LOP_MIN_PEERS to MAX_PEERS points, in rising order of p. */
struct lop_fit lop_fit(const struct lop_point *points, size_t count);

struct lop_point lop_predict(const struct lop_fit *fit, double peers);

/*
 * Two definitions of L(p): the one that follows from a timeline of the test, and the one that the
 * model's authors published. @one is the point for p = 1.
 */
double lop_latency(struct lop_point point, struct lop_point one);
double lop_published_latency(struct lop_point point, struct lop_point one);

#endif /* LAWS_RDMA_MODEL_LOP_FIT_H */
