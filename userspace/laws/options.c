// SPDX-License-Identifier: GPL-2.0-only
/* The tables of the commands and options of laws. util/cli.h explains their columns. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "laws/commands.h"
#include "offloads/catalogue.h"
#include "offloads/trial.h"
#include "util/cli.h"
#include "util/plain_text.h"

#define MAX_TIER_BYTES 64

/* The table of options stores its values here. */
static struct options parsed;

static command_fn print_info;

static const struct {
	struct cli_command cli;
	command_fn *run;
} commands[] = {
	[COMMAND_REPORT] = { { "report", "[FILE...]",
			       "measure, or read recordings, and give a verdict" },
			     run_report },
	[COMMAND_STAT] = { { "stat", "[FILE] [INTERVAL [COUNT]]", "print one line per interval" },
			   run_stat },
	[COMMAND_TOP] = { { "top", "[FILE] [INTERVAL [COUNT]]",
			    "show the costs by process, cgroup or device" },
			  run_top },
	[COMMAND_RECORD] = { { "record", "-o FILE [INTERVAL]", "save measurements to a recording" },
			     run_record },
	[COMMAND_COMPARE] = { { "compare", "BEFORE AFTER",
				"show the effect of a change, from two recordings" },
			      run_compare },
	[COMMAND_TRY] = { { "try", "NAME",
			    "test a setting on the live traffic, and then restore it; choose from: " LIVE_TRIAL_NAMES },
			  run_try },
	[COMMAND_STACKS] = { { "stacks", "FILE",
			       "give a first answer from a flame graph's folded stacks" },
			     run_stacks },
	[COMMAND_MODEL] = { { "model", NULL,
			      "predict from --gamma and --sigma, without measuring" },
			    run_model },
	[COMMAND_DOCTOR] = { { "doctor", NULL, "check whether laws can measure on this host" },
			     run_doctor },
	[COMMAND_HELP] = { { "help", NULL, "print this help" }, print_info },
	[COMMAND_VERSION] = { { "version", NULL, "print the version" }, print_info },
};

static const struct cli_choice views[] = {
	{ "process", VIEW_PROCESS, "processes" },
	{ "cgroup", VIEW_CGROUP, "cgroups" },
	{ "device", VIEW_DEVICE, "devices" },
	{},
};

static const struct cli_choice sweep_axes[] = {
	{ "gamma", SWEEP_GAMMA, "γ" },
	{ "sigma", SWEEP_SIGMA, "σ" },
	{ "alpha", SWEEP_ALPHA, "α" },
	{},
};

static const struct cli_choice colors[] = {
	{ "auto", COLOR_AUTO },
	{ "always", COLOR_ALWAYS },
	{ "never", COLOR_NEVER },
	{},
};

static const char *set_cpus(const char *text)
{
	return parse_cpu_list(text, &parsed.cpus);
}

static const char *add_pids(const char *text)
{
	return parse_pids(text, &parsed.scope);
}

static const char *set_cgroup(const char *text)
{
	if (parsed.source.cgroup)
		return "only one cgroup can be selected; name a parent that contains both";
	parsed.source.cgroup = text;
	return *text ? NULL : "name a cgroup, such as system.slice/nginx.service";
}

static const char *add_profile(const char *text)
{
	if (parsed.profile_paths[1])
		return "too many profiles; give at most one from 'laws compare' and one from laws-rdma";
	return parse_path(text, &parsed.profile_paths[!!parsed.profile_paths[0]]);
}

static const char *offload_name(size_t index)
{
	return catalogue[index].name;
}

static const char *set_offload(const char *text)
{
	const struct offload_rule *rule = catalogue_find(text);

	if (!rule)
		return cli_unknown_value;
	if (parsed.what_if.offload && parsed.what_if.offload != rule->name)
		return "only one offload can be explained at a time; use --json to see them all";
	parsed.what_if.offload = rule->name;
	return NULL;
}

static const char *add_card(const char *text)
{
	if (parsed.what_if.nr_cards == MAX_CARDS)
		return "too many cards; give at most 16";
	parsed.card_names[parsed.what_if.nr_cards++] = text;
	return NULL;
}

