// SPDX-License-Identifier: GPL-2.0-only
/* Writes the metrics to a file for node_exporter's textfile collector. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "laws-exporter/prometheus.h"

static enum status cannot_write(const char *path, struct error *error)
{
	return fail(
		error, STATUS_FAILED,
		"cannot write to %.300s: %m; point --textfile at a writable directory that has free space",
		path);
}

enum status textfile_write(const char *path, const char *text, struct error *error)
{
	char temporary[PATH_MAX + 16];
	bool written;
	int fd;

	snprintf(temporary, sizeof(temporary), "%s.XXXXXX", path);
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return cannot_write(path, error);
	/* node_exporter runs as another user. */
	fchmod(fd, 0644);
	written = dprintf(fd, "%s", text) >= 0;
	if (!close(fd) && written && !rename(temporary, path))
		return STATUS_OK;
	cannot_write(path, error);
	unlink(temporary);
	return STATUS_FAILED;
}
