// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "output/json/report.h"
#include "output/json/warnings.h"
#include "output/output.h"
#include "util/escape.h"
#include "util/format.h"

static void add_cost(struct json_object *to, const char *key, const struct cost_change *cost)
{
	struct json_object *row = group_of(to, key);

	add_number(row, "before", cost->before);
	add_number(row, "after", cost->after);
	add_number(row, "change", cost->difference.value);
	add_number(row, "margin", cost->difference.margin);
}

static void add_trial(struct json_object *to, const struct trial *t)
{
	json_add_offload_names(to, "changes", t->changes);
	add_text(to, "card", t->card ? t->card->name : NULL);
	add_with_range(to, "predicted_benefit", t->predicted.likely.benefit,
		       t->predicted.benefit.low, t->predicted.benefit.high);
	add_with_range(to, "predicted_cpus_freed", t->predicted.cpus_freed,
		       t->predicted.cpus_freed_range.low, t->predicted.cpus_freed_range.high);
}

void json_comparison(FILE *out, const struct comparison_report *r)
{
	const struct comparison *c = &r->measured;
	struct json_object *root = document_new(NULL);

	add_text(root, "outcome", outcome_name(r->outcome));
	add_text(root, "reason", doubt_name(r->doubt));
	add_with_range(root, "offload_share", c->share.value, c->share.value - c->share.margin,
		       c->share.value + c->share.margin);
	add_with_range(root, "benefit", c->benefit, c->benefit_range.low, c->benefit_range.high);
	add_with_range(root, "cpus_freed", c->cpus_freed, c->cpus_freed_range.low,
		       c->cpus_freed_range.high);
	add_trial(root, &r->trial);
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
	add_text(root, "verdict", format_text("%s %s", r->about_outcome, r->about_prediction).text);
	json_add_warnings(root, &r->warnings);
	document_print_and_free(out, root, false);
}
