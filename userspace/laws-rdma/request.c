// SPDX-License-Identifier: GPL-2.0-only
/* The tables of the commands and options of laws-rdma. util/cli.h explains their columns. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "laws-rdma/commands.h"
#include "store/files/paths.h"

#define DEFAULT_PEERS 8
#define MAX_TIME_NS (1200 * NS_PER_S)
#define LIST_SEPARATORS ", "

/* Lists of commands. "lop --from" takes fewer options than lop, so it counts as a command here. */
#define ADAPTER_COMMANDS "serve, profile, lop, barrier, channel"
#define RESULT_COMMANDS "profile, lop, lop --from, barrier, channel"

/* The table of options stores its values here. */
static struct request parsed;
static unsigned int busy_poll;

static const struct {
	struct cli_command cli;
	benchmark_fn *benchmark;
} commands[] = {
	[TASK_SERVE] = { { "serve", "ADDRESS",
			   "act as a peer for benchmarks, listening on this host's ADDRESS" } },
	[TASK_PROFILE] = { { "profile", "-o FILE ADDRESS...",
			     "write the adapter's costs to FILE, for 'laws report --profile FILE'" },
			   command_profile },
	[TASK_LOP] = { { "lop", "ADDRESS...",
			 "measure how the cost of small messages grows with the number of peers, and fit a latency model (LoP) to it" },
		       command_lop },
	[TASK_BARRIER] = { { "barrier", "ADDRESS...",
			     "time barriers among the peers, and compare with the LoP model's predictions" },
			   command_barrier },
	[TASK_CHANNEL] = { { "channel", "ADDRESS",
			     "compare copying with zero-copy transfer at each message size" },
			   command_channel },
	[TASK_HELP] = { { "help", NULL, "print this help" } },
	[TASK_VERSION] = { { "version", NULL, "print the version" } },
};

static const struct cli_choice wait_modes[] = { { "event", false }, { "poll", true }, {} };

/* The message stays valid until the next call. */
static const char *out_of_range(uint64_t max, const char *unit)
{
	static char message[128];

	snprintf(message, sizeof(message), "write a whole number from 1 to %" PRIu64 "%s", max,
		 unit);
	return message;
}

static const char *parse_positive(const char *text, uint64_t max, uint64_t *number)
{
	return parse_count(text, number) || *number > max ? out_of_range(max, "") : NULL;
}

static const char *parse_size(const char *text, uint64_t max, uint64_t *bytes)
{
	char *unit;
	double size = (double)strtoull(text, &unit, 10);
	int prefix;

	unit += strspn(unit, " ");
	prefix = tolower((unsigned char)*unit);
	if (prefix == 'k' || prefix == 'm') {
		size *= prefix == 'k' ? 1024 : 1024 * 1024;
		unit += 1 + (tolower((unsigned char)unit[1]) == 'i');
	}
	if (!isdigit((unsigned char)*text) || (*unit && strcasecmp(unit, "b") != 0) || !size ||
	    size > (double)max)
		return out_of_range(max, " bytes; the suffix K is 1024, and M is 1024K");
	*bytes = (uint64_t)size;
	return NULL;
}

static const char *parse_time_limit(const char *text, int64_t *ns)
{
	return parse_duration(text, ns)	 ?:
		       *ns > MAX_TIME_NS ? "it is too long; use at most 20m" :
					   NULL;
}

static const char *parse_timeout(const char *text, int64_t *ns)
{
	return parse_time_limit(text, ns) ?:
		       *ns < NS_PER_S	  ? "it is too short; use at least 1s" :
					    NULL;
}

static const char *set_device(const char *text)
{
	size_t length = strcspn(text, ":/");
	uint64_t port = 0;

	if (!length || length >= sizeof(parsed.port.device) ||
	    (text[length] && parse_positive(text + length + 1, UINT8_MAX, &port)))
		return "write it as NAME or NAME:PORT, such as mlx5_0:1";
	snprintf(parsed.port.device, sizeof(parsed.port.device), "%.*s", (int)length, text);
	parsed.port.port = port;
	return NULL;
}

