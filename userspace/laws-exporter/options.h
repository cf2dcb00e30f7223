/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_EXPORTER_OPTIONS_H
#define LAWS_EXPORTER_OPTIONS_H

/* The exporter's command line. */
#include "laws/options.h"

struct endpoint {
	char host[256];
	uint16_t port;
};

struct settings {
	struct options options; /* what to watch, as laws would be told it */
	bool listens;
	struct endpoint endpoint;
	const char *textfile; /* or NULL */
	size_t max_cgroups;
};

enum status settings_parse(struct settings *settings, int argc, char **argv, struct error *error);
void settings_print_help(FILE *out);

#endif /* LAWS_EXPORTER_OPTIONS_H */
