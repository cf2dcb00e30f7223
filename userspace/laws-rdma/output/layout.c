// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "laws-rdma/output/layout.h"
#include "output/text/text.h"
#include "util/format.h"

static PRINTF_LIKE(2, 3) void say(struct layout *l, const char *fmt, ...)
{
	char text[640];

	FORMAT_ARGS(text, sizeof(text), fmt);
	l->paragraph(l, text);
}

static struct formatted as_us(double ns)
{
	return format_number(ns / 1000);
}

/* The error of the LoP fit, with that of plain LogP in brackets. */
static struct sentence both_errors(double error, double logp_error)
{
	return format_text("%s (%s)", format_percent(error).text, format_percent(logp_error).text);
}

static struct sentence series_label(const struct lop_series *series)
{
	return lop_series_label(series->transport, series->inlined);
}

static void lay_out_overhead(struct layout *l, const struct bench_result *result, bool send)
{
	say(l, "Time to post one %s: %s(p) = l1 + l2 / (l3 + p).", send ? "send" : "receive",
	    send ? "o_s" : "o_r");
	l->table(l, CELLS("transport", ">l1 us", ">l2 us", ">l3", ">error (LogP)"));
	for_each(s, result->series, result->nr_series) {
		const struct lop_overhead *o = send ? &s->fit.send : &s->fit.receive;

		l->row(l, CELLS(series_label(s).text, as_us(o->lambda1).text,
				as_us(o->lambda2).text, format_number(o->lambda3).text,
				both_errors(o->error, o->logp_error).text));
	}
	l->table_end(l);
}

static void lay_out_round_trip(struct layout *l, const struct bench_result *result)
{
	say(l,
	    "Round-trip time to p peers: RTT(p) = R1 + s (p - 1) + t max(0, p - knee). Each error is followed by that of the plain LogP model. The held-out error is the worst error for a value of p that was left out of the fit.");
	l->table(l, CELLS("transport", ">R1 us", ">s us", ">knee", ">t us", ">error (LogP)",
			  ">held-out"));
	for_each(s, result->series, result->nr_series) {
		const struct lop_round_trip *r = &s->fit.round_trip;

		l->row(l,
		       CELLS(series_label(s).text, as_us(r->first).text, as_us(r->slope).text,
			     isnan(r->knee) ? "none" : format_number(r->knee).text,
			     as_us(r->extra_slope).text, both_errors(r->error, r->logp_error).text,
			     format_percent(r->held_out_error).text));
	}
	l->table_end(l);
}

static void lay_out_latency(struct layout *l, const struct bench_result *result)
{
	say(l,
	    "One-way latency: L(p) = (RTT(p) - p o_s(p) - o_s(1)) / 2. Errors are relative to RTT(p) / 2.");
	l->table(l, CELLS("transport", ">L(1) us", ">max p", ">L(p) us", ">error (LogP)"));
	for_each(s, result->series, result->nr_series) {
		struct lop_point one = s->fit.fitted_one;
		struct lop_point last = lop_predict(&s->fit, s->points[s->count - 1].peers);

		l->row(l, CELLS(series_label(s).text, as_us(lop_latency(one, one)).text,
				format_number(last.peers).text, as_us(lop_latency(last, one)).text,
				both_errors(s->fit.latency_error, s->fit.logp_latency_error).text));
	}
	l->table_end(l);
}

static void lay_out_lop(struct layout *l, const struct bench_result *result)
{
	l->heading(l, format_text("LoP model, with messages of %s",
				  format_size(result->message_bytes).text)
			      .text);
	if (l->with_charts) {
		l->paragraph(l, "Dots are measurements, and dashed lines are fits.");
		charts_lop(l->out, result);
	}
	lay_out_round_trip(l, result);
	lay_out_overhead(l, result, true);
	lay_out_overhead(l, result, false);
	lay_out_latency(l, result);
}

static void lay_out_barrier(struct layout *l, const struct bench_result *result)
{
	const struct barrier_time *one = result->barriers, *fastest = one;

	l->heading(l, "Dissemination barrier, with n signals per round");
	if (l->with_charts)
		charts_barrier(l->out, result);
	l->table(l,
		 CELLS(">n", ">rounds", ">predicted us", ">vs n = 1", ">measured us", ">vs n = 1"));
	for_each(b, result->barriers, result->nr_barriers) {
		if (b->measured < fastest->measured)
			fastest = b;
		l->row(l, CELLS(format_number(b->ways).text, format_number(b->rounds).text,
				as_us(b->predicted).text,
				format_gain(b->predicted / one->predicted - 1).text,
				as_us(b->measured).text,
				format_gain(b->measured / one->measured - 1).text));
	}
	l->table_end(l);
	say(l,
	    "For %u processes, the model predicts that n = %u is fastest. The fastest measured was n = %u.",
	    result->ranks, result->chosen_ways, fastest->ways);
}