/* Copies the next item of a list to @item, turning hyphens into underscores. False at the end. */
static bool next_item(const char **list, char *item, size_t size)
{
	size_t length;

	*list += strspn(*list, LIST_SEPARATORS);
	length = strcspn(*list, LIST_SEPARATORS);
	snprintf(item, size, "%.*s", (int)length, *list);
	for (; (item = strchr(item, '-')); item++)
		*item = '_';
	*list += length;
	return length;
}

static const char *set_designs(const char *text)
{
	char item[32];

	parsed.designs = 0;
	while (next_item(&text, item, sizeof(item))) {
		int design = 0;

		while (strcasecmp(item, design_name(design)) != 0)
			if (++design == NR_DESIGNS)
				return cli_unknown_value;
		parsed.designs |= 1U << design;
	}
	return parsed.designs ? NULL : cli_unknown_value;
}

static const char *set_hit_rates(const char *text)
{
	static const char malformed[] = "list up to 8 whole percentages, such as 100%,90%,0%";
	char item[32];

	parsed.hit_percents[0] = 100;
	parsed.nr_hit_rates = 1;
	if (!text[strspn(text, LIST_SEPARATORS)])
		return malformed;
	while (next_item(&text, item, sizeof(item))) {
		uint64_t percent;
		double share;

		if (parse_share(item, &share) || fabs(remainder(share * 100, 1)) > 1e-6)
			return malformed;

		/* Add the rate unless it is already in the list. */
		percent = llround(share * 100);
		if (FIND(listed, parsed.hit_percents, parsed.nr_hit_rates, *listed == percent))
			continue;
		if (parsed.nr_hit_rates == MAX_HIT_RATES)
			return malformed;
		parsed.hit_percents[parsed.nr_hit_rates++] = percent;
	}
	return NULL;
}

/* A number that may be 0. Switches' manuals often give a traffic class in hexadecimal. */
static bool parse_field(const char *text, unsigned long max, int *field)
{
	const char *digits = text + strspn(text, " \t");
	char *end;
	unsigned long value = strtoul(digits, &end, strncasecmp(digits, "0x", 2) ? 10 : 16);

	*field = (int)value;
	return isdigit((unsigned char)*digits) && !end[strspn(end, " \t\r\n")] && value <= max;
}

static const char *set_gid_index(const char *text)
{
	return parse_field(text, UINT8_MAX, &parsed.port.gid_index) ?
		       NULL :
		       "write a whole number from 0 to 255";
}

static const char *set_traffic_class(const char *text)
{
	return parse_field(text, MAX_TRAFFIC_CLASS, &parsed.port.path.traffic_class) ?
		       NULL :
		       "write a whole number from 0 to 255: four times the DSCP, plus 2 for ECN, such as 106 for DSCP 26";
}

static const char *set_service_level(const char *text)
{
	return parse_field(text, MAX_SERVICE_LEVEL, &parsed.port.path.service_level) ?
		       NULL :
		       "write a whole number from 0 to 15";
}

static const char *design_at(size_t index)
{
	return index < NR_DESIGNS ? design_name(index) : NULL;
}

static const char *parse_output(const char *text, const char **path)
{
	return strcmp(text, "-") ? parse_path(text, path) : NULL;
}

static struct cli_option option_table[] = {
	{ .heading = "Connecting" },
	{ "device", 0, "NAME[:PORT]", ADAPTER_COMMANDS,
	  "use this adapter (default: the one that has the IP address)", .custom = set_device },
	{ "gid-index", 0, "N", ADAPTER_COMMANDS,
	  "use this entry in the port's table of RDMA addresses (default: RoCE v2 for the IP address)",
	  .custom = set_gid_index },
	{ "traffic-class", 0, "N", ADAPTER_COMMANDS,
	  "mark packets with this traffic class, which is 4 times the DSCP plus the ECN bits (default: as rdma_cm would)",
	  .custom = set_traffic_class },
	{ "service-level", 0, "N", ADAPTER_COMMANDS,
	  "use this service level, which on RoCE is the VLAN priority (default: as rdma_cm would)",
	  .custom = set_service_level },
	{ "timeout", 0, "TIME", ADAPTER_COMMANDS,
	  "give up if the other end is silent for this long",
	  .integer = { parse_timeout, &parsed.timeout_ns }, .default_value = "10s" },
	{ "max-sessions", 0, "N", "serve", "run at most this many peers at the same time",
	  .count = { parse_positive, &parsed.max_sessions, 1024 }, .default_value = "32" },

