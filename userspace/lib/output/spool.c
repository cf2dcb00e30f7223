// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "output/spool.h"
#include "store/files/paths.h"

static enum status cannot_use(struct error *error)
{
	return fail(
		error, STATUS_FAILED,
		"cannot use a temporary file in %.300s: %m; set TMPDIR to a folder that has room",
		temporary_folder());
}

enum status spool_open(struct spool *spool, struct error *error)
{
	char path[PATH_MAX] = "";
	int fd;

	APPEND(path, "%s/laws-XXXXXX", temporary_folder());
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return cannot_use(error);
	unlink(path);
	spool->file = must(fdopen(fd, "w+"));
	return STATUS_OK;
}

enum status spool_end_piece(struct spool *spool, struct error *error)
{
	if (fflush(spool->file) || ferror(spool->file))
		return cannot_use(error);
	*PUSH(spool->ends, spool->count) = ftello(spool->file);
	return STATUS_OK;
}

void spool_copy(const struct spool *spool, size_t number, FILE *out)
{
	off_t start = number ? spool->ends[number - 1] : 0;
	size_t left = (size_t)(spool->ends[number] - start), got;
	char buffer[BUFSIZ];

	fseeko(spool->file, start, SEEK_SET);
	for (; (got = fread(buffer, 1, MIN(left, sizeof(buffer)), spool->file)); left -= got)
		fwrite(buffer, 1, got, out);
}

enum status spool_close(struct spool *spool, enum status status, struct error *error)
{
	if (spool->file && !status && ferror(spool->file))
		status = cannot_use(error);
	if (spool->file)
		fclose(spool->file);
	free(spool->ends);
	return status;
}
