/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SYSFS_H
#define LAWS_COLLECT_SYSFS_H

#include <dirent.h>
#include <stdio.h>

#include "util/base.h"

bool path_exists(const char *fmt, ...) PRINTF_LIKE(1, 2);

/* Reads a file's first line, without its newline. False if it is unreadable or empty. */
bool read_line(char *line, size_t size, const char *fmt, ...) PRINTF_LIKE(3, 4);

/* For fclose(), or NULL. */
FILE *open_text(const char *fmt, ...) PRINTF_LIKE(1, 2);

/* Reads as much of a file as fits, or "". */
size_t read_text(char *text, size_t size, const char *fmt, ...) PRINTF_LIKE(3, 4);

/* Whether a directory has exactly one directory in it. */
bool path_has_one_entry(const char *fmt, ...) PRINTF_LIKE(1, 2);

/* A directory's entries in natural order, ending with NULL. */
struct dirent **list_names(const char *fmt, ...) PRINTF_LIKE(1, 2);
void free_names(struct dirent **names);

/* Reads the number that a file starts with. False if it is unreadable, negative or no number. */
bool read_number(uint64_t *value, const char *fmt, ...) PRINTF_LIKE(2, 3);

#endif /* LAWS_COLLECT_SYSFS_H */
