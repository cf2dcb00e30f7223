// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes two readings of a recording, through every output. Decoded data must survive re-encoding. */
#include "fuzz.h"
#include "advice/evaluation.h"
#include "snapshot/snapshot_sum.h"
#include "output/output.h"
#include "store/codec.h"

static bool apply(const uint8_t *bytes, size_t size, struct snapshot *to)
{
	return codec_apply(bytes, size, host_sections, to) &&
	       codec_apply(bytes, size, row_sections, to);
}

static char *encode(const struct snapshot *from, const struct snapshot *to, size_t *size)
{
	char *bytes = NULL;
	FILE *out = must(open_memstream(&bytes, size));

	codec_encode(out, host_sections, from, to);
	codec_encode(out, row_sections, from, to);
	fclose(out);
	return bytes;
}

static void check_round_trip(const struct snapshot *start, const struct snapshot *end)
{
	size_t size, wanted_size, got_size;
	char *step = encode(start, end, &size), *wanted, *got;
	struct snapshot again, nothing = {};

	snapshot_copy(&again, start);
	assert(apply((uint8_t *)step, size, &again));
	wanted = encode(&nothing, end, &wanted_size);
	got = encode(&nothing, &again, &got_size);
	assert(wanted_size == got_size && !memcmp(wanted, got, got_size));
	snapshot_free(&again);
	free(step);
	free(wanted);
	free(got);
}

static void present(const struct snapshot *start, const struct snapshot *end, enum view view)
{
	static const struct what_if what_if = { NAN, NAN, NAN, NAN, NAN };
	static const struct cpu_list cpus;
	static struct evaluation a;
	struct query query = { &cpus, &what_if, .view = view };
	FILE *out = must(fopen("/dev/null", "w"));

	evaluation_make(&a, start, end, &query, NULL);
	text_report(out, a.report, &a.table, (struct style){});
	json_report(out, a.report, &a.table, false);
	csv_report(out, a.report, &a.table, true);
	html_report(out, a.report, &a.table);
	evaluation_free(&a);
	fclose(out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *split = memmem(data, size, "NEXT", 4);
	struct snapshot start = {}, end = {};
	struct snapshot_sum sum = {};

	if (split && apply(data, split - data, &start)) {
		snapshot_copy(&end, &start);
		if (apply(split + 4, data + size - split - 4, &end)) {
			check_round_trip(&start, &end);
			present(&start, &end, size % 4);
			snapshot_sum_add(&sum, &start, &end);
			snapshot_sum_finish(&sum);
			present(&sum.start, &sum.end, size % 4);
		}
	}
	snapshot_free(&start);
	snapshot_free(&end);
	snapshot_sum_free(&sum);
	return 0;
}
