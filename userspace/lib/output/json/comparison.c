// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "util/escape.h"
#include "util/json_document.h"

void add_settings(struct json_object *to, const struct change_profile *profile)
{
	struct json_object *list = add_list(to, "settings");

	for (size_t i = 0; i < profile->nr_settings; i++) {
		struct json_object *row = add_row(list);

		add_text(row, "name", profile->settings[i].name);
		add_text(row, "before", profile->settings[i].before);
		add_text(row, "after", profile->settings[i].after);
	}
}

static void add_cost(struct json_object *to, const char *key, const struct cost_change *cost)
{
	struct json_object *row = group_of(to, key);

	add_number(row, "before", cost->before);
	add_number(row, "after", cost->after);
	add_number(row, "change", cost->difference.value);
	add_number(row, "margin", cost->difference.margin);
}

void json_change(FILE *out, const struct change *c)
{
	const struct snapshot *before = c->before->report->interval->end,
			      *after = c->after->report->interval->end;
	struct json_object *root = json_begin();

	add_number(root, "offload_share", c->share.value);
	add_number(root, "offload_share_low", c->share.value - c->share.margin);
	add_number(root, "offload_share_high", c->share.value + c->share.margin);
	add_number(root, "benefit", c->ceiling);
	add_number(root, "throughput_change", c->throughput);
	add_cost(root, "a_ns_per_byte", &c->costs[COST_A]);
	add_cost(root, "o_ns_per_byte", &c->costs[COST_O]);
	for (size_t id = 0; id < MAX_STATES; id++) {
		const struct state_info *state = *after->states[id].name ? &after->states[id] :
									   &before->states[id];
		char *name = escape(state->name, true);

		if (state->class != LAWS_CLASS_IDLE)
			add_cost(group_of(root, "state_ns_per_byte"), name, &c->costs[id]);
		free(name);
	}
	add_settings(root, &c->profile);
	add_subject(group_of(root, "before"), c->before->report);
	add_subject(group_of(root, "after"), c->after->report);
	add_text(root, "verdict", c->verdict);
	add_warnings(root, &c->warnings);
	document_print_and_free(out, root, false);
}
