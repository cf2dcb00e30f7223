// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "laws-rdma/output/result_output.h"
#include "output/json/warnings.h"
#include "store/rdma_profile.h"

void json_add_conditions(struct json_object *to, const struct bench_result *result)
{
	add_text(to, "device", result->device);
	add_flag(to, "software", result->software);
	add_flag(to, "shared_host", result->shared_host);
	add_text(to, "wait", result->polling ? "poll" : "event");
	add_count(to, "peers", result->peers, true);
}

static void add_overhead(struct json_object *to, const struct lop_overhead *fit)
{
	add_number(to, "lambda1_ns", fit->lambda1);
	add_number(to, "lambda2_ns", fit->lambda2);
	add_number(to, "lambda3", fit->lambda3);
	add_number(to, "error", fit->error);
	add_number(to, "logp_ns", fit->logp);
	add_number(to, "logp_error", fit->logp_error);
}

static void add_round_trip(struct json_object *to, const struct lop_round_trip *fit)
{
	add_number(to, "first_ns", fit->first);
	add_number(to, "slope_ns", fit->slope);
	add_number(to, "knee", fit->knee);
	add_number(to, "extra_slope_ns", fit->extra_slope);
	add_number(to, "error", fit->error);
	add_number(to, "held_out_error", fit->held_out_error);
	add_number(to, "logp_first_ns", fit->logp_first);
	add_number(to, "logp_gap_ns", fit->logp_gap);
	add_number(to, "logp_error", fit->logp_error);
}

static void add_point(struct json_object *to, struct lop_point point, struct lop_point one)
{
	add_number(to, "send_ns", point.send);
	add_number(to, "receive_ns", point.receive);
	add_number(to, "round_trip_ns", point.round_trip);
	add_number(to, "latency_ns", lop_latency(point, one));
	add_number(to, "published_latency_ns", lop_published_latency(point, one));
}

static void add_series(struct json_object *to, const struct lop_series *series)
{
	struct json_object *latency, *points;

	add_text(to, "transport", lop_transport_name(series->transport));
	add_flag(to, "inline", series->inlined);
	add_overhead(group_of(to, "send"), &series->fit.send);
	add_overhead(group_of(to, "receive"), &series->fit.receive);
	add_round_trip(group_of(to, "round_trip"), &series->fit.round_trip);
	latency = group_of(to, "latency");
	add_number(latency, "error", series->fit.latency_error);
	add_number(latency, "logp_ns", series->fit.logp_latency);
	add_number(latency, "logp_error", series->fit.logp_latency_error);

	points = add_list(to, "points");
	for_each(point, series->points, series->count) {
		struct json_object *row = add_row(points);

		add_number(row, "peers", point->peers);
		add_point(group_of(row, "measured"), *point, series->fit.measured_one);
		add_point(group_of(row, "fitted"), lop_predict(&series->fit, point->peers),
			  series->fit.fitted_one);
	}
}

static void add_lop(struct json_object *to, const struct bench_result *result)
{
	struct json_object *list;

	add_number(to, "message_bytes", result->message_bytes);
	add_number(to, "clock_ns", result->clock_ns);
	list = add_list(to, "series");
	for_each(series, result->series, result->nr_series)
		add_series(add_row(list), series);
}

static void add_barrier(struct json_object *to, const struct bench_result *result)
{
	struct json_object *list;

	add_count(to, "ranks", result->ranks, true);
	add_count(to, "chosen_ways", result->chosen_ways, true);
	list = add_list(to, "times");
	for_each(b, result->barriers, result->nr_barriers) {
		struct json_object *row = add_row(list);

		add_count(row, "ways", b->ways, true);
		add_count(row, "rounds", b->rounds, true);
		add_number(row, "predicted_ns", b->predicted);
		add_number(row, "measured_ns", b->measured);
	}
}

