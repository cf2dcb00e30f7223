/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_PRESENT_PRESENT_H
#define LAWS_PRESENT_PRESENT_H

#include <stdio.h>

#include "model/study.h"
#include "model/table.h"

struct style {
	bool utf8; /* if not, Greek letters are spelled out */
	bool color;
};

/* Here and below, @table may be NULL. */
void text_report(FILE *out, const struct report *report, const struct table *table,
		 struct style style);
void text_study(FILE *out, const struct study *study, struct style style);
void text_stat_header(FILE *out, struct style style);
void text_stat_line(FILE *out, const struct report *report);

/* The first @most rows, if there is a table. */
void text_table(FILE *out, const struct table *table, size_t most, struct style style);

/* What laws top shows, for a pipe. */
void text_batch(FILE *out, const struct report *report, const struct table *table,
		struct style style);

/* With @stream, the object takes one line. */
void json_report(FILE *out, const struct report *report, const struct table *table, bool stream);
void json_study(FILE *out, const struct study *study);

#endif /* LAWS_PRESENT_PRESENT_H */
