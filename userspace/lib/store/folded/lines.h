/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_FOLDED_LINES_H
#define LAWS_STORE_FOLDED_LINES_H

/* Splits a profile's text into stacks and weights, and refuses text of any other kind. */
#include "store/folded/folded.h"

#define HOW_TO_FOLD "'perf script | stackcollapse-perf.pl'"
#define HOW_TO_RECORD "'perf record -a -g -- sleep 30'"

struct folded_line {
	const char *stack; /* it is not terminated, and may be empty */
	size_t length;
	double weight;
};

struct folded_lines {
	const char *text;
	bool weight_first; /* as 'perf report -g folded' writes them */
	bool is_report;	   /* it has the header of 'perf report' */
	size_t nr_skipped, first_skipped;
};

/* Checks all of the text. @error gets only the reason, without the file's name. */
enum status folded_lines_open(struct folded_lines *lines, const char *text, struct error *error);

/* Start with *@at at the text. Returns false at the end. */
bool folded_lines_next(const struct folded_lines *lines, const char **at, struct folded_line *line);

#endif /* LAWS_STORE_FOLDED_LINES_H */
