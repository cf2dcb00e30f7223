// SPDX-License-Identifier: GPL-2.0-only
#include "laws/try/result.h"
#include "util/json.h"

static void add_settings(struct json_object *to, const struct change *change)
{
	struct json_object *list = add_list(to, "settings");

	if (!change)
		return;
	for_each(item, change->items, change->count) {
		struct json_object *row;

		if (!item_is_changed(item))
			continue;
		row = add_row(list);
		add_text(row, "device", item->ifindex ? item->device : NULL);
		add_text(row, "queue", item->kind == ITEM_QUEUE ? item->name : NULL);
		add_text(row, "name", item_label(item).text);
		add_text(row, "before", item_value(item, item->before).text);
		add_text(row, "after", item_value(item, item->after).text);
	}
}

static void add_effects(struct json_object *to, const struct measured_effect *effects)
{
	static const char *const keys[NR_METRICS] = {
		[METRIC_COST] = "cost_ns_per_byte",
		[METRIC_OVERHEAD] = "o_ns_per_byte",
		[METRIC_THROUGHPUT] = "payload_bytes_per_s",
		[METRIC_RETRANSMISSIONS] = "retransmitted_share",
		[METRIC_RTT] = "rtt_s",
	};

	for (enum metric metric = 0; metric < NR_METRICS; metric++) {
		struct json_object *group = group_of(group_of(to, "measured"), keys[metric]);

		add_number(group, "before", effects[metric].before);
		add_number(group, "after", effects[metric].after);
		add_with_range(group, "change", effects[metric].change, effects[metric].range.low,
			       effects[metric].range.high);
	}
}

void trial_print_json(FILE *out, const struct trial_result *r)
{
	const struct experiment *e = &r->experiment;
	const struct trial_verdict *v = &r->verdict;
	struct json_object *root = document_new(NULL);

	add_text(root, "name", r->rule->name);
	add_text(root, "outcome", outcome_name(v->outcome));
	add_text(root, "reason", v->reason);
	add_with_range(root, "benefit", v->benefit, v->benefit_range.low, v->benefit_range.high);
	add_with_range(root, "predicted_benefit", r->predicted, r->predicted_range.low,
		       r->predicted_range.high);
	add_flag(root, "restored", !r->kept);
	add_flag(root, "kept", r->kept);
	add_flag(root, "stopped_early", e->ending != ENDING_COMPLETE);
	add_count(root, "pairs", e->nr_pairs, true);
	add_count(root, "planned_pairs", e->schedule.nr_pairs, true);
	add_number(root, "period_s", schedule_period_s(&e->schedule));
	add_effects(root, v->effects);
	add_settings(root, &r->plan.change);
	add_text(root, "verdict",
		 format_text("%s %s", v->text.text, trial_describe_prediction(r).text).text);
	document_print_and_free(out, root, false);
}

void restoration_print_json(FILE *out, const struct change *change, const char *lost)
{
	struct json_object *root = document_new(NULL);

	add_text(root, "name", change ? change->name : NULL);
	add_flag(root, "restored", !*lost);
	add_settings(root, change);
	document_print_and_free(out, root, false);
}
