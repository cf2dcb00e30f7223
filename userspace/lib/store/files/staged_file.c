// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "store/files/staged_file.h"
#include "util/base.h"

#define ACL_ATTRIBUTE "system.posix_acl_access"

mode_t default_file_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

/* Only root can give a file away. If even the group changes, the new one gets no extra access. */
static void inherit_permissions(int fd, const char *path, const struct stat *old)
{
	char acl[4096];
	ssize_t size = getxattr(path, ACL_ATTRIBUTE, acl, sizeof(acl));
	mode_t mode = old->st_mode & 0777;

	if (size > 0)
		fsetxattr(fd, ACL_ATTRIBUTE, acl, (size_t)size, 0);
	if (fchown(fd, old->st_uid, old->st_gid) && fchown(fd, (uid_t)-1, old->st_gid) &&
	    old->st_gid != getegid())
		mode &= ~(mode_t)S_IRWXG | mode << 3;
	fchmod(fd, mode);
}

int staged_open(struct staged_file *file, const char *folder, mode_t mode)
{
	struct path name = {};
	struct stat old;
	int fd;

	APPEND(name.text, "%s/.laws-XXXXXX", folder);
	fd = mkostemp(name.text, O_CLOEXEC);
	if (fd < 0)
		return -1;
	file->temporary = name;
	if (!lstat(file->target.text, &old) && S_ISREG(old.st_mode))
		inherit_permissions(fd, file->target.text, &old);
	else
		fchmod(fd, mode);
	return fd;
}

static int rename_if_absent(const char *from, const char *to)
{
	struct stat status;

	if (!renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE))
		return 0;
	/* Network file systems do not support the flag. */
	if (lstat(to, &status))
		return rename(from, to);
	errno = EEXIST;
	return -1;
}

bool staged_publish(struct staged_file *file, bool replace)
{
	if ((replace ? rename : rename_if_absent)(file->temporary.text, file->target.text))
		return false;
	*file->temporary.text = '\0';
	return true;
}

void staged_discard(struct staged_file *file)
{
	int err = errno;

	if (*file->temporary.text)
		unlink(file->temporary.text);
	*file->temporary.text = '\0';
	errno = err;
}
