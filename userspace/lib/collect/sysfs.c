// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collect/sysfs.h"

bool path_exists(const char *fmt, ...)
{
	char path[PATH_MAX];

	FORMAT_ARGS(path, PATH_MAX, fmt);
	return !access(path, F_OK);
}

FILE *open_text(const char *fmt, ...)
{
	char path[PATH_MAX];

	FORMAT_ARGS(path, PATH_MAX, fmt);
	return fopen(path, "re");
}

size_t read_text(char *text, size_t size, const char *fmt, ...)
{
	char path[PATH_MAX];
	ssize_t length = 0;
	int fd;

	FORMAT_ARGS(path, PATH_MAX, fmt);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		length = read(fd, text, size - 1);
		close(fd);
	}
	if (length < 0)
		length = 0;
	text[length] = '\0';
	return length;
}

bool read_line(char *line, size_t size, const char *fmt, ...)
{
	char path[PATH_MAX];

	FORMAT_ARGS(path, PATH_MAX, fmt);
	read_text(line, size, "%s", path);
	line[strcspn(line, "\n")] = '\0';
	return *line;
}

bool read_number(uint64_t *value, const char *fmt, ...)
{
	char path[PATH_MAX], text[32];

	FORMAT_ARGS(path, PATH_MAX, fmt);
	if (!read_line(text, sizeof(text), "%s", path) || !isdigit((unsigned char)text[0]))
		return false;
	errno = 0;
	*value = strtoull(text, NULL, 10);
	return !errno;
}

static int is_not_dot(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

struct dirent **dir_list(const char *fmt, ...)
{
	struct dirent **names = NULL;
	char path[PATH_MAX];
	int count;

	FORMAT_ARGS(path, PATH_MAX, fmt);
	count = scandir(path, &names, is_not_dot, versionsort);
	if (count < 0)
		count = 0;
	names = must(reallocarray(names, count + 1, sizeof(void *)));
	names[count] = NULL;
	return names;
}

void dir_list_free(struct dirent **names)
{
	for (struct dirent **name = names; *name; name++)
		free(*name);
	free(names);
}

bool read_target(char *name, size_t size, const char *dir, const char *link)
{
	char path[PATH_MAX] = "", target[PATH_MAX] = "";

	APPEND(path, "%s/%s", dir, link);
	*name = '\0';
	if (readlink(path, target, sizeof(target) - 1) > 0 && strlen(basename(target)) < size)
		append(name, size, "%s", basename(target));
	return *name;
}