	{ .heading = "Measuring" },
	{ "wait", 0, "MODE", "lop, barrier, channel", "how to wait for operations to complete",
	  .choice = { wait_modes, &busy_poll }, .default_value = "event" },
	{ "peers", 0, "N", "profile, lop, barrier",
	  "spread this many peers over the addresses (default: one per address, or 8 if there are fewer than three)",
	  .count = { parse_positive, &parsed.peers, MAX_PEERS } },
	{ "rounds", 0, "N", "profile, lop, barrier", "take this many timings for each data point",
	  .count = { parse_positive, &parsed.rounds, MAX_ROUNDS }, .default_value = "200" },
	{ "size", 0, "BYTES", "lop", "the size of the small messages",
	  .count = { parse_size, &parsed.size, MAX_LOP_MESSAGE_BYTES }, .default_value = "8" },
	{ "duration", 'd', "TIME", "profile, channel",
	  "aim to finish in this time (default: 50s for profile, 30s for channel)",
	  .integer = { parse_time_limit, &parsed.duration_ns } },
	{ "min-size", 0, "BYTES", "channel", "the smallest message size",
	  .count = { parse_size, &parsed.min_size, MAX_MESSAGE_BYTES }, .default_value = "16" },
	{ "max-size", 0, "BYTES", "profile, channel", "the largest message size",
	  .count = { parse_size, &parsed.max_size, MAX_MESSAGE_BYTES }, .default_value = "4M" },
	{ "block", 0, "BYTES", "channel", "the block size of strided (non-contiguous) data",
	  .count = { parse_size, &parsed.block, MAX_MESSAGE_BYTES }, .default_value = "1K" },
	{ "designs", 0, "LIST", "channel", "measure only these ways of sending a message",
	  .custom = set_designs, .value_name = design_at },
	{ "hit-rates", 0, "LIST", "channel",
	  "measure zero-copy at these hit rates of the memory registration cache",
	  .custom = set_hit_rates, .default_value = "100%,90%,0%" },

	{ .heading = "Saved timings" },
	{ "save", 0, "FILE", "lop", "save the raw timings to this file",
	  .text = { parse_path, &parsed.save } },
	{ "from", 0, "FILE", "lop, lop --from",
	  "fit the model to saved timings instead of measuring",
	  .text = { parse_path, &parsed.from } },

	{ .heading = "Output" },
	{ "json", 0, NULL, NULL, "print JSON", .set = &parsed.json },
	{ "output", 'o', "FILE", RESULT_COMMANDS, "write the result, or the profile, to this file",
	  .text = { parse_output, &parsed.output } },
	{ "html", 0, "FILE", RESULT_COMMANDS, "also write a web page with plots",
	  .text = { parse_path, &parsed.html } },
	{ "progress", 0, NULL, RESULT_COMMANDS,
	  "show progress even if standard error is not a terminal", .set = &parsed.progress },
	CLI_HELP,
	CLI_VERSION,
};

static struct cli cli = {
	.program = "laws-rdma",
	.help_start =
		"Usage: laws-rdma COMMAND [OPTION...] ADDRESS...\n"
		"\n"
		"Benchmark this host's RDMA adapter against peers that run 'laws-rdma serve'.\n"
		"A benchmark saturates the link and loads the peers. An ADDRESS is HOST,\n"
		"HOST:PORT or [IPv6]:PORT, and the default TCP port is " DEFAULT_PORT ".\n"
		"\n"
		"Commands:\n",
	.help_end = "\n"
		    "'laws-rdma COMMAND --help' lists only that command's options.\n"
		    "Exit status: 0 success, 1 failure, 2 wrong usage. See also laws-rdma(8).\n",
	.options = option_table,
	.nr_options = ARRAY_SIZE(option_table),
	.commands = commands,
	.nr_commands = ARRAY_SIZE(commands),
	.command_size = sizeof(*commands),
};

