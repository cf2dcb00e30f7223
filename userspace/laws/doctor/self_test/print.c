// SPDX-License-Identifier: GPL-2.0-only
/* Writes a self-test's result as text and as JSON. */
#include "laws/doctor/self_test/self_test.h"
#include "output/text/text.h"
#include "util/json.h"

static const char *const outcome_names[] = {
	[TEST_SKIPPED] = "skipped",
	[TEST_PASSED] = "passed",
	[TEST_INCONCLUSIVE] = "inconclusive",
	[TEST_FAILED] = "failed",
};

static const char *const cost_names[NR_LOAD_SIZES] = { "cost_one", "cost_many" };

struct named_check {
	const char *name;
	const struct test_check *check;
};

/* Checks that have the same advice share one paragraph. */
static void print_cures(FILE *out, const struct named_check *checks, size_t count,
			enum test_outcome outcome, struct style style)
{
	for_each(first, checks, count) {
		char names[80] = "";

		if (first->check->outcome != outcome ||
		    FIND(c, checks, count, !strcmp(c->check->cure, first->check->cure)) != first)
			continue;
		for_each(c, checks, count)
			if (!strcmp(c->check->cure, first->check->cure))
				append_item(names, sizeof(names), c->name);
		fputc('\n', out);
		print_verdict(out, format_text("About %s (%s):", names, first->check->code).text,
			      style);
		print_paragraph(out, "  ", first->check->cure, style);
	}
}

void self_test_print_text(FILE *out, const struct self_test *test, struct style style)
{
	static const char *const verdicts[] = {
		[TEST_PASSED] = "The self-test passed.",
		[TEST_INCONCLUSIVE] =
			"The self-test found no fault, but could not complete every check.",
		[TEST_FAILED] = "The self-test failed.",
	};
	const struct judgement *j = &test->judgement;
	const struct named_check checks[] = {
		{ "bytes", &j->bytes.check },
		{ "time", &j->time.check },
		{ cost_names[ONE_CPU], &j->costs[ONE_CPU].check },
		{ cost_names[MANY_CPUS], &j->costs[MANY_CPUS].check },
		{ "pause", &j->pause.check },
	};

	if (!test->ran) {
		fputs("\nThe self-test could not run.\n", out);
		return;
	}
	fprintf(out, "\nSelf-test: %zu round%s in %s. Ranges have %s confidence.\n\n",
		test->nr_rounds, test->nr_rounds == 1 ? "" : "s",
		format_duration(test->seconds).text, format_percent(MEDIAN_CONFIDENCE).text);
	for_each(c, checks, ARRAY_SIZE(checks))
		print_paragraph(
			out,
			format_text("  %-12s%-14s", c->name, outcome_names[c->check->outcome]).text,
			c->check->message, style);
	print_cures(out, checks, ARRAY_SIZE(checks), TEST_FAILED, style);
	print_cures(out, checks, ARRAY_SIZE(checks), TEST_INCONCLUSIVE, style);
	fputc('\n', out);
	print_verdict(out, verdicts[j->outcome], style);
}

static struct json_object *add_check(struct json_object *parent, const char *name,
				     const struct test_check *check)
{
	struct json_object *to = group_of(parent, name);

	add_text(to, "status", outcome_names[check->outcome]);
	add_text(to, "code", check->code);
	add_text(to, "message", check->message);
	add_text(to, "cure", check->code ? check->cure : NULL);
	add_count(to, "rounds", check->rounds, true);
	return to;
}

static void add_median(struct json_object *to, const char *key, struct median median)
{
	add_with_range(to, key, median.value, median.low, median.high);
}

static void add_checks(struct json_object *parent, const struct judgement *j)
{
	struct json_object *to = add_check(parent, "bytes", &j->bytes.check);

	add_count(to, "moved_bytes", j->bytes.moved, j->bytes.check.rounds);
	add_count(to, "counted_bytes", j->bytes.counted, j->bytes.check.rounds);

	to = add_check(parent, "time", &j->time.check);
	add_number(to, "error", j->time.error);
	add_number(to, "busy_error", j->time.busy_error);

	for (enum load_size size = 0; size < NR_LOAD_SIZES; size++) {
		const struct cost_check *cost = &j->costs[size];

		to = add_check(parent, cost_names[size], &cost->check);
		add_number(to, "cpus", cost->cpus);
		add_number(to, "round_trip_ns", cost->unwatched_ns);
		add_number(to, "stated_ns", cost->stated_ns);
		add_median(to, "measured_ns", cost->measured_ns);
		add_median(to, "ratio", cost->ratio);
	}

	to = add_check(parent, "pause", &j->pause.check);
	add_number(to, "longest_ns", j->pause.longest_ns);
	add_number(to, "usual_longest_ns", j->pause.usual_longest_ns);
	add_median(to, "added_ns", j->pause.added_ns);
	add_number(to, "attach_ns", j->pause.attach_ns);
}

void self_test_add_json(struct json_object *root, const struct self_test *test)
{
	struct json_object *to, *cpus;

	if (!test->ran) {
		json_object_object_add(root, "self_test", NULL);
		return;
	}
	to = group_of(root, "self_test");
	add_text(to, "status", outcome_names[test->judgement.outcome]);
	add_number(to, "duration_s", test->seconds);
	add_count(to, "rounds", test->nr_rounds, true);
	cpus = add_list(to, "cpus");
	for_each(nr, test->plan.cpus, test->plan.nr_cpus)
		json_object_array_add(cpus, must(json_object_new_uint64(*nr)));
	add_checks(to, &test->judgement);
}
