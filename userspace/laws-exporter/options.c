// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/parse.h"
#include "laws-exporter/options.h"

#define LOOPBACK "127.0.0.1"
#define DEFAULT_PORT 9747
#define DEFAULT_CGROUPS 100
#define MAX_CGROUPS 2000
#define SEE_HELP "see 'laws-exporter --help'"

enum {
	OPT_LISTEN = 256,
	OPT_TEXTFILE,
	OPT_BUDGET,
	OPT_MAX_CGROUPS,
	OPT_LINK,
	OPT_LINK_SPEED,
};

static const struct option flags[] = {
	{ "listen", required_argument, NULL, OPT_LISTEN },
	{ "textfile", required_argument, NULL, OPT_TEXTFILE },
	{ "budget", required_argument, NULL, OPT_BUDGET },
	{ "interval", required_argument, NULL, 'i' },
	{ "max-cgroups", required_argument, NULL, OPT_MAX_CGROUPS },
	{ "link", required_argument, NULL, OPT_LINK },
	{ "link-speed", required_argument, NULL, OPT_LINK_SPEED },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{},
};

void settings_print_help(FILE *out)
{
	fprintf(out,
		"Usage: laws-exporter [OPTION...]\n"
		"\n"
		"Give Prometheus what networking and applications cost this host's CPUs.\n"
		"\n"
		"  --listen ADDRESS:PORT  serve /metrics here (" LOOPBACK ":%d)\n"
		"  --textfile FILE        write the metrics for node_exporter; then there is\n"
		"                         no server unless --listen is given too\n"
		"  --budget PERCENT       cost at most this much of the busy CPU time (1)\n"
		"  -i, --interval TIME    bring the metrics up to date this often (10s)\n"
		"  --max-cgroups N        give this many cgroups series of their own (%d)\n"
		"  --link NAME            treat this device as the link\n"
		"  --link-speed RATE      the link's speed: 25G, 3GB/s\n"
		"  -h, --help             print this help\n"
		"  -V, --version          print the version\n"
		"\n"
		"Exit status: 0 stopped, 1 failed, 2 wrong usage, 4 not permitted.\n"
		"See laws-exporter(8) for more.\n",
		DEFAULT_PORT, DEFAULT_CGROUPS);
}

/* Negative unless the text is a number up to @most. */
static long small_number(const char *text, long most)
{
	size_t digits = strspn(text, "0123456789");
	long number = digits && digits < 10 && !text[digits] ? strtol(text, NULL, 10) : -1;

	return number <= most ? number : -1;
}

/* As with other exporters, ":PORT" is every address. A bare port is on loopback. */
static const char *parse_endpoint(const char *text, struct endpoint *endpoint)
{
	static const char malformed[] = "write it as " LOOPBACK ":PORT, [::1]:PORT or :PORT";
	const char *colon = strrchr(text, ':'), *host = text;
	long port = small_number(colon ? colon + 1 : text, UINT16_MAX);
	size_t length = colon ? (size_t)(colon - text) : 0;
	bool bracketed = length > 2 && *text == '[' && colon[-1] == ']';

	if (bracketed) {
		host++;
		length -= 2;
	}
	if (length >= sizeof(endpoint->host) ||
	    strcspn(host, bracketed ? "/ [" : "/ [:") < length || (!colon && port < 0))
		return malformed;
	if (port < 0)
		return "it must end in a port, which is a number up to 65535";
	*endpoint = (struct endpoint){ .port = (uint16_t)port };
	if (length)
		memcpy(endpoint->host, host, length);
	else
		append(endpoint->host, sizeof(endpoint->host), "%s", colon ? "0.0.0.0" : LOOPBACK);
	return NULL;
}

static const char *parse_period(const char *text, int64_t *ns)
{
	const char *problem = parse_duration(text, ns);

	if (!problem && (*ns < NS_PER_S / 10 || *ns > 300 * NS_PER_S))
		return "it is out of range; use from 0.1s to 5m";
	return problem;
}

static const char *parse_value(struct settings *s, int id, const char *text)
{
	long count;

	switch (id) {
	case OPT_LISTEN:
		s->listens = true;
		return parse_endpoint(text, &s->endpoint);
	case OPT_TEXTFILE:
		s->textfile = text;
		return strcmp(strrchr(text, '.') ?: "", ".prom") ?
			       "node_exporter reads only files whose names end in .prom" :
			       NULL;
	case OPT_BUDGET:
		return parse_budget(text, &s->source.budget);
	case OPT_MAX_CGROUPS:
		count = small_number(text, MAX_CGROUPS);
		s->max_cgroups = (size_t)count;
		return count < 0 ? "give a number from 0, for no cgroups, to 2000" : NULL;
	case OPT_LINK:
		s->source.link = text;
		return NULL;
	case OPT_LINK_SPEED:
		return parse_rate(text, &s->what_if.link_speed);
	default:
		return parse_period(text, &s->period_ns);
	}
}

static const char *name_of(int id)
{
	const struct option *flag = flags;

	while (flag->val != id)
		flag++;
	return flag->name;
}

enum status settings_parse(struct settings *s, int argc, char **argv, struct error *error)
{
	int id;

	*s = (struct settings){
		.source.budget = DEFAULT_BUDGET,
		.what_if = { NAN, NAN, NAN, NAN, NAN },
		.period_ns = 10 * NS_PER_S,
		.endpoint = { LOOPBACK, DEFAULT_PORT },
		.max_cgroups = DEFAULT_CGROUPS,
	};
	while ((id = getopt_long(argc, argv, ":i:hV", flags, NULL)) != -1) {
		const char *problem;

		if (id == 'h' || id == 'V') {
			s->help = id == 'h';
			s->version = id == 'V';
			return STATUS_OK;
		}
		if (id == '?' && optopt && optopt != 'h' && optopt != 'V')
			return fail(error, STATUS_USAGE, "unknown option -%c; " SEE_HELP, optopt);
		if (id == ':' || id == '?')
			return fail(error, STATUS_USAGE, "%.80s %s; " SEE_HELP, argv[optind - 1],
				    id == ':' ? "needs a value" : "is unknown or ambiguous");
		problem = parse_value(s, id, optarg);
		if (problem)
			return fail(error, STATUS_USAGE, "cannot use --%s '%.80s': %s", name_of(id),
				    optarg, problem);
	}
	if (optind < argc)
		return fail(error, STATUS_USAGE, "'%.80s' is not an option; " SEE_HELP,
			    argv[optind]);
	s->listens |= !s->textfile;
	s->source.owners = s->max_cgroups;
	return STATUS_OK;
}
