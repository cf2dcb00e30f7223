/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OPTIONS_H
#define LAWS_OPTIONS_H

#include <stdio.h>

#include "advice/evaluation.h"
#include "model/sweep.h"
#include "output/destination.h"
#include "store/profile.h"
#include "store/recorder.h"

enum command {
	COMMAND_REPORT,
	COMMAND_STAT,
	COMMAND_TOP,
	COMMAND_RECORD,
	COMMAND_COMPARE,
	COMMAND_MODEL,
	COMMAND_DOCTOR,
	COMMAND_HELP,
	COMMAND_VERSION,
};

struct options {
	enum command command;
	unsigned int help_on; /* a bit for the command whose options --help lists; 0 for all */
	int64_t duration_ns, period_ns; /* 0 unless given */
	uint64_t count;			/* intervals; 0 for no end */
	char **program;			/* what follows "--", or NULL */

	char **files; /* recordings to read */
	size_t nr_files;
	const char *from, *to; /* as they were typed, or NULL */

	const char *recording; /* to write, or NULL */
	enum if_present if_present;
	int64_t max_bytes;

	double budget; /* a share of the busy CPU time; NAN unless given */

	bool no_module, no_sampler, calibrate;

	const char *link; /* or NULL */
	struct cpu_list cpus;
	struct scope scope; /* its processes, as they were typed */
	const char *cgroup; /* as it was typed, or NULL */
	enum view view;
	struct what_if what_if;
	const char *profile_paths[2]; /* or NULL */
	struct profiles profiles;
	bool same_workload;

	double gamma, sigma, min_benefit;
	enum sweep_axis sweep;

	bool json, csv;
	const char *output, *html, *save; /* or NULL */
	enum color color;
};

enum status options_parse(struct options *options, int argc, char **argv, struct error *error);
void options_print_help(const struct options *options, FILE *out);

/* Its scope has yet to be looked up. */
static inline struct query options_query(const struct options *o)
{
	return (struct query){ &o->cpus, &o->what_if, o->scope,
			       o->view				 ?:
				       o->command == COMMAND_TOP ? VIEW_PROCESS :
								   VIEW_NONE };
}

/* How often stat or top shows an interval. */
int64_t options_period(const struct options *options);

#endif /* LAWS_OPTIONS_H */
