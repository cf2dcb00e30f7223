// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "offloads/catalogue.h"
#include "offloads/workload.h"
#include "output/json/report.h"

static void add_parts(struct json_object *root, const struct breakdown *b)
{
	for (size_t part = 0; part < PART_MEASURING; part++)
		add_number(group_of(root, part < FIRST_PART_OF_A ? "o_parts_ns_per_byte" :
								   "a_parts_ns_per_byte"),
			   part_labels[part].key, breakdown_part(b, part));
	for (size_t subpart = FIRST_SUBPART; subpart < NR_SUBPARTS; subpart++)
		add_number(group_of(root, "o_parts_ns_per_byte"), subpart_labels[subpart].key,
			   breakdown_subpart(b, subpart));
}

void json_add_samples(struct json_object *root, const struct report *r)
{
	const struct snapshot *end = r->interval.end;
	const struct breakdown *b = &r->measured.breakdown;
	struct json_object *to;

	if (!end->sampling)
		return;
	to = group_of(root, "sampler");
	add_text(to, "event",
		 end->sampling == SAMPLING_CYCLES ? "cycles" :
		 end->sampling == SAMPLING_CLOCK  ? "cpu_clock" :
						    NULL);
	add_count(to, "samples", b->samples, is_sampled(end->sampling));
	add_count(to, "o_samples", b->o_samples, is_sampled(end->sampling));
	add_number(to, "unclassified_share", breakdown_part(b, PART_UNCLASSIFIED) / r->measured.o);
	add_parts(root, b);
	add_text(root, "try_first", r->advice.try_first);

	to = group_of(root, "calibration");
	add_number(to, "sendfile_ns_per_call", end->calibration.sendfile_call ?: NAN);
	add_number(to, "sendfile_ns_per_byte",
		   end->calibration.sendfile_call ? end->calibration.sendfile_byte : NAN);
	add_number(to, "gro_ns_per_frame", end->calibration.gro_frame ?: NAN);
}

static void add_working(struct json_object *to, const struct effect *effect,
			const struct measurements *m)
{
	struct json_object *array = add_list(to, "working");

	for (size_t part = 0; part < NR_PARTS; part++) {
		for (size_t unit = 0; unit < NR_UNITS; unit++) {
			struct json_object *row;

			if (m->breakdown.ns[part][unit] == 0)
				continue;
			row = add_row(array);
			add_text(row, "part", part_labels[part].key);
			add_text(row, "per", unit_labels[unit].key);
			add_number(row, "before_ns_per_byte", m->breakdown.ns[part][unit]);
			add_number(row, "after_ns_per_byte", effect_left_ns(effect, m, part, unit));
		}
	}
	add_number(to, "added_ns_per_byte", effect->added_ns);
	add_number(to, "own_saved_ns_per_byte", effect->own_saved_ns);
}

static void add_rule(struct json_object *row, const struct prediction *change,
		     const struct predictions *p)
{
	const struct effect *effect = &change->effect;

	add_number(row, "cpus_freed_low", change->cpus_freed_range.low);
	add_number(row, "cpus_freed_high", change->cpus_freed_range.high);
	add_text(row, "standing", applicability_name(effect->applicability));
	json_add_remedy(row, effect);
	add_flag(row, "validated", change->rule->flags & VALIDATED);
	add_text(row, "reason", effect->reason);
	if (change == predictions_explained(p) && !effect->applicability)
		add_working(row, effect, p->measured);
}

void json_add_result(struct json_object *to, struct ratios ratios, struct laws_result result)
{
	add_number(to, "alpha", ratios.alpha);
	add_number(to, "beta", ratios.beta);
	add_number(to, "offload_share", ratios.share);
	add_number(to, "benefit", result.benefit);
	add_text(to, "limit_before", limit_name(result.before));
	add_text(to, "limit_after", limit_name(result.after));
}

static void add_prediction(struct json_object *row, const struct prediction *change,
			   const struct predictions *p)
{
	add_text(row, "name", change->name);
	json_add_result(row, change->ratios, change->likely);
	add_number(row, "benefit_low", change->benefit.low);
	add_number(row, "benefit_high", change->benefit.high);
	add_number(row, "cpus_freed", change->cpus_freed);
	if (change->kind >= PREDICTION_PROFILE)
		add_number(row, "added_share", change->ratios.added);
	if (!strcmp(change->name, "rdma"))
		add_text(row, "basis", p->what_if->rdma_profile ? "profile" : "assumed");
	if (change->rule)
		add_rule(row, change, p);
}

void json_add_predictions(struct json_object *to, const struct predictions *p)
{
	struct json_object *array = add_list(to, "offloads");

	/* Names are unique: the catalogue's prediction for RDMA replaces the one without samples. */
	for_each(change, p->list, p->count)
		if (change->kind <= PREDICTION_RULE &&
		    (change->kind != PREDICTION_RDMA || !predictions_find(p, PREDICTION_RULE)))
			add_prediction(add_row(array), change, p);
}