/* Parses the words that are not options: the command, then the addresses. */
static enum status parse_words(struct request *r, struct error *error)
{
	int task = cli_find_command(&cli);

	if (!cli.nr_words)
		return fail(error, STATUS_USAGE, "no command was given; see 'laws-rdma --help'");
	if (task < 0)
		return fail(error, STATUS_USAGE, "unknown command '%.80s'; see 'laws-rdma --help'",
			    *cli.words);
	if (cli.nr_words - 1 > MAX_PEERS)
		return fail(error, STATUS_USAGE, "too many addresses; give at most %d", MAX_PEERS);
	r->task = task;
	for (size_t i = 1; i < cli.nr_words; i++) {
		const char *problem = parse_address(cli.words[i], &r->addresses[r->nr_addresses++]);

		if (problem)
			return fail(error, STATUS_USAGE, "invalid address '%.80s': %s",
				    cli.words[i], problem);
	}
	return STATUS_OK;
}

static bool names_a_file_twice(const struct request *r)
{
	const char *paths[] = { r->from, r->save, r->output, r->html,
				r->output && r->task != TASK_PROFILE ? NULL : "/dev/fd/1" };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		for (size_t j = 0; j < i; j++)
			if (is_same_file(paths[i], paths[j]) ||
			    (paths[i] && paths[j] && !strcmp(paths[i], paths[j])))
				return true;
	return false;
}

/* Explains why the options and addresses do not go together, or returns NULL. */
static const char *find_conflict(const struct request *r)
{
	if (names_a_file_twice(r))
		return "two options, or an option and a redirection, name the same file; give each a different name";
	if (r->from && r->nr_addresses)
		return "--from reads saved timings instead of measuring; give --from or addresses, not both";
	if (!r->nr_addresses && r->task == TASK_SERVE)
		return "no address was given; give the address of this host to listen on";
	if (!r->nr_addresses && !r->from)
		return "no address was given; give the address of a peer that runs 'laws-rdma serve'";
	if (r->nr_addresses > 1 && (r->task == TASK_SERVE || r->task == TASK_CHANNEL))
		return "this command takes one address; leave out the others";
	if (r->peers < r->nr_addresses)
		return "there are more addresses than --peers; raise --peers, or leave it out";
	if (r->peers < LOP_MIN_PEERS && r->task != TASK_BARRIER)
		return "fitting the model needs at least 3 peers; raise --peers (one address can run several)";
	if (r->min_size > r->max_size || (r->task == TASK_PROFILE && r->min_size == r->max_size))
		return "--max-size is too small; raise it above the smallest message size";
	if (r->task == TASK_PROFILE && !r->output)
		return "'laws-rdma profile' needs a file to write; give -o FILE";
	return NULL;
}

enum status request_parse(struct request *r, int argc, char **argv, struct error *error)
{
	const char *conflict;

	parsed = (struct request){ &cli, .port = { .gid_index = -1, .path = PATH_UNCHOSEN },
				   .designs = (1U << NR_DESIGNS) - 1 };
	if (cli_parse(&cli, argc, argv, error))
		return STATUS_USAGE;
	*r = parsed;
	r->task = TASK_HELP; /* --help and --version override the command */
	if (!cli.info && parse_words(r, error))
		return STATUS_USAGE;
	if (r->task >= TASK_HELP)
		return STATUS_OK;
	if (cli_check_options(&cli,
			      r->task == TASK_LOP && r->from ? "lop --from" :
							       commands[r->task].cli.name,
			      error))
		return STATUS_USAGE;

	r->benchmark = commands[r->task].benchmark;
	r->busy_poll = busy_poll;
	r->progress |= isatty(STDERR_FILENO);
	if (!r->duration_ns)
		r->duration_ns = (r->task == TASK_PROFILE ? 50 : 30) * NS_PER_S;
	if (!r->peers)
		r->peers = r->nr_addresses < LOP_MIN_PEERS ? DEFAULT_PEERS : r->nr_addresses;
	conflict = find_conflict(r);
	return conflict ? fail(error, STATUS_USAGE, "%s", conflict) : STATUS_OK;
}