static const char *add_allowed(const char *text)
{
	char *list = plain_text(text), *rest = list;
	const struct offload_rule *rule = NULL;
	const char *name;

	while ((name = catalogue_next_name(&rest)) && (rule = catalogue_find(name)))
		parsed.what_if.allowed |= catalogue_bit(rule);
	free(list);
	return rule ? NULL : cli_unknown_value;
}

static const char *set_servers(const char *text)
{
	return parse_servers(text, &parsed.what_if.servers);
}

static const char *set_period(const char *text)
{
	return parse_count(text, &parsed.period);
}

static const char *set_tier(const char *text)
{
	static char tier[MAX_TIER_BYTES + 1];
	char *plain = plain_text(text), *name = trim(plain);
	size_t length = (size_t)snprintf(tier, sizeof(tier), "%s", name);

	free(plain);
	parsed.source.tier = tier;
	if (length > MAX_TIER_BYTES)
		return "it is too long; use at most 64 bytes";
	return length ? NULL : "name a tier, such as web";
}

static const char *parse_sample_rate(const char *text)
{
	const char *problem = parse_count(text, &parsed.source.sample_rate);

	return problem || parsed.source.sample_rate > 4000 ?
		       "it is not a whole number from 1 to 4000" :
		       NULL;
}

static const char *parse_load(const char *text, double *load)
{
	const char *problem = parse_share(text, load);

	return problem ?: *load >= 0.01 ? NULL : "it is below 1%; write a load such as 60% or 0.6";
}

static const char *set_server_cost(const char *text)
{
	return parse_price(text, &parsed.server_cost);
}

static const char *set_card_price(const char *text)
{
	return parse_price(text, &parsed.card_price);
}

static const char *parse_benefit(const char *text, double *benefit)
{
	return parse_ratio(text, benefit) ?: *benefit ? NULL : "it must be above 0, such as 10%";
}

static const char *parse_output(const char *text, const char **path)
{
	*path = NULL;
	return strcmp(text, "-") ? parse_path(text, path) : NULL;
}

static struct cli_option option_table[] = {
	{ .heading = "Measuring" },
	{ "duration", 'd', "TIME", "report, record, try, doctor",
	  "measure for this long, such as 5, 90s or 10m",
	  .integer = { parse_duration, &parsed.duration_ns } },
	{ "interval", 'i', "TIME", "stat, top, record",
	  "the time between measurements; the same as giving INTERVAL",
	  .integer = { parse_duration, &parsed.source.period_ns } },
	{ "link", 0, "NAME", "report, stat, top, record, compare, try, doctor",
	  "treat this network device as the host's only link, even if it is lo",
	  .text = { parse_text, &parsed.source.link } },
	{ "cpus", 0, "LIST", "report, stat, compare, doctor",
	  "count only these CPUs, such as 0-3,8; for a self-test, load them", .custom = set_cpus },
	{ "pid", 0, "LIST", "report, stat, top", "report only on these processes, such as 812,813",
	  .custom = add_pids },
	{ "cgroup", 0, "PATH", "report, stat, top, compare",
	  "report only on this cgroup and its descendants", .custom = set_cgroup },
	{ "by", 0, "KIND", "report, stat, top, record",
	  "add a table that breaks the costs down by KIND", .choice = { views, &parsed.view } },
	{ "budget", 0, "PERCENT", "report, stat, top, record",
	  "limit the cost of measuring to this percentage of the busy CPU time (default: 1 for record, otherwise no limit)",
	  .real = { parse_budget, &parsed.source.budget } },
	{ "no-module", 0, NULL, "report, stat, record, try",
	  "estimate from stack samples, without the kernel module",
	  .set = &parsed.source.no_module },
	{ "no-sampler", 0, NULL, "report, record, try",
	  "do not sample kernel stacks; offloads are then not ranked", .set = &parsed.no_sampler },
	{ "sample-rate", 0, "HZ", "report, record, try",
	  "stack samples a second on each CPU, up to 4000; more narrow a short run's ranges",
	  .custom = parse_sample_rate },
	{ "calibrate", 0, NULL, "report, record",
	  "first run a short benchmark that makes the predictions for sendfile and GRO more precise",
	  .set = &parsed.source.calibrate },
	{ "self-test", 0, NULL, "doctor",
	  "also check the accuracy and the cost of measuring, with test traffic on loopback",
	  .set = &parsed.self_test },

