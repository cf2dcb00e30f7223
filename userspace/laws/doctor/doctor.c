// SPDX-License-Identifier: GPL-2.0-only
/* laws doctor: gathers facts about the host, checks them, and prints the result. */
#include <math.h>

#include "collect/host.h"
#include "laws/commands.h"
#include "laws/doctor/diagnosis.h"
#include "laws/doctor/self_test/self_test.h"
#include "util/json.h"

/* laws doctor exits with the status that a measurement would. */
static enum status exit_status(const struct diagnosis *diagnosis, struct error *error)
{
	const struct host_facts *facts = diagnosis->facts;
	char codes[200] = "";

	for_each(check, diagnosis->checks, NR_CHECKS)
		if (check->status == CHECK_PROBLEM)
			append_item(codes, sizeof(codes), check->code);
	if (facts->watch_status && *codes)
		return fail(
			error, facts->watch_status,
			"cannot measure this host (%s); apply the suggested fixes and run 'laws doctor' again",
			codes);
	*error = facts->watch_error;
	return facts->watch_status;
}

/* @test is NULL without --self-test. */
static void print_result(struct output *output, bool json, const struct diagnosis *diagnosis,
			 const struct self_test *test)
{
	FILE *out = output_begin(output);

	if (json) {
		struct json_object *root = diagnosis_to_json(diagnosis);

		if (test)
			self_test_add_json(root, test);
		document_print_and_free(out, root, false);
		return;
	}
	diagnosis_print_text(out, diagnosis, output->style);
	if (test)
		self_test_print_text(out, test, output->style);
}

enum status run_doctor(const struct options *options, struct output *output, struct error *error)
{
	struct diagnosis diagnosis;
	struct host_facts facts;
	struct self_test test = {};
	enum status status = STATUS_OK;

	if (options->source.link && !device_exists("", options->source.link))
		return fail(
			error, STATUS_USAGE,
			"--link: there is no network device named '%.80s'; 'ip link' lists the devices",
			options->source.link);
	if (options->self_test)
		status = test_plan_make(&test.plan, &options->cpus, options->duration_ns, error);
	if (status)
		return status;
	host_facts_read(&facts, options->source.link);
	for (size_t i = 0; i < facts.snapshot.nr_links && !isnan(options->what_if.link_speed); i++)
		facts.snapshot.links[i].speed = options->what_if.link_speed;
	diagnose(&diagnosis, &facts);
	status = exit_status(&diagnosis, error);
	if (!status && options->self_test)
		status = self_test_run(&test, error) ?: self_test_status(&test, error);
	print_result(output, options->json, &diagnosis, options->self_test ? &test : NULL);
	status = output_flush(output, error) ?: status;
	self_test_free(&test);
	snapshot_free(&facts.snapshot);
	return status;
}
