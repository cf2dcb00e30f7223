/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SYSFS_H
#define LAWS_COLLECT_SYSFS_H

#include "base.h"

bool path_exists(const char *fmt, ...) PRINTF_LIKE(1, 2);

/* Reads the number that a file starts with. False if it is unreadable, negative or no number. */
bool read_number(uint64_t *value, const char *fmt, ...) PRINTF_LIKE(2, 3);

#endif /* LAWS_COLLECT_SYSFS_H */
