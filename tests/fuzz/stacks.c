// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes folded stacks. A file that is refused is named in the message; one that is read adds up. */
#include "advice/stacks/stack_advice.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct stack_advice advice;
	struct folded_profile profile;
	struct stack_shares shares;
	struct error error = {};
	double sum = 0;

	if (folded_parse(data, size, "fuzzed.folded", &profile, &error)) {
		assert(strstr(error.message, "fuzzed.folded"));
		return 0;
	}
	stack_shares_make(&shares, &profile);
	stack_advice_make(&advice, &shares);
	assert(shares.o_share >= 0 && shares.o_share <= 1 && *advice.message);
	for (size_t part = 0; part < FIRST_PART_OF_A; part++)
		sum += shares.part[part];
	for (size_t subpart = FIRST_SUBPART; subpart < NR_SUBPARTS; subpart++)
		sum += shares.subpart[subpart];
	assert(shares.o_share == 0 || fabs(sum - 1) < 1e-6);
	return 0;
}
