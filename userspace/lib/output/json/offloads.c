// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "offloads/catalogue.h"
#include "output/json/json.h"

static void add_parts(struct json_object *root, const struct breakdown *b)
{
	for (size_t part = 0; part < PART_MEASURING; part++)
		add_number(group_of(root, part < FIRST_PART_OF_A ? "o_parts_ns_per_byte" :
								   "a_parts_ns_per_byte"),
			   part_labels[part].key, breakdown_part(b, part));
}

void json_add_samples(struct json_object *root, const struct report *r)
{
	const struct snapshot *end = r->interval->end;
	const struct breakdown *b = &r->breakdown;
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
	add_number(to, "unclassified_share", breakdown_part(b, PART_UNCLASSIFIED) / r->o);
	add_parts(root, b);
	add_text(root, "try_first", r->try_first);

	to = group_of(root, "calibration");
	add_number(to, "sendfile_ns_per_call", end->calibration.sendfile_call ?: NAN);
	add_number(to, "sendfile_ns_per_byte",
		   end->calibration.sendfile_call ? end->calibration.sendfile_byte : NAN);
	add_number(to, "gro_ns_per_frame", end->calibration.gro_frame ?: NAN);
}

static void add_working(struct json_object *to, const struct offer *offer, const struct report *r)
{
	struct json_object *array = add_child(to, "working", json_object_new_array());

	for (size_t part = 0; part < NR_PARTS; part++) {
		for (size_t unit = 0; unit < NR_UNITS; unit++) {
			struct json_object *row;

			if (r->breakdown.ns[part][unit] == 0)
				continue;
			row = add_row(array);
			add_text(row, "part", part_labels[part].key);
			add_text(row, "per", unit_labels[unit].key);
			add_number(row, "before_ns_per_byte", r->breakdown.ns[part][unit]);
			add_number(row, "after_ns_per_byte",
				   offer_left_ns(&offer->effect, r, part, unit));
		}
	}
	add_number(to, "added_ns_per_byte", offer->effect.added_ns);
}

void json_add_offer(struct json_object *row, const struct offer *offer, const struct report *r)
{
	const struct effect *effect = &offer->effect;

	add_number(row, "cpus_freed_low", offer->cpus_freed.low);
	add_number(row, "cpus_freed_high", offer->cpus_freed.high);
	add_text(row, "standing", applicability_name(effect->applicability));
	add_text(row, "needs",
		 effect->applicability ? NULL : requirement_name(effect->requirement));
	add_text(row, "command", *effect->command ? effect->command : NULL);
	add_child(row, "validated", json_object_new_boolean(offer->entry->validated));
	add_text(row, "reason", effect->reason);
	if (r->explained && !strcmp(r->explained, offer->entry->name) && !effect->applicability)
		add_working(row, offer, r);
}
