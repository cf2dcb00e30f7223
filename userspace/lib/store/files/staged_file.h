/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_FILES_STAGED_FILE_H
#define LAWS_STORE_FILES_STAGED_FILE_H

/*
 * A file that is written under a temporary name and then renamed, so that its real name holds either
 * the old contents or all of the new. The functions set errno if they fail.
 */
#include "store/files/paths.h"

struct staged_file {
	struct path target;
	struct path temporary; /* empty unless that file exists */
};

/*
 * Creates the temporary file in @folder, and returns a descriptor that the caller must close, or -1.
 * The file gets the owner and permissions of the target or, if there is none, @mode.
 */
int staged_open(struct staged_file *file, const char *folder, mode_t mode);

/* Unless @replace is set, this fails with EEXIST if the target exists. */
bool staged_publish(struct staged_file *file, bool replace);

/* Removes the temporary file, if there is one. This keeps errno, and is safe in a signal handler. */
void staged_discard(struct staged_file *file);

/* The mode that the umask gives a new file. */
mode_t default_file_mode(void);

#endif /* LAWS_STORE_FILES_STAGED_FILE_H */
