// SPDX-License-Identifier: GPL-2.0-only
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "laws/common/folders.h"
#include "util/base.h"

/* A link to a recording belongs to the folder that holds the link. */
static char *folder_of(const char *path)
{
	char *copy = must(strdup(path)), *given = dirname(copy);
	char *folder = realpath(given, NULL) ?: must(strdup(given));

	free(copy);
	return folder;
}

static bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

static const char *shortest_name(const char *folder, char *const *folders, size_t count)
{
	for (const char *slash = folder + strlen(folder); --slash > folder;)
		if (*slash == '/' &&
		    !FIND(other, folders, count, *other != folder && ends_with(*other, slash)))
			return slash + 1;
	return *folder == '/' && folder[1] && !strchr(folder + 1, '/') ? folder + 1 : folder;
}

char **folder_names(char *const *paths, size_t count)
{
	char **names = must(calloc(count, sizeof(*names))), **folders = NULL;
	size_t nr_folders = 0;

	for (size_t i = 0; i < count; i++) {
		char *folder = folder_of(paths[i]);
		char **known = FIND(f, folders, nr_folders, !strcmp(*f, folder));

		names[i] = known ? *known : folder;
		if (known)
			free(folder);
		else
			*PUSH(folders, nr_folders) = folder;
	}
	for (size_t i = 0; i < count; i++)
		names[i] = must(strdup(shortest_name(names[i], folders, nr_folders)));
	for_each(folder, folders, nr_folders)
		free(*folder);
	free(folders);
	return names;
}
