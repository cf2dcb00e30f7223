// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "laws/commands.h"
#include "laws/doctor/read_checkup.h"
#include "collect/host.h"
#include "laws/doctor/print.h"

/* The status is the one that a measurement would end with. */
static enum status conclude(const struct diagnosis *diagnosis, struct error *error)
{
	const struct checkup *facts = diagnosis->facts;
	char codes[200] = "";

	if (!facts->watch)
		return STATUS_OK;
	for (enum subject i = 0; i < NR_SUBJECTS; i++)
		if (diagnosis->checks[i].health == HEALTH_PROBLEM)
			append(codes, sizeof(codes), "%s%s", *codes ? ", " : "",
			       diagnosis->checks[i].code);
	if (!*codes)
		return fail(error, facts->watch, "%s", facts->refusal.message);
	return fail(error, facts->watch, "cannot measure here (%s); apply the cures, and ask again",
		    codes);
}

enum status run_doctor(const struct options *options, struct output *output, struct error *error)
{
	struct diagnosis diagnosis;
	struct checkup facts;
	enum status status;

	if (options->link && !device_exists("", options->link))
		return fail(error, STATUS_USAGE,
			    "--link names '%.80s', which is no device here; 'ip link' lists them",
			    options->link);
	read_checkup(&facts, options->link);
	for (size_t i = 0; i < facts.snapshot.nr_links && !isnan(options->what_if.link_speed); i++)
		facts.snapshot.links[i].speed = options->what_if.link_speed;
	diagnose(&diagnosis, &facts);
	if (options->json)
		json_diagnosis(output_begin(output), &diagnosis);
	else
		text_diagnosis(output_begin(output), &diagnosis, output->style);
	status = output_flush(output, error) ?: conclude(&diagnosis, error);
	snapshot_free(&facts.snapshot);
	return status;
}
