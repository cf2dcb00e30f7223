// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output/destination.h"
#include "util/escape.h"
#include "store/recording.h"

bool locale_is_utf8(void)
{
	return !strcmp(nl_langinfo(CODESET), "UTF-8");
}

void tell_user(const char *lead, const char *text)
{
	char *safe = escape(text, locale_is_utf8());

	fprintf(stderr, "%s%s\n", lead, safe);
	free(safe);
}

static bool wants_color(enum color color, FILE *file)
{
	const char *term = getenv("TERM"), *no_color = getenv("NO_COLOR");

	if (color != COLOR_AUTO)
		return color == COLOR_ALWAYS;
	return isatty(fileno(file)) && term && strcmp(term, "dumb") != 0 &&
	       !(no_color && *no_color);
}

static enum status cannot_write(const struct output *output, struct error *error)
{
	return fail(
		error, STATUS_FAILED,
		"cannot write to %.300s: %s; check the path, its permissions and the free space",
		output->path ?: "standard output", strerror(errno));
}

enum status output_open_file(struct output *output, const char *path, struct error *error)
{
	int fd;

	*output = (struct output){ .path = path };
	if (is_recording(path))
		return fail(
			error, STATUS_FAILED,
			"%.300s is a recording, and writing to it would destroy it; choose another file",
			path);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	output->created = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	if (fd < 0)
		return cannot_write(output, error);
	output->file = must(fdopen(fd, "w"));
	return STATUS_OK;
}

enum status output_open(struct output *output, const char *path, enum color color,
			struct error *error)
{
	*output = (struct output){ .file = stdout };
	if (path && output_open_file(output, path, error))
		return STATUS_FAILED;
	output->style.utf8 = locale_is_utf8();
	output->style.color = wants_color(color, output->file);
	return STATUS_OK;
}

FILE *output_begin(struct output *output)
{
	output->begun = true;
	return output->file;
}

/* New output overwrites the file's old contents. This truncates whatever remains of them. */
static bool truncate_rest(const struct output *output)
{
	int fd = fileno(output->file);
	struct stat status;

	return !output->path || !output->begun || fstat(fd, &status) || !S_ISREG(status.st_mode) ||
	       !ftruncate(fd, ftello(output->file));
}

enum status output_flush(struct output *output, struct error *error)
{
	if (fflush(output->file) || ferror(output->file) || !truncate_rest(output))
		return cannot_write(output, error);
	return STATUS_OK;
}

enum status output_close(struct output *output, enum status status, struct error *error)
{
	if (!status)
		status = output_flush(output, error);
	if (output->created && !output->begun)
		unlink(output->path);
	if (fclose(output->file) && !status)
		status = cannot_write(output, error);
	return status;
}
