// SPDX-License-Identifier: GPL-2.0-only
/* The table of the exporter's options. util/cli.h explains its columns. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "laws-exporter/options.h"

#define LOOPBACK "127.0.0.1"
#define MAX_CGROUPS 2000

/* The table of options stores its values here. */
static struct settings parsed;

/* Returns the number in @text, or -1 if it has anything but digits or is above @max. */
static long parse_digits(const char *text, long max)
{
	size_t digits = strspn(text, "0123456789");
	long number = digits && digits < 10 && !text[digits] ? strtol(text, NULL, 10) : -1;

	return number <= max ? number : -1;
}

/* As in other exporters, ":PORT" means every address. A port alone means loopback. */
static const char *set_endpoint(const char *text)
{
	const char *colon = strrchr(text, ':'), *host = text;
	long port = parse_digits(colon ? colon + 1 : text, UINT16_MAX);
	size_t length = colon ? (size_t)(colon - text) : 0;
	bool bracketed = length > 2 && *text == '[' && colon[-1] == ']';

	if (bracketed) {
		host++;
		length -= 2;
	}
	if (length >= sizeof(parsed.endpoint.host) ||
	    strcspn(host, bracketed ? "/ [" : "/ [:") < length || (!colon && port < 0))
		return "it is not an address and a port; write it as " LOOPBACK
		       ":PORT, [::1]:PORT or :PORT";
	if (port < 0)
		return "it must end in a port, which is a number up to 65535";
	parsed.endpoint = (struct endpoint){ .port = (uint16_t)port };
	if (length)
		memcpy(parsed.endpoint.host, host, length);
	else
		APPEND(parsed.endpoint.host, "%s", colon ? "0.0.0.0" : LOOPBACK);
	return NULL;
}

static const char *set_textfile(const char *text)
{
	parsed.textfile = text;
	if (strcmp(strrchr(text, '.') ?: "", ".prom") != 0)
		return "node_exporter reads only files whose names end in .prom; add that suffix";
	return NULL;
}

static const char *set_max_cgroups(const char *text)
{
	long count = parse_digits(text, MAX_CGROUPS);

	parsed.max_cgroups = (size_t)count;
	return count < 0 ? "write a whole number from 0 to 2000" : NULL;
}

static const char *parse_period(const char *text, int64_t *ns)
{
	const char *problem = parse_duration(text, ns);

	if (!problem && (*ns < NS_PER_S / 10 || *ns > 300 * NS_PER_S))
		return "it is out of range; use a time from 0.1s to 5m";
	return problem;
}

static struct cli_option option_table[] = {
	{ .heading = "Options" },
	{ "listen", 0, "ADDRESS:PORT", NULL, "serve /metrics on this address",
	  .custom = set_endpoint, .set = &parsed.listens, .default_value = LOOPBACK ":9747" },
	{ "textfile", 0, "FILE", NULL,
	  "write the metrics to this file for node_exporter, and serve them only if --listen is also given",
	  .custom = set_textfile },
	{ "budget", 0, "PERCENT", NULL,
	  "limit the cost of measuring to this percentage of the busy CPU time",
	  .real = { parse_budget, &parsed.source.budget }, .default_value = "1" },
	{ "interval", 'i', "TIME", NULL, "update the metrics this often",
	  .integer = { parse_period, &parsed.period_ns }, .default_value = "10s" },
	{ "max-cgroups", 0, "N", NULL,
	  "export separate metrics for the N cgroups that spend the most time on networking",
	  .custom = set_max_cgroups, .default_value = "100" },
	{ "no-sampler", 0, NULL, NULL,
	  "do not sample kernel stacks; changes and cards are then not ranked",
	  .set = &parsed.no_sampler },
	{ "link", 0, "NAME", NULL, "treat this network device as the host's only link",
	  .text = { parse_text, &parsed.source.link } },
	{ "link-speed", 0, "RATE", NULL, "use this as the link's speed, such as 25G or 3GB/s",
	  .real = { parse_rate, &parsed.what_if.link_speed } },
	CLI_HELP,
	CLI_VERSION,
};

static struct cli cli = {
	.program = "laws-exporter",
	.help_start =
		"Usage: laws-exporter [OPTION...]\n"
		"\n"
		"Export this host's CPU time for networking and applications to Prometheus.\n",
	.help_end = "\n"
		    "Exit status: 0 stopped by a signal, 1 failure, 2 wrong usage,\n"
		    "4 permission denied. See also laws-exporter(8).\n",
	.stops_at_info = true,
	.options = option_table,
	.nr_options = ARRAY_SIZE(option_table),
};

enum status settings_parse(struct settings *s, int argc, char **argv, struct error *error)
{
	parsed = (struct settings){ &cli, .what_if = { NAN, NAN, NAN, NAN, NAN } };
	if (cli_parse(&cli, argc, argv, error))
		return STATUS_USAGE;
	if (cli.nr_words && !cli.info)
		return fail(error, STATUS_USAGE,
			    "unexpected argument '%.80s'; see 'laws-exporter --help'", *cli.words);
	*s = parsed;
	s->listens |= !s->textfile;
	s->source.owners = s->max_cgroups;
	s->source.sample_seconds = s->no_sampler ? 0 : INFINITY;
	return STATUS_OK;
}
