// SPDX-License-Identifier: GPL-2.0-only
/* This does not use SQLite, so that every program can avoid overwriting a recording. */
#include <string.h>
#include <sys/stat.h>

#include "collect/sysfs.h"
#include "store/files/paths.h"
#include "store/recording.h"

#define APPLICATION_ID_OFFSET 68

static bool is_recording(const char *path)
{
	char header[APPLICATION_ID_OFFSET + sizeof("LAWS")] = "";
	struct stat status;

	/* Reading a pipe or a device could block, or consume its data. */
	if (!stat(path, &status) && S_ISREG(status.st_mode))
		read_text(header, sizeof(header), "%s", path);
	return !strcmp(header, "SQLite format 3") &&
	       !strcmp(header + APPLICATION_ID_OFFSET, "LAWS");
}

static bool is_journal(const char *path)
{
	const char *suffix = strrchr(path, '-');
	struct path recording = {};

	if (!suffix || (strcmp(suffix, "-journal") != 0 && strcmp(suffix, "-wal") != 0))
		return false;
	APPEND(recording.text, "%.*s", (int)(suffix - path), path);
	return is_recording(recording.text);
}

enum status check_not_recording(const char *path, const char *name, struct error *error)
{
	if (!is_recording(path) && !is_journal(path))
		return STATUS_OK;
	return fail(error, STATUS_FAILED,
		    "%.300s is %s, and writing to it would destroy it; choose another file", name,
		    is_journal(path) ? "the name of a recording's journal" : "a recording");
}
