/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_TIMINGS_H
#define LAWS_STORE_TIMINGS_H

/* The raw timings of the LoP experiment, from which it can be fitted again. */
#include <stdio.h>

#include "model/survey.h"

void timings_write(FILE *out, const struct survey *survey);

/* Fills in and fits an empty @survey, which needs survey_free() even after a failure. */
enum status timings_read(const char *path, struct survey *survey, struct error *error);

#endif /* LAWS_STORE_TIMINGS_H */
