/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_CLI_OPTIONS_H
#define LAWS_CLI_OPTIONS_H

#include <stdio.h>

#include "model/study.h"
#include "model/table.h"

enum command {
	COMMAND_REPORT,
	COMMAND_STAT,
	COMMAND_TOP,
	COMMAND_MODEL,
	COMMAND_HELP,
	COMMAND_VERSION,
};

enum color {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER,
};

struct options {
	enum command command;
	int64_t duration_ns; /* of the report, or of each interval of stat or top */
	uint64_t count;	     /* intervals; 0 for no end */
	char **program;	     /* what follows "--", or NULL */

	const char *link; /* or NULL */
	struct cpu_list cpus;
	struct scope scope; /* its processes, as they were typed */
	const char *cgroup; /* as it was typed, or NULL */
	enum view view;
	struct what_if what_if;
	const char *profile; /* or NULL */
	struct rdma_profile rdma_profile;

	double gamma, sigma, min_benefit;
	enum sweep sweep;

	bool json;
	const char *output; /* or NULL */
	enum color color;
};

enum status options_parse(struct options *options, int argc, char **argv, struct error *error);
void options_print_help(FILE *out);

#endif /* LAWS_CLI_OPTIONS_H */
