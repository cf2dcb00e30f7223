// SPDX-License-Identifier: GPL-2.0-only
/* Checks that no output is also an input or another output, under any of its names. */
#include <string.h>

#include "laws/options.h"
#include "offloads/card_file.h"
#include "store/recording.h"

#define STANDARD_OUTPUT "/dev/fd/1"

static bool is_card_class(const char *name)
{
	size_t count;
	const struct card *classes = card_classes(&count);

	return FIND(class, classes, count, !strcasecmp(name, class->name));
}

/* Returns the input that is the same file as @output, or NULL. */
static const char *find_input(const struct options *o, const char *output)
{
	for_each(path, o->files, o->nr_files)
		if (is_same_file(output, strcmp(*path, "-") ? *path : "/dev/fd/0"))
			return *path;
	for_each(path, o->profile_paths, ARRAY_SIZE(o->profile_paths))
		if (is_same_file(output, *path))
			return *path;
	for_each(name, o->card_names, o->what_if.nr_cards)
		if (!is_card_class(*name) && is_same_file(output, *name))
			return *name;
	if (o->program && strchr(*o->program, '/') && is_same_file(output, *o->program))
		return *o->program;
	return NULL;
}

static enum status check_output(const struct options *o, const char *output, struct error *error)
{
	const char *name = strcmp(output, STANDARD_OUTPUT) ? output : "standard output";
	const char *input = find_input(o, output);

	if (!input)
		return STATUS_OK;
	return check_not_recording(output, name, error) ?:
							  fail(error, STATUS_FAILED,
							       "%.250s is also the input %.250s, and writing to it would destroy it; choose another file",
							       name, input);
}

/* Two outputs can share an open file, as in "--html /dev/stdout >FILE", since neither replaces it. */
static bool outputs_clash(const char *one, const char *other)
{
	struct stat first, second;

	return is_same_file(one, other) &&
	       (lstat(path_follow(one).text, &first) || lstat(path_follow(other).text, &second) ||
		!S_ISLNK(first.st_mode) || !S_ISLNK(second.st_mode));
}

enum status options_check_files(const struct options *o, struct error *error)
{
	bool prints = !o->output || o->command == COMMAND_RECORD;
	const char *outputs[] = { o->output, o->html, o->save, prints ? STANDARD_OUTPUT : NULL };

	for_each(output, outputs, ARRAY_SIZE(outputs)) {
		if (!*output)
			continue;
		if (FIND(other, outputs, (size_t)(output - outputs),
			 *other && (!strcmp(*other, *output) || outputs_clash(*other, *output))))
			return fail(error, STATUS_USAGE,
				    "two outputs name the same file; give each a different name");
		if (check_output(o, *output, error))
			return STATUS_FAILED;
	}
	return STATUS_OK;
}
