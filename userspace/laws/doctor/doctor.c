// SPDX-License-Identifier: GPL-2.0-only
/* laws doctor: gathers facts about the host, checks them, and prints the result. */
#include <math.h>

#include "collect/host.h"
#include "laws/commands.h"
#include "laws/doctor/diagnosis.h"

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

enum status run_doctor(const struct options *options, struct output *output, struct error *error)
{
	struct diagnosis diagnosis;
	struct host_facts facts;
	enum status status;

	if (options->source.link && !device_exists("", options->source.link))
		return fail(
			error, STATUS_USAGE,
			"--link: there is no network device named '%.80s'; 'ip link' lists the devices",
			options->source.link);
	host_facts_read(&facts, options->source.link);
	for (size_t i = 0; i < facts.snapshot.nr_links && !isnan(options->what_if.link_speed); i++)
		facts.snapshot.links[i].speed = options->what_if.link_speed;
	diagnose(&diagnosis, &facts);
	if (options->json)
		diagnosis_print_json(output_begin(output), &diagnosis);
	else
		diagnosis_print_text(output_begin(output), &diagnosis, output->style);
	status = output_flush(output, error) ?: exit_status(&diagnosis, error);
	snapshot_free(&facts.snapshot);
	return status;
}
