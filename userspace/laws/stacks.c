// SPDX-License-Identifier: GPL-2.0-only
/* laws stacks: gives a first answer from a profile of folded stacks, without measuring anything. */
#include "laws/commands.h"

enum status run_stacks(const struct options *options, struct output *output, struct error *error)
{
	struct folded_profile profile;
	struct stack_shares shares;
	struct stack_advice advice;
	enum status status = folded_read(options->files[0], &profile, error);

	if (status)
		return status;
	stack_shares_make(&shares, &profile);
	stack_advice_make(&advice, &shares);
	if (options->json)
		json_stacks(output_begin(output), &advice);
	else
		text_stacks(output_begin(output), &advice, output->style);
	return STATUS_OK;
}
