/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_DESTINATION_H
#define LAWS_OUTPUT_DESTINATION_H

/*
 * Where output goes. Standard output, a pipe or a device is written directly. A regular file is
 * replaced whole or not at all: it keeps its old contents until output_flush() or output_close().
 */
#include <stdio.h>

#include "output/style.h"
#include "store/files/staged_file.h"
#include "util/base.h"

enum color {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER,
};

/* An output must not be moved while it is open. */
struct output {
	const char *path; /* NULL for standard output */
	struct style style;

	/* The remaining members are private. */
	FILE *file; /* NULL until output to a regular file begins */
	struct staged_file staged;
	int error_number; /* of the first failure */
};

/* A NULL @path means standard output. These check that the file can be written. */
enum status output_open(struct output *output, const char *path, enum color color,
			struct error *error);
enum status output_open_file(struct output *output, const char *path, struct error *error);

/* Returns the stream to write to. */
FILE *output_begin(struct output *output);

/* Fails if something could not be written so far. */
enum status output_check(struct output *output, struct error *error);

/* The output so far is a whole result, so it replaces the file. Later output is added to it. */
enum status output_flush(struct output *output, struct error *error);

/* If @status is a failure, that is what this returns, and what was never flushed is discarded. */
enum status output_close(struct output *output, enum status status, struct error *error);

/* Removes the temporary files of all outputs. Call this before _exit(). */
void output_discard_all(void);

/*
 * The first step of every program. It keeps files from getting the numbers of closed standard
 * streams, and makes a write past "ulimit -f" fail instead of ending the process.
 */
void protect_outputs(void);

bool locale_is_utf8(void);

/* Prints one line to standard error, with @text escaped. */
void tell_user(const char *lead, const char *text);

#endif /* LAWS_OUTPUT_DESTINATION_H */
