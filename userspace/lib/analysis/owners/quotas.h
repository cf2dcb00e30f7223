/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_OWNERS_QUOTAS_H
#define LAWS_ANALYSIS_OWNERS_QUOTAS_H

/* A CPU quota is shared by all the tasks in the cgroup that sets it, and in the cgroups below. */
#include "analysis/interval.h"

/* The time that counts against a quota. It leaves out softirqs and interrupts. */
uint64_t quota_time_ns(const struct snapshot *end, const struct counts *counts);

/* Returns, for each row, the time of all rows that share its quota. The caller frees the array. */
uint64_t *quota_use_of_rows(const struct interval *in);

#endif /* LAWS_ANALYSIS_OWNERS_QUOTAS_H */
