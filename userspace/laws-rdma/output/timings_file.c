// SPDX-License-Identifier: GPL-2.0-only
/* The file of raw LoP timings that "lop --save" writes and "lop --from" fits again. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "laws-rdma/output/result_output.h"
#include "store/document.h"
#include "util/json.h"

#define MAX_NS 1e13
#define MAX_TIMINGS 1000000

static const struct document_kind kind = { "rdma_timings", "laws-rdma lop --save FILE ADDRESS",
					   192 << 20 };
static const char *const phase_keys[NR_PHASES] = { "sends_ns", "receives_ns", "round_trip_ns" };

static void add_timings(struct json_object *row, const struct lop_timings *timings)
{
	add_count(row, "peers", timings->peers, true);
	for (int phase = 0; phase < NR_PHASES; phase++) {
		struct json_object *list = add_list(row, phase_keys[phase]);

		for (size_t i = 0; i < timings->rounds; i++)
			json_object_array_add(
				list, must(json_object_new_int64(llround(timings->ns[phase][i]))));
	}
}

void timings_write(FILE *out, const struct bench_result *result)
{
	struct json_object *root = document_new(kind.name), *all;

	json_add_conditions(root, result);
	add_number(root, "message_bytes", result->message_bytes);
	add_number(root, "clock_ns", result->clock_ns);
	all = add_list(root, "series");
	for_each(s, result->series, result->nr_series) {
		struct json_object *row = add_row(all), *points;

		add_text(row, "transport", lop_transport_name(s->transport));
		add_flag(row, "inline", s->inlined);
		points = add_list(row, "timings");
		for_each(timings, s->timings, s->count)
			add_timings(add_row(points), timings);
	}
	document_print_and_free(out, root, true);
}

static void read_timings(struct document *d, struct json_object *row, struct lop_timings *timings,
			 unsigned int min_peers)
{
	double peers = document_number(d, row, "peers", min_peers, MAX_PEERS);

	if (peers != floor(peers))
		document_reject(d, "\"peers\" is %g, not a whole number", peers);
	timings->peers = (unsigned int)peers;
	for (int phase = 0; phase < NR_PHASES; phase++) {
		struct json_object *list;
		size_t count = document_list(d, row, phase_keys[phase], phase ? timings->rounds : 1,
					     phase ? timings->rounds : MAX_TIMINGS, &list);

		timings->rounds = count;
		timings->ns[phase] = must(calloc(count + 1, sizeof(double)));
		for (size_t i = 0; i < count; i++)
			timings->ns[phase][i] = document_value(d,
							       json_object_array_get_idx(list, i),
							       phase_keys[phase], 0, MAX_NS);
	}
}

static void read_series(struct document *d, struct json_object *row, struct lop_series *series)
{
	const char *name = document_text(d, row, "transport");
	struct json_object *list;

	while (series->transport < NR_LOP_TRANSPORTS &&
	       strcmp(name, lop_transport_name(series->transport)) != 0)
		series->transport++;
	if (series->transport == NR_LOP_TRANSPORTS)
		document_reject(d, "the transport '%.40s' is unknown", name);
	series->inlined = document_flag(d, row, "inline");
	series->count = document_list(d, row, "timings", LOP_MIN_PEERS, MAX_PEERS, &list);
	for (size_t i = 0; i < series->count; i++)
		read_timings(d, json_object_array_get_idx(list, i), &series->timings[i],
			     i ? series->timings[i - 1].peers + 1 : 1);
}

enum status timings_read(const char *path, struct bench_result *result, struct error *error)
{
	struct json_object *all;
	struct document d;
	const char *wait;
	size_t count;

	document_open(&d, &kind, path, error);
	APPEND(result->device, "%s", document_text(&d, d.root, "device"));
	result->software = document_flag(&d, d.root, "software");
	result->shared_host = document_flag(&d, d.root, "shared_host");
	wait = document_text(&d, d.root, "wait");
	result->polling = !strcmp(wait, "poll");
	if (!result->polling && strcmp(wait, "event") != 0)
		document_reject(&d, "\"wait\" is neither poll nor event");
	result->peers = (unsigned int)document_number(&d, d.root, "peers", 1, MAX_PEERS);
	result->message_bytes = document_number(&d, d.root, "message_bytes", 1, 0x1p32);
	result->clock_ns = document_number(&d, d.root, "clock_ns", 0, MAX_NS);
	count = document_list(&d, d.root, "series", 1, MAX_LOP_SERIES, &all);
	for (size_t i = 0; i < count; i++) {
		struct lop_series *series = PUSH(result->series, result->nr_series);

		read_series(&d, json_object_array_get_idx(all, i), series);
		if (!d.status)
			lop_series_fit(series, result->clock_ns);
	}
	return document_close(&d);
}
