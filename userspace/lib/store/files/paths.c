// SPDX-License-Identifier: GPL-2.0-only
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "store/files/paths.h"
#include "util/base.h"

#define MAX_LINKS 40 /* as in the kernel */

struct path path_folder(const char *path)
{
	const char *slash = strrchr(path, '/');
	struct path folder = {};

	APPEND(folder.text, "%.*s", slash && slash > path ? (int)(slash - path) : 1,
	       slash ? path : ".");
	return folder;
}

struct path path_follow(const char *path)
{
	struct path at = {};

	APPEND(at.text, "%s", path);
	for (int i = 0; i < MAX_LINKS; i++) {
		struct path folder = path_folder(at.text), target = {};
		struct statfs system;

		if (readlink(at.text, target.text, sizeof(target.text) - 1) < 0 ||
		    (!statfs(folder.text, &system) && system.f_type == PROC_SUPER_MAGIC))
			break;
		APPEND(folder.text, "/%s", target.text);
		at = *target.text == '/' ? target : folder;
	}
	return at;
}

static bool is_same_inode(const struct stat *one, const struct stat *other)
{
	return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool is_same_name(struct path one, struct path other)
{
	struct stat first, second;

	return !strcmp(basename(one.text), basename(other.text)) &&
	       !stat(path_folder(one.text).text, &first) &&
	       !stat(path_folder(other.text).text, &second) && is_same_inode(&first, &second);
}

bool is_same_file(const char *one, const char *other)
{
	struct stat first, second;

	if (!one || !other)
		return false;
	if (stat(one, &first) || stat(other, &second))
		return is_same_name(path_follow(one), path_follow(other));
	return S_ISREG(first.st_mode) && is_same_inode(&first, &second);
}

bool path_names_fd(const char *path, int fd)
{
	struct stat named, opened;

	return !stat(path, &named) && !fstat(fd, &opened) && is_same_inode(&named, &opened);
}

const char *temporary_folder(void)
{
	const char *given = getenv("TMPDIR");

	return given && *given ? given : "/tmp";
}
