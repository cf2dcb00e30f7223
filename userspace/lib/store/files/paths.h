/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_FILES_PATHS_H
#define LAWS_STORE_FILES_PATHS_H

/* Which file a path really names. */
#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

struct path {
	char text[PATH_MAX];
};

struct path path_folder(const char *path);

/*
 * Follows symbolic links, even to a file that does not exist yet. It stops at a link in procfs,
 * such as the one that /dev/stdout points to, because that stands for an open file and not a name.
 */
struct path path_follow(const char *path);

/* Whether both paths are, or would become, one regular file. Either may be NULL. */
bool is_same_file(const char *one, const char *other);

/* Whether @path names the file that is open as @fd. */
bool path_names_fd(const char *path, int fd);

const char *temporary_folder(void);

#endif /* LAWS_STORE_FILES_PATHS_H */
