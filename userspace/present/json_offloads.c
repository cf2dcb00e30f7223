// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "present/json.h"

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

	to = group_of(root, "calibration");
	add_number(to, "sendfile_ns_per_call", end->calibration.sendfile_call ?: NAN);
	add_number(to, "sendfile_ns_per_byte",
		   end->calibration.sendfile_call ? end->calibration.sendfile_byte : NAN);
	add_number(to, "gro_ns_per_frame", end->calibration.gro_frame ?: NAN);
}
