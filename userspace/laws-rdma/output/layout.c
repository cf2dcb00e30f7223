// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdarg.h>

#include "laws-rdma/output/result_output.h"
#include "output/text/text.h"
#include "util/format.h"

static PRINTF_LIKE(2, 3) void say(struct layout *l, const char *fmt, ...)
{
	char text[640];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	l->paragraph(l, text);
}

static struct formatted as_us(double ns)
{
	return format_number(ns / 1000);
}

static struct formatted error_beside_logp(double error, double logp_error)
{
	struct formatted figure = {};

	append(figure.text, sizeof(figure.text), "%s (%s)", format_percent(error).text,
	       format_percent(logp_error).text);
	return figure;
}

struct row_label series_label(const struct lop_series *series)
{
	struct row_label label = {};

	append(label.text, sizeof(label.text), "%s%s", lop_transport_name(series->transport),
	       series->inlined ? " inline" : "");
	return label;
}

struct row_label sample_label(const struct sample *sample)
{
	struct row_label label = {};

	append(label.text, sizeof(label.text), "%s", design_name(sample->design));
	if (sample->hit_rate < 1)
		append(label.text, sizeof(label.text), ", %.0f%% hits", 100 * sample->hit_rate);
	return label;
}

static void lay_out_overhead(struct layout *l, const struct bench_result *result, bool send)
{
	say(l, "Posting one %s: %s(p) = l1 + l2 / (l3 + p).", send ? "send" : "receive",
	    send ? "o_s" : "o_r");
	l->table(l, CELLS("transport", ">l1 us", ">l2 us", ">l3", ">error (LogP)"));
	for (size_t i = 0; i < result->nr_series; i++) {
		const struct lop_series *s = &result->series[i];
		const struct lop_overhead *o = send ? &s->fit.send : &s->fit.receive;

		l->row(l, CELLS(series_label(s).text, as_us(o->lambda1).text,
				as_us(o->lambda2).text, format_number(o->lambda3).text,
				error_beside_logp(o->error, o->logp_error).text));
	}
	l->table_end(l);
}

static void lay_out_round_trip(struct layout *l, const struct bench_result *result)
{
	say(l,
	    "To p peers and back: RTT(p) = R1 + s (p - 1) + t max(0, p - knee). Held out is the worst error for a p that the fit has not seen.");
	l->table(l, CELLS("transport", ">R1 us", ">s us", ">knee", ">t us", ">error (LogP)",
			  ">held out"));
	for (size_t i = 0; i < result->nr_series; i++) {
		const struct lop_round_trip *r = &result->series[i].fit.round_trip;

		l->row(l, CELLS(series_label(&result->series[i]).text, as_us(r->first).text,
				as_us(r->slope).text,
				isnan(r->knee) ? "none" : format_number(r->knee).text,
				as_us(r->extra_slope).text,
				error_beside_logp(r->error, r->logp_error).text,
				format_percent(r->held_out_error).text));
	}
	l->table_end(l);
}

static void lay_out_latency(struct layout *l, const struct bench_result *result)
{
	say(l,
	    "Latency, from a timeline: L(p) = (RTT(p) - p o_s(p) - o_s(1)) / 2. Its error is a share of RTT(p) / 2.");
	l->table(l, CELLS("transport", ">L(1) us", ">most p", ">L(p) us", ">error (LogP)"));
	for (size_t i = 0; i < result->nr_series; i++) {
		const struct lop_series *s = &result->series[i];
		struct lop_point one = lop_predict(&s->fit, 1);
		struct lop_point most = lop_predict(&s->fit, s->points[s->count - 1].peers);

		l->row(l, CELLS(series_label(s).text, as_us(lop_latency(one, one)).text,
				format_number(most.peers).text, as_us(lop_latency(most, one)).text,
				error_beside_logp(s->fit.latency_error, s->fit.logp_latency_error)
					.text));
	}
	l->table_end(l);
}

static void lay_out_lop(struct layout *l, const struct bench_result *result)
{
	char heading[64] = "";

	append(heading, sizeof(heading), "LoP, with messages of %s",
	       format_size(result->message_bytes).text);
	l->heading(l, heading);
	if (l->lop_plots)
		l->lop_plots(l, result);
	lay_out_round_trip(l, result);
	lay_out_overhead(l, result, true);
	lay_out_overhead(l, result, false);
	lay_out_latency(l, result);
}

static void lay_out_barrier(struct layout *l, const struct bench_result *result)
{
	const struct barrier_time *one = result->barriers, *end = one + result->nr_barriers;
	const struct barrier_time *fastest = one;

	l->heading(l, "The n-way dissemination barrier");
	if (l->barrier_plots)
		l->barrier_plots(l, result);
	l->table(l, CELLS(">n", ">rounds", ">predicted us", ">against n = 1", ">measured us",
			  ">against n = 1"));
	for (const struct barrier_time *b = one; b < end; b++) {
		if (b->measured < fastest->measured)
			fastest = b;
		l->row(l, CELLS(format_number(b->ways).text, format_number(b->rounds).text,
				as_us(b->predicted).text,
				format_gain(b->predicted / one->predicted - 1).text,
				as_us(b->measured).text,
				format_gain(b->measured / one->measured - 1).text));
	}
	l->table_end(l);
	say(l, "For %u ranks the fit chooses n = %u. The fastest measured was n = %u.",
	    result->ranks, result->chosen_ways, fastest->ways);
}

