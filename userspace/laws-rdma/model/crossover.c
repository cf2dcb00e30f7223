// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "laws-rdma/model/crossover.h"

struct line {
	double fixed, per_byte;
};

const char *bench_mode_name(enum bench_mode mode)
{
	return mode == MODE_LATENCY ? "latency" : "stream";
}

/* The time per byte when both hosts spend @host on it while the adapters move other bytes. */
static double overlapped(const struct channel_costs *c, double host)
{
	return c->serial ? 2 * host + c->wire : fmax(host, c->wire);
}

static struct line latency_line(const struct channel_costs *c, enum design design, double misses)
{
	double whole = 2 * c->copy + c->wire, chunked = overlapped(c, c->copy + c->gap / c->chunk);
	struct line reg = { 2 * misses * c->reg_fixed, 2 * misses * c->reg_per_byte };

	switch (design) {
	case DESIGN_BASIC:
		return (struct line){ c->latency + 2 * c->gap, whole };
	case DESIGN_PIGGYBACK:
		return (struct line){ c->latency, whole };
	case DESIGN_PIPELINE:
		return (struct line){ c->latency + 2 * c->gap + c->chunk * fmax(0, whole - chunked),
				      chunked };
	case DESIGN_READ:
		return (struct line){ 3 * c->latency + reg.fixed, c->wire + reg.per_byte };
	case DESIGN_WRITE:
		/* The receiver's offer goes ahead of the message, and costs only its post. */
		return (struct line){ c->latency + c->gap + reg.fixed, c->wire + reg.per_byte };
	default:
		return (struct line){ NAN, NAN };
	}
}

static struct line stream_line(const struct channel_costs *c, enum design design, double misses)
{
	double reg = (c->serial ? 2 : 1) * misses * c->reg_fixed;

	switch (design) {
	case DESIGN_BASIC:
		return (struct line){ 3 * c->gap, overlapped(c, c->copy) };
	case DESIGN_PIGGYBACK:
		return (struct line){ c->gap, overlapped(c, c->copy) };
	case DESIGN_PIPELINE:
		return (struct line){ c->gap, overlapped(c, c->copy + c->gap / c->chunk) };
	case DESIGN_READ:
		return (struct line){ 3 * c->gap + reg, overlapped(c, misses * c->reg_per_byte) };
	case DESIGN_WRITE:
		return (struct line){ 2 * c->gap + reg, overlapped(c, misses * c->reg_per_byte) };
	default:
		return (struct line){ NAN, NAN };
	}
}

static struct line line_of(const struct channel_costs *costs, enum design design,
			   enum bench_mode mode, double hit_rate)
{
	return (mode == MODE_LATENCY ? latency_line : stream_line)(costs, design, 1 - hit_rate);
}

double design_predict_ns(const struct channel_costs *costs, enum design design,
			 enum bench_mode mode, double hit_rate, double bytes)
{
	struct line line;

	if (design == DESIGN_PIPELINE && bytes <= costs->chunk)
		design = DESIGN_PIGGYBACK;
	line = line_of(costs, design, mode, hit_rate);
	return line.fixed + bytes * line.per_byte;
}

double crossover_between(const struct channel_costs *costs, enum design copy, enum design zero_copy,
			 enum bench_mode mode, double hit_rate)
{
	struct line a = line_of(costs, copy, mode, hit_rate);
	struct line b = line_of(costs, zero_copy, mode, hit_rate);
	double handicap = b.fixed - a.fixed, saving = a.per_byte - b.per_byte;

	if (isnan(handicap + saving))
		return NAN;
	if (saving > 0)
		return fmax(0, handicap / saving);
	return saving == 0 && handicap < 0 ? 0 : INFINITY;
}

/* The basic design is never better than piggyback. */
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
	double lead = design_predict_ns(costs, first, mode, hit_rate, bytes) -
		      design_predict_ns(costs, second, mode, hit_rate, bytes);

	return lead > 0 ? second : first;
}

double crossover_interpolate(const double *bytes, const double *lead, size_t count)
{
	size_t i = count;

	if (!count)
		return NAN;
	while (i && lead[i - 1] > 0)
		i--;
	if (i == count)
		return INFINITY;
	if (!i)
		return bytes[0];
	return bytes[i - 1] + (bytes[i] - bytes[i - 1]) * lead[i - 1] / (lead[i - 1] - lead[i]);
}
