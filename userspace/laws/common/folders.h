/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COMMON_FOLDERS_H
#define LAWS_COMMON_FOLDERS_H

#include <stddef.h>

/*
 * Names the folder of each file, by as many of the last parts of its path as tell it from the other
 * folders: "web", or "web/monday" beside "db/monday". The caller frees the names and the list.
 */
char **folder_names(char *const *paths, size_t count);

#endif /* LAWS_COMMON_FOLDERS_H */
