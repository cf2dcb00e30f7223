// SPDX-License-Identifier: GPL-2.0-only
/* This does not use SQLite, so that every program can avoid overwriting a recording. */
#include <string.h>
#include <sys/stat.h>

#include "collect/sysfs.h"
#include "store/recording.h"

#define APPLICATION_ID_OFFSET 68

bool is_recording(const char *path)
{
	char header[APPLICATION_ID_OFFSET + sizeof("LAWS")] = "";
	struct stat status;

	/* Reading a pipe or a device could block, or consume its data. */
	if (!stat(path, &status) && S_ISREG(status.st_mode))
		read_text(header, sizeof(header), "%s", path);
	return !strcmp(header, "SQLite format 3") &&
	       !strcmp(header + APPLICATION_ID_OFFSET, "LAWS");
}
