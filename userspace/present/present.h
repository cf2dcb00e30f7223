/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_PRESENT_PRESENT_H
#define LAWS_PRESENT_PRESENT_H

#include <stdio.h>

#include "model/report.h"
#include "model/study.h"

struct style {
	bool utf8; /* if not, Greek letters are spelled out */
	bool color;
};

void text_report(FILE *out, const struct report *report, struct style style);
void text_study(FILE *out, const struct study *study, struct style style);
void text_stat_header(FILE *out, struct style style);
void text_stat_line(FILE *out, const struct report *report);

/* With @stream, the object takes one line. */
void json_report(FILE *out, const struct report *report, bool stream);
void json_study(FILE *out, const struct study *study);

#endif /* LAWS_PRESENT_PRESENT_H */
