// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "output/json/report.h"
#include "output/json/warnings.h"
#include "output/output.h"
#include "util/escape.h"

static void add_cost(struct json_object *to, const char *key, const struct cost_change *cost)
{
	struct json_object *row = group_of(to, key);

	add_number(row, "before", cost->before);
	add_number(row, "after", cost->after);
	add_number(row, "change", cost->difference.value);
	add_number(row, "margin", cost->difference.margin);
}

void json_comparison(FILE *out, const struct comparison_report *r)
{
	const struct comparison *c = &r->measured;
	struct json_object *root = document_new(NULL);

	add_number(root, "offload_share", c->share.value);
	add_number(root, "offload_share_low", c->share.value - c->share.margin);
	add_number(root, "offload_share_high", c->share.value + c->share.margin);
	add_number(root, "benefit", c->benefit);
	add_number(root, "throughput_change", c->throughput);
	add_cost(root, "a_ns_per_byte", &c->costs[COST_A]);
	add_cost(root, "o_ns_per_byte", &c->costs[COST_O]);
	for (size_t id = 0; id < MAX_STATES; id++) {
		const struct state_info *state = comparison_state(c, id);
		char *name = escape(state->name, true);

		if (state->class != LAWS_CLASS_IDLE)
			add_cost(group_of(root, "state_ns_per_byte"), name, &c->costs[id]);
		free(name);
	}
	change_profile_add_settings(root, &c->profile);
	json_add_report(group_of(root, "before"), r->before);
	json_add_report(group_of(root, "after"), r->after);
	add_text(root, "verdict", r->advice.verdict);
	json_add_warnings(root, &r->advice.warnings);
	document_print_and_free(out, root, false);
}