	{ .heading = "Predicting" },
	{ "link-speed", 0, "RATE", NULL, "use this as the link's speed, such as 25G or 3GB/s",
	  .real = { parse_rate, &parsed.what_if.link_speed } },
	{ "nic-rate", 0, "RATE", "report, stat, top, model",
	  "the highest rate that the offload NIC can handle, such as 100G",
	  .real = { parse_rate, &parsed.what_if.nic_rate } },
	{ "alpha", 0, "RATIO", "report, stat, top, model",
	  "the speed of all the CPUs divided by the offload NIC's speed; an alternative to --nic-rate",
	  .real = { parse_ratio, &parsed.what_if.alpha } },
	{ "beta", 0, "RATIO", "report, stat, top, model",
	  "the share of the offloaded work that the NIC still has to do",
	  .real = { parse_ratio, &parsed.what_if.beta } },
	{ "offload-share", 0, "RATIO", "report, stat, top, model",
	  "the share of the network overhead that the NIC takes over, such as 0.4 or 40%",
	  .real = { parse_share, &parsed.what_if.share } },
	{ "profile", 0, "FILE", "report, stat, top",
	  "predict from the measurements in a file written by 'laws compare --save' or 'laws-rdma profile'",
	  .custom = add_profile },
	{ "offload", 0, "NAME", "report, compare",
	  "explain the prediction for one offload; in compare, name the change that was made",
	  .custom = set_offload, .value_name = offload_name },

	{ .heading = "Deciding" },
	{ "card", 0, "NAME|FILE", "report, stat, top, compare",
	  "judge this card file, or the class modern, tls, rdma, dpu or toe; may be repeated (default: every class)",
	  .custom = add_card },
	{ "allow", 0, "LIST", "report, stat, top, compare",
	  "also count these changes, which need modified applications, peers or kernels",
	  .custom = add_allowed, .value_name = offload_name },
	{ "servers", 0, "N", "report",
	  "the number of servers like this one or, with several recordings, in the whole fleet",
	  .custom = set_servers },
	{ "target-load", 0, "RATIO", "report",
	  "how busy a server's CPUs may be in the busiest hour, such as 60%",
	  .real = { parse_load, &parsed.what_if.target_load } },
	{ "server-cost", 0, "PRICE", "report, stat, top",
	  "what one server costs, such as 12000 or 12k", .custom = set_server_cost },
	{ "card-price", 0, "PRICE", "report, stat, top",
	  "what one card costs, instead of any price in its file; needs --server-cost",
	  .custom = set_card_price },

	{ .heading = "Recordings" },
	{ "from", 0, "WHEN", "report, stat, top, compare",
	  "start reading at this time, such as '2026-12-25 14:00', 14:00, +10m (after the start) or -1h (before the end)",
	  .text = { parse_text, &parsed.source.from } },
	{ "to", 0, "WHEN", "report, stat, top, compare", "stop reading at this time",
	  .text = { parse_text, &parsed.source.to } },
	{ "period", 0, "N", "report",
	  "if the host's links, CPUs or settings changed, judge this period (default: the one with the most traffic)",
	  .custom = set_period },
	{ "no-background-fit", 0, NULL, "report, compare",
	  "do not estimate background work; count it as application time",
	  .set = &parsed.no_background_fit },
	{ "tier", 0, "NAME", "record",
	  "the group of like servers that this host is in, for a report on several recordings",
	  .custom = set_tier },
	{ "max-size", 0, "SIZE", "record",
	  "delete the oldest measurements to stay within this size",
	  .integer = { parse_file_size, &parsed.max_bytes }, .default_value = "2G" },
	{ "append", 0, NULL, "record", "if the recording exists, add to it",
	  .set = &parsed.append },
	{ "force", 0, NULL, "record", "if the recording exists, replace it", .set = &parsed.force },
	{ "save", 0, "FILE", "compare, try",
	  "save the effect of the change, for use with --profile",
	  .text = { parse_path, &parsed.save } },
	{ "same-workload", 0, NULL, "compare", "assume that both recordings had the same workload",
	  .set = &parsed.same_workload },

