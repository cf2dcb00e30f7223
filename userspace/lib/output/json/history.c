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

void json_add_recording(struct json_object *to, const struct measurements *m)
{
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

	settings = group_of(to, "facts");
	for (size_t i = 0; i < end->nr_settings; i++) {
		char *name = escape(end->settings[i].name, true);

		add_text(settings, name, end->settings[i].value);
		free(name);
	}
}
