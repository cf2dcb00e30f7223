// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "output/destination.h"
#include "util/escape.h"
#include "store/recording.h"

#define MAX_OUTPUTS 8

/* The outputs that may have a temporary file, for the signal handler. */
static struct output *volatile staging[MAX_OUTPUTS];

void output_discard_all(void)
{
	for (size_t i = 0; i < MAX_OUTPUTS; i++)
		if (staging[i])
			staged_discard(&staging[i]->staged);
}

/* SA_RESETHAND has restored the default action, so raising the signal again ends the process. */
static void on_fatal_signal(int number)
{
	output_discard_all();
	raise(number);
}

/* Unlike SIG_IGN, a handler is not inherited by a program that we run. */
static void do_nothing(int number)
{
}

static void catch_signal(int number, void (*handler)(int), int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags }, old;

	if (!sigaction(number, NULL, &old) && old.sa_handler == SIG_DFL)
		sigaction(number, &action, NULL);
}

void protect_outputs(void)
{
	/* Each is opened the wrong way round, so that using it still fails with EBADF. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 &&
		    open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) != fd)
			_exit(STATUS_FAILED);
	catch_signal(SIGXFSZ, do_nothing, SA_RESTART);
	atexit(output_discard_all);
}

static void discard_on_signals(struct output *output)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM };
	size_t slot = 0;

	while (slot + 1 < MAX_OUTPUTS && staging[slot])
		slot++;
	staging[slot] = output;
	for_each(number, numbers, ARRAY_SIZE(numbers))
		catch_signal(*number, on_fatal_signal, (int)SA_RESETHAND);
}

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
	return file && isatty(fileno(file)) && term && strcmp(term, "dumb") != 0 &&
	       !(no_color && *no_color);
}

static const char *advice_for(const struct output *output, int err)
{
	if (err == ENOSPC || err == EDQUOT)
		return "free some space, or write to another place";
	if (err == EFBIG)
		return "raise the limit that 'ulimit -f' shows, or write to another file system";
	if (err == EBADF)
		return "it is not open for writing, so name a file with -o";
	if (err == EACCES || err == EPERM)
		return "check the permissions of the file and of its folder";
	return output->path ? "check the path, or choose another" : "name a file with -o";
}

static enum status cannot_write(struct output *output, struct error *error)
{
	int err = output->error_number ?: errno;

	output->error_number = err;
	return fail(error, STATUS_FAILED, "cannot write to %.300s: %s; %s",
		    output->path ?: "standard output", strerror(err), advice_for(output, err));
}

/* A file that can be written may be in a folder that cannot. */
static int open_temporary(struct staged_file *staged)
{
	int fd = staged_open(staged, path_folder(staged->target.text).text, default_file_mode());
	int err = errno;

	if (fd >= 0 || (err != EACCES && err != EPERM && err != EROFS))
		return fd;
	if (!access(staged->target.text, F_OK))
		fd = staged_open(staged, temporary_folder(), 0600);
	if (fd >= 0)
		fchmod(fd, 0600);
	errno = err;
	return fd;
}

/* A name such as /dev/stdout shares the descriptor's position, so that ">>" still appends. */
static int open_directly(const char *path)
{
	char *end;
	long number = strtol(basename(path), &end, 10);
	struct stat status;

	if (!*end && !lstat(path, &status) && S_ISLNK(status.st_mode) &&
	    path_names_fd(path, (int)number))
		return fcntl((int)number, F_DUPFD_CLOEXEC, 0);
	return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

/* The real temporary file comes later, so that killing a long measurement leaves nothing behind. */
static bool can_be_replaced(struct output *output)
{
	int fd = open(output->path, O_WRONLY | O_CLOEXEC);

	if (fd < 0 && errno != ENOENT)
		return false;
	if (fd >= 0)
		close(fd);
	fd = open_temporary(&output->staged);
	staged_discard(&output->staged);
	return fd >= 0 && !close(fd);
}

enum status output_open_file(struct output *output, const char *path, struct error *error)
{
	struct stat status;
	int fd;

	*output = (struct output){ path, .staged.target = path_follow(path) };
	if (check_not_recording(output->staged.target.text, path, error))
		return STATUS_FAILED;
	if (lstat(output->staged.target.text, &status) || S_ISREG(status.st_mode))
		return can_be_replaced(output) ? STATUS_OK : cannot_write(output, error);
	fd = open_directly(output->staged.target.text);
	if (fd < 0)
		return cannot_write(output, error);
	output->file = fdopen(fd, "w");
	if (output->file)
		return STATUS_OK;
	close(fd);
	output->error_number = EBADF;
	return cannot_write(output, error);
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
	int fd;

	if (output->file)
		return output->file;
	discard_on_signals(output);
	fd = open_temporary(&output->staged);
	if (fd < 0)
		output->error_number = errno;
	output->file = must(fd < 0 ? fopen("/dev/null", "we") : fdopen(fd, "w"));
	return output->file;
}

enum status output_check(struct output *output, struct error *error)
{
	if (output->error_number ||
	    (output->file && (fflush(output->file) || ferror(output->file))))
		return cannot_write(output, error);
	return STATUS_OK;
}

/*
 * For a file that cannot be replaced, such as one that is mounted into a container. The space is
 * reserved first, so that a full disk leaves the old contents. Afterwards @from is the target.
 */
static bool overwrite(const char *target, int from)
{
	int to = open(target, O_WRONLY | O_CLOEXEC), err;
	off_t size = lseek(from, 0, SEEK_END), done = 0;
	bool good = to >= 0 &&
		    (!size || !fallocate(to, FALLOC_FL_KEEP_SIZE, 0, size) || errno == EOPNOTSUPP);

	while (good && done < size)
		good = sendfile(to, from, &done, (size_t)(size - done)) > 0;
	good = good && !ftruncate(to, size) && dup3(to, from, O_CLOEXEC) >= 0;
	err = errno;
	if (to >= 0)
		close(to);
	errno = err;
	return good;
}

static bool publish(struct staged_file *staged, int fd)
{
	bool published;

	if (fsync(fd))
		return false;
	published = staged_publish(staged, true) ||
		    (errno != ENOSPC && errno != EDQUOT && overwrite(staged->target.text, fd));
	staged_discard(staged);
	return published;
}

enum status output_flush(struct output *output, struct error *error)
{
	if (output_check(output, error) ||
	    (*output->staged.temporary.text && !publish(&output->staged, fileno(output->file))))
		return cannot_write(output, error);
	return STATUS_OK;
}

enum status output_close(struct output *output, enum status status, struct error *error)
{
	status = status ?: output_flush(output, error);
	staged_discard(&output->staged);
	for (size_t i = 0; i < MAX_OUTPUTS; i++)
		if (staging[i] == output)
			staging[i] = NULL;
	if (output->file && fclose(output->file) && !status)
		status = cannot_write(output, error);
	return status;
}