	{ .heading = "Trying a setting" },
	{ "yes", 'y', NULL, "try", "start the trial without asking", .set = &parsed.yes },
	{ "allow-reset", 0, NULL, "try",
	  "also try a setting that may reset the link each time that it changes",
	  .set = &parsed.allow_reset },
	{ "keep", 0, NULL, "try",
	  "keep the change, if the trial runs to its end and the result is not worse",
	  .set = &parsed.keep },
	{ "restore", 0, NULL, "try", "restore the settings that an earlier trial has left changed",
	  .set = &parsed.restore },

	{ .heading = "Model" },
	{ "gamma", 0, "RATIO", "model", "application time divided by network overhead",
	  .real = { parse_ratio, &parsed.gamma } },
	{ "sigma", 0, "RATIO", "model",
	  "the rate that the CPUs could reach if they did only networking, divided by the link's rate",
	  .real = { parse_ratio, &parsed.sigma } },
	{ "sweep", 0, "NAME", "model", "print the gain in peak throughput as this ratio varies",
	  .choice = { sweep_axes, &parsed.sweep } },
	{ "min-benefit", 0, "RATIO", "model",
	  "show the range of gamma that gains at least this much",
	  .real = { parse_benefit, &parsed.min_benefit }, .default_value = "10%" },

	{ .heading = "Output" },
	{ "json", 0, NULL, NULL, "print JSON; stat, top and record print one object per line",
	  .set = &parsed.json },
	{ "verbose", 'v', NULL, "report, compare",
	  "also show the kinds of work, every offload and the minor warnings",
	  .set = &parsed.verbose },
	{ "csv", 0, NULL, "report, stat", "print CSV", .set = &parsed.csv },
	{ "html", 0, "FILE", "report, model", "also write a web page with charts",
	  .text = { parse_path, &parsed.html } },
	{ "output", 'o', "FILE", NULL, "write the result, or the recording, to this file",
	  .text = { parse_output, &parsed.output } },
	{ "color", 0, "WHEN", NULL, "when to print the verdict in bold",
	  .choice = { colors, &parsed.color }, .default_value = "auto" },
	CLI_HELP,
	CLI_VERSION,
};

static struct cli cli = {
	.program = "laws",
	.help_start =
		"Usage: laws [COMMAND] [OPTION...] [ARGUMENT...] [-- PROGRAM...]\n"
		"\n"
		"Measure the CPU time per byte that goes to networking (network overhead) and to\n"
		"everything else (application time), and predict the gain from an offload NIC.\n"
		"The default command, report, measures for 5 seconds or until PROGRAM exits.\n"
		"\n"
		"Commands:\n",
	.help_end = "\n"
		    "'laws COMMAND --help' lists only that command's options. See also laws(8).\n"
		    "Exit status: 0 success, 1 failure, 2 wrong usage, 3 module unavailable,\n"
		    "4 permission denied, 5 inconclusive self-test.\n",
	.options = option_table,
	.nr_options = ARRAY_SIZE(option_table),
	.commands = commands,
	.nr_commands = ARRAY_SIZE(commands),
	.command_size = sizeof(*commands),
};

static enum status print_info(const struct options *o, struct output *output, struct error *error)
{
	cli_print_info(&cli, output_begin(output));
	return STATUS_OK;
}

static bool is_regular_file(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode);
}

/* A word that is a valid time is taken as the interval, even if a file has that name. */
static bool names_recording(const char *word)
{
	int64_t ignored;

	return parse_duration(word, &ignored) &&
	       (is_regular_file(word) || strchr(word, '/') || isalpha((unsigned char)*word));
}

static enum status parse_tried(struct options *o, const char *word, struct error *error)
{
	char *name = plain_text(word);