static void add_costs(struct json_object *to, const struct channel_costs *costs)
{
	add_number(to, "latency_ns", costs->latency);
	add_number(to, "gap_ns", costs->gap);
	add_number(to, "wire_ns_per_byte", costs->wire);
	add_number(to, "copy_ns_per_byte", costs->copy);
	add_number(to, "register_ns", costs->reg_fixed);
	add_number(to, "register_ns_per_byte", costs->reg_per_byte);
	add_number(to, "chunk_bytes", costs->chunk);
}

static void add_sample(struct json_object *to, const struct sample *s,
		       const struct channel_costs *costs)
{
	static const char *const op_keys[NR_OP_COUNTERS] = { "writes", "reads", "sends",
							     "copied_bytes", "registrations" };

	add_text(to, "design", design_name(s->design));
	add_number(to, "bytes", s->bytes);
	add_number(to, "hit_rate", design_is_zero_copy(s->design) ? s->hit_rate : NAN);
	add_number(to, "latency_ns", s->ns[MODE_LATENCY]);
	add_number(to, "predicted_latency_ns",
		   design_predict_ns(costs, s->design, MODE_LATENCY, s->hit_rate, s->bytes));
	add_number(to, "stream_ns", s->ns[MODE_STREAM]);
	add_number(to, "predicted_stream_ns",
		   design_predict_ns(costs, s->design, MODE_STREAM, s->hit_rate, s->bytes));
	add_number(to, "bytes_per_s", sample_bytes_per_s(s));
	add_number(to, "cpu_ns_per_byte", sample_cpu_ns_per_byte(s));
	add_number(to, "send_cpu_ns", s->send_cpu);
	add_number(to, "receive_cpu_ns", s->receive_cpu);
	add_number(to, "lone_cpu_ns", s->lone_cpu);
	add_number(to, "overlap", s->overlap);
	for (enum op_counter counter = 0; counter < NR_OP_COUNTERS; counter++)
		add_number(group_of(to, "per_message"), op_keys[counter], s->op_counts[counter]);
}

/* JSON has no infinity and null means unknown, so "never" is a separate key. */
static void add_size_or_never(struct json_object *to, double bytes)
{
	add_number(to, "bytes", round(bytes));
	if (isnan(bytes))
		add_text(to, "never", NULL);
	else
		add_flag(to, "never", isinf(bytes));
}

static void add_channel(struct json_object *to, const struct bench_result *result)
{
	struct json_object *list;

	add_costs(group_of(to, "costs"), &result->costs);
	add_number(to, "block_bytes", result->block_bytes);
	add_number(to, "share_of_raw_bandwidth", result_share_of_raw(result));
	list = add_list(to, "crossovers");
	for_each(x, result->crossovers, result->nr_crossovers) {
		struct json_object *row = add_row(list);

		add_text(row, "for", bench_mode_name(x->mode));
		add_number(row, "hit_rate", x->hit_rate);
		add_size_or_never(group_of(row, "predicted"), x->predicted);
		add_size_or_never(group_of(row, "measured"), x->measured);
		add_number(row, "worst_loss", x->worst_loss);
		if (x->mode == MODE_LATENCY)
			add_text(row, "ucx_rndv_thresh",
				 result_ucx_threshold(result, x->hit_rate).text);
	}
	list = add_list(to, "samples");
	for_each(sample, result->samples, result->nr_samples)
		add_sample(add_row(list), sample, &result->costs);
}

void json_result(FILE *out, const struct bench_result *result)
{
	struct json_object *root = document_new("rdma_survey");

	json_add_conditions(root, result);
	if (result->nr_series)
		add_lop(group_of(root, "lop"), result);
	if (result->nr_barriers)
		add_barrier(group_of(root, "barrier"), result);
	if (result->nr_samples)
		add_channel(group_of(root, "channel"), result);
	if (result->profile.nr_sizes)
		rdma_profile_describe(group_of(root, "profile"), &result->profile);
	json_add_warnings(root, &result->warnings);
	document_print_and_free(out, root, false);
}
