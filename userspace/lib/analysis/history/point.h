/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_HISTORY_POINT_H
#define LAWS_ANALYSIS_HISTORY_POINT_H

/* Summarizes an interval's measurements for a history. */
#include "analysis/measurements.h"

/* @number identifies the snapshot that ended the interval. The benefit is left unknown. */
struct point point_make(const struct measurements *m, const struct scope *scope, uint32_t number);

/* The application time of the scope's processes that do no network work. NAN without rows. */
double quiet_cpus(const struct measurements *m, const struct scope *scope);

/* The load of the busiest single-threaded service. It is 0 without rows, or on a busy host. */
double thread_load(const struct measurements *m, const struct scope *scope);

#endif /* LAWS_ANALYSIS_HISTORY_POINT_H */
