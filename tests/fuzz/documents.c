// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes the JSON files that users may edit, profiles and timings, from parsing to every output. */
#include <unistd.h>

#include "../unit/readings.h"
#include "fuzz.h"
#include "advice/evaluation.h"
#include "output/output.h"
#include "laws-rdma/output/result_output.h"
#include "store/profile.h"

static void use_timings(const char *path, FILE *out)
{
	struct bench_result result = {};
	struct error error = {};

	if (timings_read(path, &result, &error)) {
		assert(*error.message);
	} else {
		result_add_warnings(&result);
		text_result(out, &result, (struct style){});
		json_result(out, &result);
		html_result(out, &result);
	}
	result_free(&result);
}

static void report_with(const struct what_if *what_if, FILE *out)
{
	static const struct cpu_list cpus;
	static struct evaluation a;
	struct snapshot start = first_reading(), end = first_reading();

	serve(&end, "/web", 300 * MS, 500 * MS);
	end.cpus->counts.counter[LAWS_C_TCP_TX_CALLS] = end.cpus->counts.tx_sizes[10] = 50000;
	pass(&end, 1000 * MS);
	evaluation_make(&a, &start, &end, &(struct query){ &cpus, what_if }, NULL);
	text_report(out, a.report, &a.table, (struct style){});
	json_report(out, a.report, &a.table, false);
	html_report(out, a.report, &a.table);
	evaluation_free(&a);
	snapshot_free(&start);
	snapshot_free(&end);
}

static void use_profile(const char *path, FILE *out)
{
	struct what_if what_if = { NAN, NAN, NAN, NAN, NAN };
	struct profiles profiles = {};
	struct error error = {};

	if (profile_read(path, &profiles, &error)) {
		assert(*error.message);
		return;
	}
	what_if.change_profile = profiles.has_change ? &profiles.change : NULL;
	what_if.rdma_profile = profiles.has_rdma ? &profiles.rdma : NULL;
	report_with(&what_if, out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *file = must(tmpfile()), *out = must(fopen("/dev/null", "w"));
	char path[40];

	if (write(fileno(file), data, size) != (ssize_t)size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(file));
	if (memmem(data, size, "rdma_timings", strlen("rdma_timings")))
		use_timings(path, out);
	else
		use_profile(path, out);
	fclose(file);
	fclose(out);
	return 0;
}