	o->tried = catalogue_find(trim(name));
	free(name);
	if (o->tried)
		return STATUS_OK;
	return fail(error, STATUS_USAGE,
		    "there is no change named '%.80s' to try; choose from: " LIVE_TRIAL_NAMES,
		    word);
}

/* Parses the words after the command: recordings, an interval and a count, or a change. */
static enum status parse_operands(struct options *o, char **word, char **end, struct error *error)
{
	bool repeats = o->command == COMMAND_STAT || o->command == COMMAND_TOP;
	const char *problem = NULL;

	if (o->command == COMMAND_TRY && word < end && parse_tried(o, *word++, error))
		return STATUS_USAGE;
	o->files = word;
	if (o->command == COMMAND_REPORT || o->command == COMMAND_COMPARE ||
	    o->command == COMMAND_STACKS)
		word = end;
	else if (repeats && word < end && names_recording(*word))
		word++;
	o->nr_files = word - o->files;

	if ((repeats || o->command == COMMAND_RECORD) && word < end && !o->source.period_ns)
		problem = parse_duration(*word++, &o->source.period_ns);
	if (repeats && word < end && !problem)
		problem = parse_count(*word++, &o->count);
	if (problem)
		return fail(error, STATUS_USAGE, "invalid argument '%.80s': %s", word[-1], problem);
	if (word < end && o->command != COMMAND_HELP)
		return fail(error, STATUS_USAGE, "unexpected argument '%.80s'; see 'laws --help'",
			    *word);
	return STATUS_OK;
}

/* The command is report if it is left out, so the first word may also be a recording. */
static enum status parse_command(struct options *o, struct error *error)
{
	int command = cli_find_command(&cli);

	if (command < 0 && cli.nr_words && !is_regular_file(*cli.words) &&
	    !strpbrk(*cli.words, "./"))
		return fail(
			error, STATUS_USAGE,
			"unknown command '%.80s'; see 'laws --help' for the commands, or put a program to run after --",
			*cli.words);
	o->command = command < 0 ? COMMAND_REPORT : command;
	return parse_operands(o, cli.words + (command >= 0), cli.words + cli.nr_words, error);
}

/* Checks the options together, and fills in the members that depend on several of them. */
static enum status finish_options(struct options *o, struct error *error)
{
	enum status status = cli_check_options(&cli, commands[o->command].cli.name, error);
	const char *conflict = options_conflict(o);

	if (!status && conflict)
		return fail(error, STATUS_USAGE, "%s", conflict);
	status = status ?: options_check_files(o, error);
	for (size_t i = 0; !status && i < ARRAY_SIZE(o->profile_paths) && o->profile_paths[i]; i++)
		status = profile_read(o->profile_paths[i], &o->profiles, error);
	if (!status)
		status = options_read_cards(o, error);
	o->what_if.change_profile = o->profiles.has_change ? &o->profiles.change : NULL;
	o->what_if.rdma_profile = o->profiles.has_rdma ? &o->profiles.rdma : NULL;
	if (o->append || o->force)
		o->if_present = o->append ? PRESENT_APPEND : PRESENT_REPLACE;
	if (o->command == COMMAND_RECORD) {
		o->recording = o->output;
		o->output = NULL;
	}
	return status;
}

enum status options_parse(struct options *o, int argc, char **argv, struct error *error)
{
	enum status status;

	parsed = (struct options){ .what_if = { NAN, NAN, NAN, NAN, NAN },
				   .source.budget = NAN,
				   .gamma = NAN,
				   .sigma = NAN };
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "--")) {
			parsed.program = argv + i + 1;
			argc = i;
		}
	}
	status = cli_parse(&cli, argc, argv, error);
	*o = parsed;
	if (!status && o->append && o->force)
		return fail(error, STATUS_USAGE,
			    "--append keeps the file and --force replaces it; give only one");

	/* --help and --version override the command, and skip the remaining checks. */
	o->command = COMMAND_HELP;
	if (!status && !cli.info)
		status = parse_command(o, error);
	if (!status && o->command < COMMAND_HELP)
		status = finish_options(o, error);
	o->run = commands[o->command].run;
	return status;
}