static void lay_out_samples(struct layout *l, const struct bench_result *result)
{
	double bytes = 0;

	say(l,
	    "Bandwidth and CPU time are for a stream of messages, and the CPU time covers both processes. Overlap is the share of the transfer time that can be hidden behind computation.");
	l->table(l, CELLS(">size", "design", ">latency us", ">bandwidth", ">CPU ns/B", ">overlap"));
	for_each(s, result->samples, result->nr_samples) {
		l->row(l, CELLS(s->bytes == bytes ? "" : format_size(s->bytes).text,
				format_text(s->hit_rate < 1 ? "%s, %.0f%% hits" : "%s",
					    design_name(s->design), 100 * s->hit_rate)
					.text,
				as_us(s->ns[MODE_LATENCY]).text,
				format_bit_rate(8 * sample_bytes_per_s(s)).text,
				format_number(sample_cpu_ns_per_byte(s)).text,
				format_percent(s->overlap).text));
		bytes = s->bytes;
	}
	l->table_end(l);
}

static void lay_out_crossovers(struct layout *l, const struct bench_result *result)
{
	const struct channel_costs *c = &result->costs;
	double share = result_share_of_raw(result);

	l->heading(l, "Crossover: the message size above which zero-copy is faster than copying");
	say(l,
	    "A small RDMA write takes %s us alone, or %s us in a stream. A byte takes %s ns to transfer and %s ns to copy. A registration cache miss costs %s us plus %s ns per byte.",
	    as_us(c->latency).text, as_us(c->gap).text, format_number(c->wire).text,
	    format_number(c->copy).text, as_us(c->reg_fixed).text,
	    format_number(c->reg_per_byte).text);
	l->table(l, CELLS(">hit rate", "mode", ">predicted", ">measured", ">worst loss",
			  "UCX setting"));
	for_each(x, result->crossovers, result->nr_crossovers) {
		char ucx[64] = "";

		if (x->mode == MODE_LATENCY)
			APPEND(ucx, "UCX_RNDV_THRESH=%s",
			       result_ucx_threshold(result, x->hit_rate).text);
		l->row(l, CELLS(format_percent(x->hit_rate).text, bench_mode_name(x->mode),
				format_size(x->predicted).text, format_size(x->measured).text,
				format_percent(x->worst_loss).text, ucx));
	}
	l->table_end(l);
	say(l,
	    "A measured crossover of \"never\" means that zero-copy was not faster at the largest size, %s. The worst loss is the greatest slowdown, at any size, from using the predicted crossover instead of the best design. The UCX setting is the crossover of zero_copy_read, which matches the rendezvous protocol of UCX.",
	    format_size(result->samples[result->nr_samples - 1].bytes).text);
	if (!isnan(share))
		say(l,
		    "At the largest size, the best design reaches %s of the bandwidth of raw verbs.",
		    format_percent(share).text);
}

static void lay_out_profile(struct layout *l, const struct rdma_profile *profile)
{
	l->heading(l, "Profile");
	say(l,
	    "Costs per message. Send and receive are CPU times in a stream. Alone is the CPU time at one end when messages come one at a time. Adapter is the time between raw writes in a stream.");
	l->table(l, CELLS(">size", ">send us", ">receive us", ">alone us", ">adapter us"));
	for_each(c, profile->sizes, profile->nr_sizes)
		l->row(l,
		       CELLS(format_size(c->bytes).text, as_us(c->send).text,
			     as_us(c->receive).text, as_us(c->lone).text, as_us(c->adapter).text));
	l->table_end(l);
	say(l,
	    "Setting up and closing a connection takes %s us of CPU time and %s us of adapter time. To use the profile, run 'laws report --profile FILE' on the server that you are evaluating.",
	    as_us(profile->connection_host).text, as_us(profile->connection_adapter).text);
}

void lay_out_result(struct layout *l, const struct bench_result *result)
{
	say(l, "%s%s, %u peer%s, %s.", result->device, result->software ? " (software)" : "",
	    result->peers, result->peers == 1 ? "" : "s",
	    result->polling ? "busy-polling for completions" : "waiting for completion events");
	if (result->nr_series)
		lay_out_lop(l, result);
	if (result->nr_barriers)
		lay_out_barrier(l, result);
	if (result->nr_samples) {
		l->heading(l, "Channel designs");
		if (l->with_charts)
			charts_channel(l->out, result);
		lay_out_samples(l, result);
		lay_out_crossovers(l, result);
	}
	if (result->profile.nr_sizes)
		lay_out_profile(l, &result->profile);
	if (result->warnings.count)
		l->heading(l, "Warnings");
	for_each(warning, result->warnings.list, result->warnings.count)
		l->paragraph(l, warning->message);
}
