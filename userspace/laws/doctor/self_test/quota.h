/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DOCTOR_SELF_TEST_QUOTA_H
#define LAWS_DOCTOR_SELF_TEST_QUOTA_H

/* A CPU quota stops all of a cgroup's tasks, which they cannot tell from a pause of the host. */
#include "util/base.h"

/*
 * Returns a count that rises whenever a quota has stopped this process's cgroup, or one above it.
 * It leaves out cgroups that this process cannot see. @root is "" except in tests.
 */
uint64_t quota_throttle_count(const char *root);

#endif /* LAWS_DOCTOR_SELF_TEST_QUOTA_H */
