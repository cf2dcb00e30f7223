// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "laws-exporter/textfile.h"

static enum status cannot_write(const char *path, struct error *error)
{
	return fail(
		error, STATUS_FAILED,
		"cannot write to %.300s: %m; give --textfile a file in a directory that has room, and that this user may write to",
		path);
}

enum status textfile_write(const char *path, const char *text, size_t size, struct error *error)
{
	enum status status = STATUS_OK;
	char draft[PATH_MAX + 16];
	FILE *file;
	bool whole;
	int fd;

	snprintf(draft, sizeof(draft), "%s.XXXXXX", path);
	fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0)
		return cannot_write(path, error);
	/* node_exporter runs as another user. */
	fchmod(fd, 0644);
	file = must(fdopen(fd, "w"));
	whole = fwrite(text, 1, size, file) == size;
	if (fclose(file) || !whole || rename(draft, path)) {
		status = cannot_write(path, error);
		unlink(draft);
	}
	return status;
}
