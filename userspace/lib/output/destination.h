/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_DESTINATION_H
#define LAWS_OUTPUT_DESTINATION_H

/* Where output goes: standard output or a file. A file keeps its contents until output begins. */
#include <stdio.h>

#include "output/style.h"
#include "util/base.h"

enum color {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER,
};

struct output {
	FILE *file;
	const char *path; /* NULL for standard output */
	bool created, begun;
	struct style style;
};

/* A NULL @path means standard output. */
enum status output_open(struct output *output, const char *path, enum color color,
			struct error *error);
enum status output_open_file(struct output *output, const char *path, struct error *error);

/* Returns the stream to write to. */
FILE *output_begin(struct output *output);
enum status output_flush(struct output *output, struct error *error);

/* If @status is a failure, that is what this returns. */
enum status output_close(struct output *output, enum status status, struct error *error);

bool locale_is_utf8(void);

/* Prints one line to standard error, with @text escaped. */
void tell_user(const char *lead, const char *text);

#endif /* LAWS_OUTPUT_DESTINATION_H */
