// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "model/figure.h"
#include "present/escape.h"
#include "present/json.h"

static void add_spread(struct json_object *to, struct spread spread)
{
	add_number(to, "p10", spread.low);
	add_number(to, "p50", spread.median);
	add_number(to, "p90", spread.high);
}

void json_add_recording(struct json_object *to, const struct report *r)
{
	const struct history *h = r->interval->history;
	const struct snapshot *end = r->interval->end;
	struct json_object *facts;

	add_text(to, "file", h->path);
	add_text(to, "from", as_universal_time(h->from_ns).text);
	add_text(to, "to", as_universal_time(h->to_ns).text);
	add_count(to, "intervals", h->count, true);
	add_count(to, "gaps", h->gaps, true);
	add_number(to, "known_s", h->known_s);
	add_number(to, "busy_s", h->busy_s);
	add_spread(group_of(to, "gamma"), h->gamma);
	add_spread(group_of(to, "sigma"), h->sigma);
	add_number(group_of(to, "background_cpus"), "a", r->background_a);
	add_number(group_of(to, "background_cpus"), "o", r->background_o);

	facts = group_of(to, "facts");
	for (size_t i = 0; i < end->nr_facts; i++) {
		char *name = escape(end->facts[i].name, true);

		add_text(facts, name, end->facts[i].value);
		free(name);
	}
}
