// SPDX-License-Identifier: GPL-2.0-only
/* Reads a profile's bytes, and names the other kinds of file that people have at hand. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/folded/lines.h"
#include "store/folded/profile.h"
#include "util/format.h"
#include "util/plain_text.h"

#define MAX_BYTES ((size_t)MAX_FOLDED_MIB << 20)
#define HEAD_BYTES 4096

#define UNPACK(tool) "it is compressed; use '" tool " -dc FILE | laws stacks -'"
#define PICTURE "it is a picture or a web page; give the folded stacks that it was drawn from"
#define ARCHIVE "it is an archive; unpack it, and give the folded stacks in it"
#define JSON "it is JSON; export the profile as collapsed or folded stacks instead"

static const struct signature {
	const char *start, *problem;
	size_t offset;
} signatures[] = {
	{ "PERFILE2",
	  "it is a perf.data file; fold it on the host that recorded it, with " HOW_TO_FOLD },
	{ "\x1f\x8b",
	  UNPACK("gzip") " or, if it is a pprof profile, export it as collapsed stacks" },
	{ "\3757zXZ", UNPACK("xz") },
	{ "\x28\xb5\x2f\xfd", UNPACK("zstd") },
	{ "1AY&SY", UNPACK("bzip2"), 4 },
	{ "\x04\x22\x4d\x18", UNPACK("lz4") },
	{ "PK\3\4", ARCHIVE },
	{ "SQLite format 3",
	  "it is a database; if it is a recording, read it with 'laws report FILE'" },
	{ "<?xml", PICTURE },
	{ "<svg", PICTURE },
	{ "<!DOCTYPE", PICTURE },
	{ "<html", PICTURE },
	{ "\x89PNG", PICTURE },
	{ "{\"", JSON },
	{ "{\n", JSON },
	{ "[{", JSON },
	{ "[\n", JSON },
};

static const char *other_format(const char *bytes, size_t size)
{
	const struct signature *found =
		FIND(s, signatures, ARRAY_SIZE(signatures),
		     size >= s->offset + strlen(s->start) &&
			     !strncasecmp(bytes + s->offset, s->start, strlen(s->start)));

	return found ? found->problem : NULL;
}

static enum status refuse(struct error *error, const char *name, const char *problem)
{
	return fail(error, STATUS_FAILED, "cannot use %.200s as folded stacks: %s", name, problem);
}

enum status folded_parse(const void *bytes, size_t size, const char *name,
			 struct folded_profile *profile, struct error *error)
{
	const char *problem = other_format(bytes, size);
	char *text = problem ? NULL : plain_file_text(bytes, size);
	struct error reason;

	if (text)
		problem = other_format(text, strlen(text));
	else if (!problem)
		problem =
			"it is not text in UTF-8, or in UTF-16 with a byte order mark; convert it, export the profile as collapsed or folded stacks, or make them with " HOW_TO_FOLD;
	if (!problem && folded_parse_text(text, profile, &reason))
		problem = reason.message;
	free(text);
	return problem ? refuse(error, name, problem) : STATUS_OK;
}

static enum status read_file(FILE *file, const char *name, struct folded_profile *profile,
			     struct error *error)
{
	/* Only the pages that are read into take memory. */
	char *bytes = must(malloc(MAX_BYTES + 1));
	size_t size = fread(bytes, 1, HEAD_BYTES, file);
	bool is_other = other_format(bytes, size);
	struct stat status;
	bool too_large = !fstat(fileno(file), &status) && (size_t)status.st_size > MAX_BYTES;
	enum status result;

	if (!is_other && !too_large && !ferror(file))
		size += fread(bytes + size, 1, MAX_BYTES + 1 - size, file);
	if (ferror(file))
		result = fail(error, STATUS_FAILED,
			      "cannot read %.200s: %m; name a file of folded stacks", name);
	else if (!is_other && (too_large || size > MAX_BYTES))
		result = refuse(
			error, name,
			format_text(
				"it is larger than %d MiB; if it is not folded yet, use stackcollapse-perf.pl, and otherwise profile for a shorter time",
				MAX_FOLDED_MIB)
				.text);
	else
		result = folded_parse(bytes, size, name, profile, error);
	free(bytes);
	return result;
}

enum status folded_read(const char *path, struct folded_profile *profile, struct error *error)
{
	enum status status;
	FILE *file;

	if (!strcmp(path, "-"))
		return read_file(stdin, "standard input", profile, error);
	file = fopen(path, "re");
	if (!file)
		return fail(error, STATUS_FAILED,
			    "cannot open %.200s: %m; check its name and permissions", path);
	status = read_file(file, path, profile, error);
	fclose(file);
	return status;
}
