// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "util/format.h"
#include "util/escape.h"
#include "output/json/report.h"

static void add_spread(struct json_object *to, struct spread spread)
{
	add_number(to, "p10", spread.low);
	add_number(to, "p50", spread.median);
	add_number(to, "p90", spread.high);
}

static void add_range(struct json_object *to, const char *key, struct range range)
{
	add_number(group_of(to, key), "low", range.low);
	add_number(group_of(to, key), "high", range.high);
}

static void add_busy(struct json_object *to, const struct history *h)
{
	add_count(to, "intervals", h->nr_busy, true);
	add_text(to, "chosen_by", h->nr_busy ? resource_name(h->resource) : NULL);
	add_range(to, "gamma", h->busy_gamma);
	add_range(to, "sigma", h->busy_sigma);
	add_range(to, "benefit", h->busy_benefit);
}

static void add_uncertainty(struct json_object *to, const struct report *r)
{
	struct uncertainty u = report_uncertainty(r);

	add_range(to, "gamma", u.gamma);
	add_range(to, "sigma", u.sigma);
	add_range(to, "benefit", u.benefit);
}

static void add_periods(struct json_object *to, const struct history *h)
{
	struct json_object *list = add_list(to, "periods");

	add_count(to, "period_count", h->nr_periods, true);
	for (size_t i = 0; i < h->nr_periods && i < MAX_LISTED_PERIODS; i++) {
		const struct period *period = &h->periods[i];
		struct json_object *row = add_row(list);

		add_count(row, "number", i + 1, true);
		add_text(row, "from", format_utc_time(period->from_ns).text);
		add_text(row, "to", format_utc_time(period->to_ns).text);
		add_number(row, "known_s", period->known_s);
		add_number(row, "payload_bytes_per_s", period->bytes / period->known_s);
		add_text(row, "change", period->change);
		add_flag(row, "chosen", period->chosen);
	}
}

void json_add_recording(struct json_object *to, const struct report *r)
{
	const struct measurements *m = &r->measured;
	const struct history *h = m->interval->history;
	const struct snapshot *end = m->interval->end;
	struct json_object *settings;

	add_text(to, "file", h->path);
	add_text(to, "from", format_utc_time(h->from_ns).text);
	add_text(to, "to", format_utc_time(h->to_ns).text);
	add_count(to, "intervals", h->count, true);
	add_count(to, "gaps", h->gaps, true);
	add_number(to, "known_s", h->known_s);
	add_number(to, "busy_s", h->busy_s);
	add_spread(group_of(to, "gamma"), h->gamma);
	add_spread(group_of(to, "sigma"), h->sigma);
	add_number(group_of(to, "background_cpus"), "a", m->background_a);
	add_number(group_of(to, "background_cpus"), "o", m->background_o);
	add_busy(group_of(to, "busy"), h);
	add_uncertainty(group_of(to, "uncertainty"), r);
	add_periods(to, h);

	settings = group_of(to, "facts");
	for (size_t i = 0; i < end->nr_settings; i++) {
		char *name = escape(end->settings[i].name, true);

		add_text(settings, name, end->settings[i].value);
		free(name);
	}
}
