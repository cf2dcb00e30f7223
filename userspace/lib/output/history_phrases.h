/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_HISTORY_PHRASES_H
#define LAWS_OUTPUT_HISTORY_PHRASES_H

/* What the text and the page say about a recording as a whole. */
#include "advice/report.h"
#include "output/style.h"
#include "util/format.h"

/* The recording's times, and how much of it the figures cover. Empty for a live report. */
struct sentence describe_history(const struct history *history);
struct sentence describe_history_briefly(const struct history *history);

/* The uncertainty of the result. Empty for a live report, and without enough traffic. */
struct sentence describe_margins(const struct report *report, struct style style);

/* None are listed if the setup never changed. */
size_t nr_listed_periods(const struct history *history);
struct sentence describe_period(const struct history *history, size_t index);

#endif /* LAWS_OUTPUT_HISTORY_PHRASES_H */
