// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <unistd.h>

#include "laws-exporter/prometheus.h"
#include "laws-exporter/textfile.h"
#include "store/recording.h"
#include "store/files/staged_file.h"

#define MODE 0644 /* node_exporter runs as another user */

/*
 * The folder often belongs to node_exporter's user, who must not be able to point a privileged
 * exporter at another file. So only our own link, or root's, is followed.
 */
static struct path target_of(const struct textfile *file)
{
	struct path given = {};
	struct stat link;

	APPEND(given.text, "%s", file->path);
	if (lstat(file->path, &link) || !S_ISLNK(link.st_mode) ||
	    (link.st_uid && link.st_uid != geteuid()))
		return given;
	return path_follow(file->path);
}

static bool replace(const struct path *target, const char *text)
{
	struct staged_file staged = { *target };
	int fd = staged_open(&staged, path_folder(target->text).text, MODE);
	bool written = fd >= 0 && dprintf(fd, "%s", text) >= 0;

	written = fd >= 0 && !close(fd) && written && staged_publish(&staged, true);
	staged_discard(&staged);
	return written;
}

/* On a full disk, removing the old file makes room for the short one. */
static bool mark_stale(const struct path *target, int64_t written_ns)
{
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));
	bool marked;

	prometheus_status(out, false, written_ns);
	if (fclose(out))
		must(NULL);
	marked = replace(target, text) || (!unlink(target->text) && replace(target, text));
	free(text);
	return marked;
}

enum status textfile_write(struct textfile *file, const char *text, struct error *error)
{
	struct path target = target_of(file);
	struct stat status;

	if (check_not_recording(target.text, file->path, error))
		return STATUS_FAILED;
	if (!stat(target.text, &status) && !S_ISREG(status.st_mode))
		return fail(error, STATUS_FAILED,
			    "%.300s is not a regular file; give --textfile another name",
			    file->path);
	if (replace(&target, text)) {
		*file = (struct textfile){ file->path, unix_ns() };
		return STATUS_OK;
	}
	fail(error, STATUS_FAILED,
	     "cannot write to %.300s: %m; point --textfile at a writable directory that has free space",
	     file->path);
	if (file->written_ns && !file->marked_stale)
		file->marked_stale = mark_stale(&target, file->written_ns);
	return STATUS_FAILED;
}

void textfile_remove(const struct textfile *file)
{
	struct path target = target_of(file);
	struct error ignored;
	struct stat status;

	if (!stat(target.text, &status) && S_ISREG(status.st_mode) &&
	    !check_not_recording(target.text, file->path, &ignored))
		unlink(target.text);
}