static void lay_out_samples(struct layout *l, const struct bench_result *result)
{
	double bytes = 0;

	say(l,
	    "CPU is the time of both processes, in a stream. Overlap is the share of an exchange that computing hides.");
	l->table(l, CELLS(">size", "design", ">latency us", ">stream", ">CPU ns/B", ">overlap"));
	for (size_t i = 0; i < result->nr_samples; i++) {
		const struct sample *s = &result->samples[i];

		l->row(l, CELLS(s->bytes == bytes ? "" : format_size(s->bytes).text,
				sample_label(s).text, as_us(s->ns[MODE_LATENCY]).text,
				format_bit_rate(8e9 * s->bytes / s->ns[MODE_STREAM]).text,
				format_number((s->send_cpu + s->receive_cpu) / s->bytes).text,
				format_percent(s->overlap).text));
		bytes = s->bytes;
	}
	l->table_end(l);
}

static void lay_out_crossovers(struct layout *l, const struct bench_result *result)
{
	const struct channel_costs *c = &result->costs;
	double share = result_share_of_raw(result);

	l->heading(l, "Where zero-copy starts to pay");
	say(l,
	    "A small write takes %s us, or %s us in a stream. A byte takes %s ns on the wire and %s ns to copy. A miss in the registration cache takes %s us and %s ns a byte.",
	    as_us(c->latency).text, as_us(c->gap).text, format_number(c->wire).text,
	    format_number(c->copy).text, as_us(c->reg_fixed).text,
	    format_number(c->reg_per_byte).text);
	l->table(l,
		 CELLS(">cache hits", "for", ">predicted", ">measured", ">worst loss", "for UCX"));
	for (size_t i = 0; i < result->nr_crossovers; i++) {
		const struct crossover *x = &result->crossovers[i];
		char ucx[64] = "";

		if (x->mode == MODE_LATENCY)
			append(ucx, sizeof(ucx), "UCX_RNDV_THRESH=%s",
			       result_ucx_threshold(result, x->hit_rate).text);
		l->row(l, CELLS(format_percent(x->hit_rate).text, bench_mode_name(x->mode),
				format_size(x->predicted).text, format_size(x->measured).text,
				format_percent(x->worst_loss).text, ucx));
	}
	l->table_end(l);
	say(l,
	    "A measured \"never\" means not up to %s. The worst loss is from following the prediction, against the best design at each size. UCX's threshold is for zero-copy by read, which is its rendezvous.",
	    format_size(result->samples[result->nr_samples - 1].bytes).text);
	if (!isnan(share))
		say(l,
		    "At the largest size, the best design streams at %s of the rate of bare verbs.",
		    format_percent(share).text);
}

static void lay_out_profile(struct layout *l, const struct rdma_profile *profile)
{
	l->heading(l, "The profile");
	say(l, "CPU time and the adapter's time for one message: in a stream, and alone.");
	l->table(l, CELLS(">size", ">send us", ">receive us", ">alone us", ">adapter us"));
	for (size_t i = 0; i < profile->nr_sizes; i++) {
		const struct message_cost *c = &profile->sizes[i];

		l->row(l,
		       CELLS(format_size(c->bytes).text, as_us(c->send).text,
			     as_us(c->receive).text, as_us(c->lone).text, as_us(c->adapter).text));
	}
	l->table_end(l);
	say(l,
	    "A connection takes %s us of CPU time and %s us of the adapter's. Give the file to 'laws report --profile FILE' on the server.",
	    as_us(profile->connection_host).text, as_us(profile->connection_adapter).text);
}

void lay_out_result(struct layout *l, const struct bench_result *result)
{
	say(l, "%s%s, %u peer%s, %s.", result->device, result->software ? " (software)" : "",
	    result->peers, result->peers == 1 ? "" : "s",
	    result->polling ? "polling for completions" : "sleeping until completion events");
	if (result->nr_series)
		lay_out_lop(l, result);
	if (result->nr_barriers)
		lay_out_barrier(l, result);
	if (result->nr_samples) {
		l->heading(l, "The channel's designs");
		if (l->channel_plots)
			l->channel_plots(l, result);
		lay_out_samples(l, result);
		lay_out_crossovers(l, result);
	}
	if (result->profile.nr_sizes)
		lay_out_profile(l, &result->profile);
	if (result->warnings.count)
		l->heading(l, "Caveats");
	for (size_t i = 0; i < result->warnings.count; i++)
		l->paragraph(l, result->warnings.list[i].message);
}
