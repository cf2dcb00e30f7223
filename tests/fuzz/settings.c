// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes the exporter's command line, the only input that it parses itself. libevent parses HTTP. */
#include <getopt.h>

#include "laws-exporter/options.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char *const flags[] = { "--listen", "--textfile",    "--budget",	    "-i",
				       "--link",   "--max-cgroups", "--link-speed", "--listen=0" };
	char *text = must(strndup((const char *)data, size));
	char *argv[] = { "laws-exporter", flags[size ? *data % ARRAY_SIZE(flags) : 0],
			 text + !!*text, NULL };
	struct settings s;
	struct error error = {};

	optind = 0;
	if (settings_parse(&s, 3, argv, &error)) {
		assert(*error.message);
	} else {
		assert(*s.endpoint.host && memchr(s.endpoint.host, 0, sizeof(s.endpoint.host)));
		assert(s.options.budget >= 0.0001 && s.options.budget <= 1);
		assert(s.options.period_ns >= NS_PER_S / 10 && s.max_cgroups <= 2000);
		assert(s.listens || s.textfile);
	}
	free(text);
	return 0;
}
