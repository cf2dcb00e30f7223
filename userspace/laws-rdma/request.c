// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <string.h>
#include <unistd.h>

#include "util/parse.h"
#include "laws-rdma/arguments.h"
#include "laws-rdma/bench/test_spec.h"

#define SERVE (1 << TASK_SERVE)
#define LOP (1 << TASK_LOP)
#define BARRIER (1 << TASK_BARRIER)
#define CHANNEL (1 << TASK_CHANNEL)
#define PROFILE (1 << TASK_PROFILE)
#define CLIENT (LOP | BARRIER | CHANNEL | PROFILE)
#define ANY (SERVE | CLIENT)

#define SEE_HELP "see 'laws-rdma --help'"
#define DEFAULT_PEERS 8
#define MAX_DURATION_NS (1200 * NS_PER_S)

enum rdma_option {
	SET_DEVICE,
	SET_GID_INDEX,
	SET_TIMEOUT,
	SET_MAX_SESSIONS,
	SET_WAIT,
	SET_PEERS,
	SET_ROUNDS,
	SET_SIZE,
	SET_SAVE,
	SET_FROM,
	SET_DURATION,
	SET_MIN_SIZE,
	SET_MAX_SIZE,
	SET_BLOCK,
	SET_DESIGNS,
	SET_HIT_RATES,
	SET_JSON,
	SET_OUTPUT,
	SET_HTML,
	SET_PROGRESS,
	SET_HELP,
	SET_VERSION,
	NR_SETTINGS,
};

/* In the order of enum rdma_option. Parsing, checking and the help all come from this. */
static const struct {
	const char *name, *value, *help;
	unsigned int tasks;
	char letter;
} settings[NR_SETTINGS] = {
	{ "device", "NAME[:PORT]", "the adapter; by default, the one with the address", ANY },
	{ "gid-index", "N", "its GID; by default, RoCE v2 for the address", ANY },
	{ "timeout", "TIME", "give up on a silent peer after this (10s)", ANY },
	{ "max-sessions", "N", "serve: the most peers that it runs at once (32)", SERVE },
	{ "wait", "HOW", "for completions: event (the default) or poll", LOP | BARRIER | CHANNEL },
	{ "peers", "N", "spread over the addresses (8, or one each)", LOP | BARRIER | PROFILE },
	{ "rounds", "N", "timings for each point (200)", LOP | BARRIER | PROFILE },
	{ "size", "BYTES", "lop: of each message (8)", LOP },
	{ "save", "FILE", "lop: keep the raw timings", LOP },
	{ "from", "FILE", "lop: fit saved timings, and measure nothing", LOP },
	{ "duration", "TIME", "to aim for: channel 30s, profile 50s", CHANNEL | PROFILE, 'd' },
	{ "min-size", "BYTES", "channel: the smallest message (16)", CHANNEL },
	{ "max-size", "BYTES", "the largest message (4M)", CHANNEL | PROFILE },
	{ "block", "BYTES", "channel: of strided data (1K)", CHANNEL },
	{ "designs", "LIST", "channel: measure only these", CHANNEL },
	{ "hit-rates", "LIST", "channel: of the registration cache (100%,90%,0%)", CHANNEL },
	{ "json", NULL, "print JSON", ANY },
	{ "output", "FILE", "write the result, or the profile, to this file", CLIENT, 'o' },
	{ "html", "FILE", "also write a page with plots", CLIENT },
	{ "progress", NULL, "show progress even if standard error is no terminal", CLIENT },
	{ "help", NULL, "print this help", ANY, 'h' },
	{ "version", NULL, "print the version", ANY, 'V' },
};

static const char *const tasks[] = { "serve",	"lop",	"barrier", "channel",
				     "profile", "help", "version" };

void request_print_help(FILE *out)
{
	fputs("Usage: laws-rdma serve ADDRESS                on each peer, with its own address\n"
	      "       laws-rdma profile -o FILE ADDRESS...   for 'laws report --profile FILE'\n"
	      "       laws-rdma lop ADDRESS...               small messages to many peers\n"
	      "       laws-rdma barrier ADDRESS...           the barrier that the fit suggests\n"
	      "       laws-rdma channel ADDRESS              copying against zero-copy, by size\n"
	      "\n"
	      "Measure what RDMA costs on this host's adapter. It loads the link and the peers.\n"
	      "An ADDRESS is HOST, HOST:PORT or [IPv6]:PORT; the TCP port is " DEFAULT_PORT
	      " by default.\n\n",
	      out);
	for (int i = 0; i < NR_SETTINGS; i++) {
		char letter[] = { '-', settings[i].letter, ',', ' ', '\0' };
		int width = fprintf(out, "  %s--%s %s", letter[1] ? letter : "", settings[i].name,
				    settings[i].value ?: "");

		fprintf(out, "%*s%s\n", 25 - width, "", settings[i].help);
	}
	fputs("\nExit status: 0 done, 1 failed, 2 wrong usage. See laws-rdma(8) for more.\n", out);
}

