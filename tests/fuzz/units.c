// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes the parsers of option values. Whatever a parser accepts is within its documented limits. */
#include "util/parse_time.h"
#include "snapshot/scope.h"
#include "util/parse.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = must(strndup((const char *)data, size));
	struct scope scope = {};
	struct cpu_list cpus;
	uint64_t count;
	double number;
	int64_t ns;

	if (!parse_rate(text, &number))
		assert(number >= 1e3 && number <= 1e15);
	if (!parse_duration(text, &ns))
		assert(ns >= NS_PER_S / 100 && ns <= NS_PER_S * 366 * 86400);
	if (!parse_ratio(text, &number))
		assert(number == 0 || (number >= 1e-9 && number <= 1e9));
	if (!parse_share(text, &number))
		assert(number >= 0 && number <= 1);
	if (!parse_count(text, &count))
		assert(count >= 1 && count <= 1000000000);
	if (!parse_cpu_list(text, &cpus))
		assert(memchr(cpus.has, true, sizeof(cpus.has)));
	if (!parse_file_size(text, &ns))
		assert(ns >= 100000 && ns <= 100000000000000);
	if (!parse_time(text, 1798156800 * NS_PER_S, 1798200000 * NS_PER_S, size % 2, &ns))
		assert(ns >= 0);
	if (!parse_pids(text, &scope))
		assert(scope.nr_pids >= 1 && scope.nr_pids <= MAX_PIDS && scope.pids[0]);
	free(text);
	return 0;
}
