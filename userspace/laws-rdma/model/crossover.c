// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "laws-rdma/model/crossover.h"

struct linear_cost {
	double fixed, per_byte;
};

const char *bench_mode_name(enum bench_mode mode)
{
	return mode == MODE_LATENCY ? "latency" : "stream";
}

/* The time per byte if each host spends @host on a byte while the adapters transfer other bytes. */
static double overlapped(const struct channel_costs *c, double host)
{
	return c->serial ? 2 * host + c->wire : fmax(host, c->wire);
}

static struct linear_cost latency_cost(const struct channel_costs *c, enum design design,
				       double miss_rate)
{
	double whole = 2 * c->copy + c->wire, chunked = overlapped(c, c->copy + c->gap / c->chunk);
	struct linear_cost reg = { 2 * miss_rate * c->reg_fixed, 2 * miss_rate * c->reg_per_byte };

	switch (design) {
	case DESIGN_BASIC:
		return (struct linear_cost){ c->latency + 2 * c->gap, whole };
	case DESIGN_PIGGYBACK:
		return (struct linear_cost){ c->latency, whole };
	case DESIGN_PIPELINE:
		return (struct linear_cost){
			c->latency + 2 * c->gap + c->chunk * fmax(0, whole - chunked), chunked
		};
	case DESIGN_READ:
		return (struct linear_cost){ 3 * c->latency + reg.fixed, c->wire + reg.per_byte };
	case DESIGN_WRITE:
		/* The receiver advertises its buffer in advance, which costs only one post. */
		return (struct linear_cost){ c->latency + c->gap + reg.fixed,
					     c->wire + reg.per_byte };
	default:
		return (struct linear_cost){ NAN, NAN };
	}
}

static struct linear_cost stream_cost(const struct channel_costs *c, enum design design,
				      double miss_rate)
{
	double reg = (c->serial ? 2 : 1) * miss_rate * c->reg_fixed;

	switch (design) {
	case DESIGN_BASIC:
		return (struct linear_cost){ 3 * c->gap, overlapped(c, c->copy) };
	case DESIGN_PIGGYBACK:
		return (struct linear_cost){ c->gap, overlapped(c, c->copy) };
	case DESIGN_PIPELINE:
		return (struct linear_cost){ c->gap, overlapped(c, c->copy + c->gap / c->chunk) };
	case DESIGN_READ:
		return (struct linear_cost){ 3 * c->gap + reg,
					     overlapped(c, miss_rate * c->reg_per_byte) };
	case DESIGN_WRITE:
		return (struct linear_cost){ 2 * c->gap + reg,
					     overlapped(c, miss_rate * c->reg_per_byte) };
	default:
		return (struct linear_cost){ NAN, NAN };
	}
}

static struct linear_cost cost_of(const struct channel_costs *costs, enum design design,
				  enum bench_mode mode, double hit_rate)
{
	return (mode == MODE_LATENCY ? latency_cost : stream_cost)(costs, design, 1 - hit_rate);
}

double design_predict_ns(const struct channel_costs *costs, enum design design,
			 enum bench_mode mode, double hit_rate, double bytes)
{
	struct linear_cost cost;

	if (design == DESIGN_PIPELINE && bytes <= costs->chunk)
		design = DESIGN_PIGGYBACK;
	cost = cost_of(costs, design, mode, hit_rate);
	return cost.fixed + bytes * cost.per_byte;
}

double crossover_between(const struct channel_costs *costs, enum design copy, enum design zero_copy,
			 enum bench_mode mode, double hit_rate)
{
	struct linear_cost a = cost_of(costs, copy, mode, hit_rate);
	struct linear_cost b = cost_of(costs, zero_copy, mode, hit_rate);
	double extra_fixed = b.fixed - a.fixed, saving = a.per_byte - b.per_byte;

	if (isnan(extra_fixed + saving))
		return NAN;
	if (saving > 0)
		return fmax(0, extra_fixed / saving);
	return saving == 0 && extra_fixed < 0 ? 0 : INFINITY;
}

/* The basic design is ignored, because it is never faster than piggyback. */
double crossover_against_copying(const struct channel_costs *costs, enum design zero_copy,
				 enum bench_mode mode, double hit_rate)
{
	return fmax(crossover_between(costs, DESIGN_PIGGYBACK, zero_copy, mode, hit_rate),
		    crossover_between(costs, DESIGN_PIPELINE, zero_copy, mode, hit_rate));
}

double crossover_predict(const struct channel_costs *costs, enum bench_mode mode, double hit_rate)
{
	return fmin(crossover_against_copying(costs, DESIGN_READ, mode, hit_rate),
		    crossover_against_copying(costs, DESIGN_WRITE, mode, hit_rate));
}

enum design crossover_choose(const struct channel_costs *costs, enum bench_mode mode,
			     double hit_rate, double bytes)
{
	bool copy = !(bytes >= crossover_predict(costs, mode, hit_rate));
	enum design first = copy ? DESIGN_PIGGYBACK : DESIGN_WRITE;
	enum design second = copy ? DESIGN_PIPELINE : DESIGN_READ;
	double advantage = design_predict_ns(costs, first, mode, hit_rate, bytes) -
			   design_predict_ns(costs, second, mode, hit_rate, bytes);

	return advantage > 0 ? second : first;
}

double crossover_interpolate(const double *bytes, const double *advantage, size_t count)
{
	size_t i = count;

	if (!count)
		return NAN;
	while (i && advantage[i - 1] > 0)
		i--;
	if (i == count)
		return INFINITY;
	if (!i)
		return bytes[0];
	return bytes[i - 1] +
	       (bytes[i] - bytes[i - 1]) * advantage[i - 1] / (advantage[i - 1] - advantage[i]);
}
