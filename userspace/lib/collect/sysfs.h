/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SYSFS_H
#define LAWS_COLLECT_SYSFS_H

/* Reads small files and directories in sysfs and procfs. Every path is a printf format. */
#include <dirent.h>
#include <stdio.h>

#include "util/base.h"

bool path_exists(const char *fmt, ...) PRINTF_LIKE(1, 2);

/* Reads the first line, without its newline. Returns false if it is unreadable or empty. */
bool read_line(char *line, size_t size, const char *fmt, ...) PRINTF_LIKE(3, 4);

/* Opens a file for reading, or returns NULL. */
FILE *open_text(const char *fmt, ...) PRINTF_LIKE(1, 2);

/* Reads a file with a single read(), and adds a NUL. Returns the length, or 0 on an error. */
size_t read_text(char *text, size_t size, const char *fmt, ...) PRINTF_LIKE(3, 4);

/* Returns the entries in natural order (eth2 before eth10), followed by NULL. */
struct dirent **dir_list(const char *fmt, ...) PRINTF_LIKE(1, 2);
void dir_list_free(struct dirent **names);

/* Reads the unsigned decimal number at the start of a file. Returns false if there is none. */
bool read_number(uint64_t *value, const char *fmt, ...) PRINTF_LIKE(2, 3);

/* Reads the last component of a symbolic link's target. */
bool read_target(char *name, size_t size, const char *dir, const char *link);

#endif /* LAWS_COLLECT_SYSFS_H */