static const char *parse_time(const char *text, int64_t least_ns, int64_t *ns)
{
	const char *problem = parse_duration(text, ns);

	if (!problem && *ns > MAX_DURATION_NS)
		return "it is too long; use at most 20m";
	return problem ?: *ns < least_ns ? "it is too short; use at least 1s" : NULL;
}

static const char *parse_file(const char *text, const char **path)
{
	*path = text;
	return *text && strcmp(text, "-") != 0 ? NULL : "name a file";
}

static const char *apply(struct request *r, enum rdma_option setting, const char *text)
{
	const char *problem;
	uint64_t number;

	switch (setting) {
	case SET_DEVICE:
		return parse_device(text, &r->port);
	case SET_GID_INDEX:
		problem = parse_between(text, 0, UINT8_MAX, &number);
		r->port.gid_index = (int)number;
		return problem;
	case SET_TIMEOUT:
		return parse_time(text, NS_PER_S, &r->timeout_ns);
	case SET_MAX_SESSIONS:
		return parse_between(text, 1, 1024, &r->max_sessions);
	case SET_WAIT:
		r->busy_poll = !strcasecmp(text, "poll");
		return r->busy_poll || !strcasecmp(text, "event") ? NULL : "choose event or poll";
	case SET_PEERS:
		return parse_between(text, 1, MAX_PEERS, &r->peers);
	case SET_ROUNDS:
		return parse_between(text, 1, MAX_ROUNDS, &r->rounds);
	case SET_SIZE:
		return parse_size(text, MAX_LOP_MESSAGE_BYTES, &r->size);
	case SET_SAVE:
		return parse_file(text, &r->save);
	case SET_FROM:
		return parse_file(text, &r->from);
	case SET_DURATION:
		return parse_time(text, 0, &r->duration_ns);
	case SET_MIN_SIZE:
		return parse_size(text, MAX_MESSAGE_BYTES, &r->min_size);
	case SET_MAX_SIZE:
		return parse_size(text, MAX_MESSAGE_BYTES, &r->max_size);
	case SET_BLOCK:
		return parse_size(text, MAX_MESSAGE_BYTES, &r->block);
	case SET_DESIGNS:
		return parse_designs(text, &r->designs);
	case SET_HIT_RATES:
		return parse_hit_rates(text, r);
	case SET_OUTPUT:
		return strcmp(text, "-") ? parse_file(text, &r->output) : NULL;
	case SET_HTML:
		return parse_file(text, &r->html);
	default:
		return NULL;
	}
}

/* Leaves the words that are not options from optind on. */
static enum status read_settings(struct request *r, int argc, char **argv, bool *given,
				 struct error *error)
{
	struct option longs[NR_SETTINGS + 1] = {};

	for (int i = 0; i < NR_SETTINGS; i++)
		longs[i] = (struct option){ .name = settings[i].name,
					    .has_arg = !!settings[i].value,
					    .val = settings[i].letter ?: 256 + i };
	for (int got; (got = getopt_long(argc, argv, ":d:o:hV", longs, NULL)) != -1;) {
		const char *problem;
		int i = 0;

		while (i < NR_SETTINGS && longs[i].val != got)
			i++;
		if (i == NR_SETTINGS) {
			char letter[] = { '-', (char)optopt, '\0' };

			return fail(error, STATUS_USAGE,
				    got == ':' ? "%.80s needs a value; " SEE_HELP :
						 "unknown or ambiguous option %.80s; " SEE_HELP,
				    optopt > 0 && optopt < 256 ? letter : argv[optind - 1]);
		}
		given[i] = true;
		problem = apply(r, i, optarg);
		if (problem)
			return fail(error, STATUS_USAGE, "cannot use --%s '%.80s': %s",
				    settings[i].name, optarg, problem);
	}
	return STATUS_OK;
}

