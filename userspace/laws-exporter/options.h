/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_EXPORTER_OPTIONS_H
#define LAWS_EXPORTER_OPTIONS_H

/* The exporter's command line, after it has been parsed and checked. */
#include "offloads/what_if.h"
#include "source/source.h"
#include "util/cli.h"

struct endpoint {
	char host[256];
	uint16_t port;
};

struct settings {
	const struct cli *cli; /* tells whether --help or --version was given, and prints it */
	struct source_config source;
	struct what_if what_if;
	int64_t period_ns;
	bool listens; /* whether to run the HTTP server, on @endpoint */
	struct endpoint endpoint;
	const char *textfile; /* or NULL */
	size_t max_cgroups;
	bool no_sampler;
};

enum status settings_parse(struct settings *settings, int argc, char **argv, struct error *error);

#endif /* LAWS_EXPORTER_OPTIONS_H */
