// SPDX-License-Identifier: GPL-2.0-only
#include "output/json/warnings.h"
#include "output/output.h"

void json_stacks(FILE *out, const struct stack_advice *advice)
{
	const struct stack_shares *s = advice->shares;
	struct json_object *root = document_new(NULL), *leads;

	add_number(root, "gamma", s->gamma);
	add_number(root, "o_share", s->o_share);
	add_number(root, "cpu_bound_benefit", s->benefit);
	for (size_t part = 0; part < PART_MEASURING; part++)
		add_number(
			group_of(root, part < FIRST_PART_OF_A ? "o_parts_share" : "a_parts_share"),
			part_labels[part].key, s->part[part]);
	for (size_t subpart = FIRST_SUBPART; subpart < NR_SUBPARTS; subpart++)
		add_number(group_of(root, "o_parts_share"), subpart_labels[subpart].key,
			   s->subpart[subpart]);
	add_number(root, "busy_weight", s->busy);
	add_number(root, "idle_weight", s->profile->idle);
	add_text(root, "message", advice->message);

	leads = add_list(root, "leads");
	for_each(lead, advice->leads, advice->nr_leads) {
		struct json_object *row = add_row(leads);

		add_text(row, "part", lead->name);
		add_number(row, "busy_share", lead->share);
		add_text(row, "remedy", lead->remedy);
	}
	json_add_warnings(root, &advice->warnings);
	document_print_and_free(out, root, false);
}
