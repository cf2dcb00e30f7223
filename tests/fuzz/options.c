// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fuzzes the command lines of laws and laws-exporter. The input is split into words at newlines.
 * A line that is refused must have a message, and one that is accepted must be within the limits.
 */
#include "laws-exporter/options.h"
#include "laws/options.h"
#include "fuzz.h"

#define MAX_WORDS 16

static void try_exporter(int argc, char **argv)
{
	struct error error = {};
	struct settings s;

	if (settings_parse(&s, argc, argv, &error)) {
		assert(*error.message);
		return;
	}
	assert(*s.endpoint.host && memchr(s.endpoint.host, 0, sizeof(s.endpoint.host)));
	assert(s.source.budget >= 0.0001 && s.source.budget <= 1);
	assert(s.period_ns >= NS_PER_S / 10 && s.max_cgroups <= 2000);
	assert(s.listens || s.textfile);
}

static void try_laws(int argc, char **argv)
{
	struct error error = {};
	struct options o;

	/* --profile and --card open files. The "documents" and "cards" fuzzers cover those. */
	for (int i = 1; i < argc; i++)
		if (!strncmp(argv[i], "--pr", 4) ||
		    (!strncmp(argv[i], "--card", 6) && argv[i][6] != '-'))
			return;
	if (options_parse(&o, argc, argv, &error)) {
		assert(*error.message);
		return;
	}
	assert(o.run && o.command <= COMMAND_VERSION);
	assert(o.min_benefit > 0 && o.max_bytes >= 100000 && !(o.what_if.share > 1));
	assert(o.command != COMMAND_COMPARE || o.nr_files == 2);
	assert(o.command != COMMAND_TRY || !o.tried == o.restore);
	assert(o.command != COMMAND_RECORD || o.recording);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = must(strndup((const char *)data, size)), *rest = text;
	char *argv[MAX_WORDS + 1] = { "program" };
	int argc = 1;

	while (rest && argc < MAX_WORDS)
		argv[argc++] = strsep(&rest, "\n");
	try_laws(argc, argv);
	try_exporter(argc, argv);
	free(text);
	return 0;
}
