/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_EXPORTER_OPTIONS_H
#define LAWS_EXPORTER_OPTIONS_H

/* The exporter's command line. */
#include <stdio.h>

#include "offloads/what_if.h"
#include "source/config.h"

struct endpoint {
	char host[256];
	uint16_t port;
};

struct settings {
	bool help, version;
	struct source_config source;
	struct what_if what_if;
	int64_t period_ns;
	bool listens;
	struct endpoint endpoint;
	const char *textfile; /* or NULL */
	size_t max_cgroups;
};

enum status settings_parse(struct settings *settings, int argc, char **argv, struct error *error);
void settings_print_help(FILE *out);

#endif /* LAWS_EXPORTER_OPTIONS_H */
