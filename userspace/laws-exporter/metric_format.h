/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_EXPORTER_METRIC_FORMAT_H
#define LAWS_EXPORTER_METRIC_FORMAT_H

/* The lines of Prometheus's text format, version 0.0.4. */
#include <stdbool.h>
#include <stdio.h>

/* A metric's HELP and TYPE lines are printed with its first sample. An unknown value has none. */
struct family {
	FILE *out;
	const char *name, *help;
	bool begun;
};

/* Label names and values, alternating. */
#define LABELS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* A family's samples must follow each other. @labels may be NULL. */
void print_sample(struct family *family, const char *const *labels, double value);

/* Prints a metric that has no labels. */
void print_single(FILE *out, const char *name, const char *help, double value);

#endif /* LAWS_EXPORTER_METRIC_FORMAT_H */
