// SPDX-License-Identifier: GPL-2.0-only
/* This needs no SQLite, so that any program can avoid writing over a recording. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/recording.h"

#define APPLICATION_ID_AT 68

bool is_recording(const char *path)
{
	char header[APPLICATION_ID_AT + 4] = "";
	struct stat status;
	int fd = stat(path, &status) || !S_ISREG(status.st_mode) ? -1 :
								   open(path, O_RDONLY | O_CLOEXEC);
	bool whole = fd >= 0 && read(fd, header, sizeof(header)) == sizeof(header);

	if (fd >= 0)
		close(fd);
	return whole && !memcmp(header, "SQLite format 3", 16) &&
	       !memcmp(header + APPLICATION_ID_AT, "LAWS", 4);
}
