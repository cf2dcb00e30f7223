// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "laws-rdma/model/lop_fit.h"
#include "laws-rdma/model/regression.h"

/* The search tries lambda3 + 1 from 1/8 to 64, in equal steps on a logarithmic scale. */
#define SHIFT_STEPS_PER_OCTAVE 16
#define MIN_SHIFT_OCTAVE (-3)
#define MAX_SHIFT_OCTAVE 6

static struct lop_overhead fit_hyperbola(const struct lop_point *points, size_t count, bool send,
					 double lambda3)
{
	struct lop_overhead fit = { .lambda3 = lambda3 };
	struct observation observations[MAX_PEERS];
	double coefficients[2];

	for (size_t i = 0; i < count; i++)
		observations[i] = (struct observation){ { 1, 1 / (lambda3 + points[i].peers) },
							send ? points[i].send : points[i].receive };
	fit.logp_error = regression_fit(observations, count, 1, &fit.logp);
	fit.error = regression_fit(observations, count, 2, coefficients);
	fit.lambda1 = coefficients[0];
	fit.lambda2 = coefficients[1];
	return fit;
}

static struct lop_overhead fit_overhead(const struct lop_point *points, size_t count, bool send)
{
	struct lop_overhead plain = fit_hyperbola(points, count, send, 0), best = plain;

	for (int step = MIN_SHIFT_OCTAVE * SHIFT_STEPS_PER_OCTAVE;
	     step <= MAX_SHIFT_OCTAVE * SHIFT_STEPS_PER_OCTAVE; step++) {
		double lambda3 = exp2((double)step / SHIFT_STEPS_PER_OCTAVE) - 1;
		struct lop_overhead fit = fit_hyperbola(points, count, send, lambda3);

		if (fit.error < best.error)
			best = fit;
	}
	return regression_prefers(best.error, plain.error, count, 2, 1) ? best : plain;
}

/* If there is no knee, fmax() ignores the NAN and returns 0. */
static double past_knee(double peers, double knee)
{
	return fmax(0, peers - knee);
}

static struct lop_round_trip fit_with_knee(const struct lop_point *points, size_t count,
					   double knee)
{
	struct observation observations[MAX_PEERS];
	double coefficients[3] = {}, error;

	for (size_t i = 0; i < count; i++)
		observations[i] = (struct observation){
			{ 1, points[i].peers - 1, past_knee(points[i].peers, knee) },
			points[i].round_trip,
		};
	error = regression_fit(observations, count, isnan(knee) ? 2 : 3, coefficients);
	return (struct lop_round_trip){ coefficients[0], coefficients[1], coefficients[2], error,
					knee };
}

static struct lop_round_trip fit_round_trip(const struct lop_point *points, size_t count)
{
	struct lop_round_trip line = fit_with_knee(points, count, NAN), best = line;

	/* A single point fits any slope, so at least two must lie past the knee. */
	for (int knee = (int)points[1].peers; knee < points[count - 2].peers; knee++) {
		struct lop_round_trip fit = fit_with_knee(points, count, knee);

		if (fit.error < best.error)
			best = fit;
	}
	if (!regression_prefers(best.error, line.error, count, 2, 2))
		best = line;
	best.logp_first = line.first;
	best.logp_gap = line.slope;
	best.logp_error = line.error;
	return best;
}

static double round_trip_at(const struct lop_round_trip *fit, double peers)
{
	return fit->first + fit->slope * (peers - 1) +
	       fit->extra_slope * past_knee(peers, fit->knee);
}

static double held_out_error(const struct lop_point *points, size_t count)
{
	double worst = NAN;

	for (size_t out = 1; out + 1 < count; out++) {
		struct lop_point rest[MAX_PEERS] = {};
		struct lop_round_trip fit;
		double predicted;

		for (size_t i = 0; i + 1 < count; i++)
			rest[i] = points[i + (i >= out)];
		fit = fit_round_trip(rest, count - 1);
		predicted = round_trip_at(&fit, points[out].peers);
		worst = fmax(worst, fabs(predicted / points[out].round_trip - 1));
	}
	return worst;
}

static void add_latency_errors(struct lop_fit *fit, const struct lop_point *points, size_t count)
{
	double squares = 0, logp_squares = 0;

	fit->logp_latency = fit->round_trip.logp_first / 2 - fit->send.logp;
	for_each(point, points, count) {
		double measured = lop_latency(*point, fit->measured_one);
		double fitted = lop_latency(lop_predict(fit, point->peers), fit->fitted_one);

		squares += pow(2 * (fitted - measured) / point->round_trip, 2);
		logp_squares += pow(2 * (fit->logp_latency - measured) / point->round_trip, 2);
	}
	fit->latency_error = sqrt(squares / (double)count);
	fit->logp_latency_error = sqrt(logp_squares / (double)count);
}

struct lop_fit lop_fit(const struct lop_point *points, size_t count)
{
	struct lop_fit fit = {
		.send = fit_overhead(points, count, true),
		.receive = fit_overhead(points, count, false),
		.round_trip = fit_round_trip(points, count),
	};

	fit.round_trip.held_out_error = held_out_error(points, count);
	fit.fitted_one = lop_predict(&fit, 1);
	fit.measured_one = points->peers == 1 ? *points : fit.fitted_one;
	add_latency_errors(&fit, points, count);
	return fit;
}

static double overhead_at(const struct lop_overhead *fit, double peers)
{
	return fit->lambda1 + fit->lambda2 / (fit->lambda3 + peers);
}

struct lop_point lop_predict(const struct lop_fit *fit, double peers)
{
	return (struct lop_point){ peers, overhead_at(&fit->send, peers),
				   overhead_at(&fit->receive, peers),
				   round_trip_at(&fit->round_trip, peers) };
}

double lop_latency(struct lop_point point, struct lop_point one)
{
	return (point.round_trip - point.peers * point.send - one.send) / 2;
}

double lop_published_latency(struct lop_point point, struct lop_point one)
{
	return point.round_trip / 2 - (point.peers * point.send + one.send);
}