static enum status read_words(struct request *r, int count, char **words, struct error *error)
{
	for (r->task = 0; count && r->task < ARRAY_SIZE(tasks); r->task++)
		if (!strcasecmp(*words, tasks[r->task]))
			break;
	if (!count || r->task == ARRAY_SIZE(tasks))
		return fail(
			error, STATUS_USAGE,
			"%s%.80s%sname one of serve, profile, lop, barrier and channel; " SEE_HELP,
			count ? "unknown command '" : "", count ? *words : "", count ? "'; " : "");
	if (count - 1 > MAX_PEERS)
		return fail(error, STATUS_USAGE, "too many addresses; give at most %d", MAX_PEERS);
	for (int i = 1; i < count; i++) {
		const char *problem = parse_address(words[i], &r->addresses[r->nr_addresses++]);

		if (problem)
			return fail(error, STATUS_USAGE, "cannot use the address '%.80s': %s",
				    words[i], problem);
	}
	return STATUS_OK;
}

static bool names_a_file_twice(const struct request *r)
{
	const char *paths[] = { r->from, r->save, r->output, r->html };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		for (size_t j = 0; j < i; j++)
			if (paths[i] && paths[j] && !strcmp(paths[i], paths[j]))
				return true;
	return false;
}

static const char *conflict(const struct request *r, const bool *given)
{
	if (names_a_file_twice(r))
		return "two options name the same file; give each its own";
	if (r->from) {
		for (int i = 0; i < SET_FROM; i++)
			if (given[i])
				return "--from measures nothing, so it takes only options for output";
		return r->nr_addresses ? "--from measures nothing; give it or addresses, not both" :
					 NULL;
	}
	if (!r->nr_addresses)
		return r->task == TASK_SERVE ?
			       "give the address of this host to listen on" :
			       "give the address of a peer that runs 'laws-rdma serve'";
	if (r->nr_addresses > 1 && (r->task == TASK_SERVE || r->task == TASK_CHANNEL))
		return "this command takes one address; leave the others out";
	if (r->peers < r->nr_addresses)
		return "there are more addresses than --peers; raise it, or leave it out";
	if (r->peers < LOP_MIN_PEERS && r->task != TASK_BARRIER)
		return "a fit needs at least 3 peers; raise --peers, since one address can serve several";
	if (r->min_size > r->max_size || (r->task == TASK_PROFILE && r->min_size == r->max_size))
		return "--max-size is too small for the smallest message; raise it";
	if (r->task == TASK_PROFILE && !r->output)
		return "give -o FILE, the profile to write";
	return NULL;
}

enum status request_parse(struct request *r, int argc, char **argv, struct error *error)
{
	bool given[NR_SETTINGS] = {};
	const char *problem;

	*r = (struct request){
		.port.gid_index = -1,
		.timeout_ns = 10 * NS_PER_S,
		.max_sessions = 32,
		.rounds = 200,
		.size = 8,
		.min_size = 16,
		.max_size = MAX_MESSAGE_BYTES,
		.block = 1024,
		.designs = (1U << NR_DESIGNS) - 1,
		.hit_percents = { 100, 90, 0 },
		.nr_hit_rates = 3,
	};
	if (read_settings(r, argc, argv, given, error))
		return STATUS_USAGE;
	if (given[SET_HELP] || given[SET_VERSION])
		r->task = given[SET_HELP] ? TASK_HELP : TASK_VERSION;
	else if (read_words(r, argc - optind, argv + optind, error))
		return STATUS_USAGE;
	if (r->task >= TASK_HELP)
		return STATUS_OK;

	for (int i = 0; i < NR_SETTINGS; i++)
		if (given[i] && !(settings[i].tasks & 1 << r->task))
			return fail(error, STATUS_USAGE, "'laws-rdma %s' takes no --%s; " SEE_HELP,
				    tasks[r->task], settings[i].name);
	r->json = given[SET_JSON];
	r->progress = given[SET_PROGRESS] || isatty(STDERR_FILENO);
	r->duration_ns = r->duration_ns ?: (r->task == TASK_PROFILE ? 50 : 30) * NS_PER_S;
	r->peers = r->peers ?: r->nr_addresses < LOP_MIN_PEERS ? DEFAULT_PEERS : r->nr_addresses;
	problem = conflict(r, given);
	return problem ? fail(error, STATUS_USAGE, "%s", problem) : STATUS_OK;
}
