// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <math.h>
#include <string.h>

#include "cli/options.h"
#include "cli/values.h"
#include "store/rdma_profile.h"

#define REPORT (1 << COMMAND_REPORT)
#define STAT (1 << COMMAND_STAT)
#define MODEL (1 << COMMAND_MODEL)
#define LIVE (REPORT | STAT | 1 << COMMAND_TOP)
#define ALL (LIVE | MODEL)

#define SEE_HELP "see 'laws --help'"

enum {
	OPT_LINK = 256,
	OPT_CPUS,
	OPT_PID,
	OPT_CGROUP,
	OPT_BY,
	OPT_LINK_SPEED,
	OPT_NIC_RATE,
	OPT_ALPHA,
	OPT_BETA,
	OPT_SHARE,
	OPT_PROFILE,
	OPT_GAMMA,
	OPT_SIGMA,
	OPT_SWEEP,
	OPT_MIN_BENEFIT,
	OPT_JSON,
	OPT_COLOR,
};

/* Parsing, checking and the help all come from this. */
static const struct flag {
	int id;
	unsigned int commands;
	const char *name, *value, *help;
	const char *section; /* that starts here */
} flags[] = {
	{ 'd', REPORT, "duration", "TIME", "measure for this long: 5, 90s, 10m", "Measuring" },
	{ OPT_LINK, LIVE, "link", "NAME", "treat this device as the link (lo too)" },
	{ OPT_CPUS, REPORT | STAT, "cpus", "LIST", "count only these CPUs: 0-3,8" },
	{ OPT_PID, LIVE, "pid", "LIST", "judge only these processes: 812,813" },
	{ OPT_CGROUP, LIVE, "cgroup", "PATH", "judge only this cgroup and those under it" },
	{ OPT_BY, LIVE, "by", "WHAT", "add a row for each process, cgroup or device" },
	{ OPT_LINK_SPEED, ALL, "link-speed", "RATE", "the link's speed: 25G, 3GB/s", "What if" },
	{ OPT_NIC_RATE, ALL, "nic-rate", "RATE", "the most that the offload NIC handles: 100G" },
	{ OPT_ALPHA, ALL, "alpha", "A", "or: the speed of all CPUs over the NIC's" },
	{ OPT_BETA, ALL, "beta", "B", "the share of offloaded work that the NIC still does" },
	{ OPT_SHARE, ALL, "offload-share", "P", "the share of the overhead offloaded: 0.4, 40%" },
	{ OPT_PROFILE, LIVE, "profile", "FILE", "price RDMA by this file from laws-rdma profile" },
	{ OPT_GAMMA, MODEL, "gamma", "G", "application time over network overhead", "Model" },
	{ OPT_SIGMA, MODEL, "sigma", "S", "the host's rate with no application over the link's" },
	{ OPT_SWEEP, MODEL, "sweep", "RATIO", "tabulate the benefit by gamma, sigma or alpha" },
	{ OPT_MIN_BENEFIT, MODEL, "min-benefit", "B", "show which gammas gain this much (10%)" },
	{ OPT_JSON, ALL, "json", NULL, "print JSON; stat and top print one object a line",
	  "Output" },
	{ 'o', ALL, "output", "FILE", "write to this file" },
	{ OPT_COLOR, ALL, "color", "WHEN", "auto, always or never" },
	{ 'h', ALL, "help", NULL, "print this help" },
	{ 'V', ALL, "version", NULL, "print the version" },
};

static const char *const commands[] = {
	[COMMAND_REPORT] = "report", [COMMAND_STAT] = "stat", [COMMAND_MODEL] = "model",
	[COMMAND_TOP] = "top",	     [COMMAND_HELP] = "help", [COMMAND_VERSION] = "version",
};

void options_print_help(FILE *out)
{
	fputs("Usage: laws [report] [-d TIME | -- COMMAND...]   measure, then give the verdict\n"
	      "       laws stat [INTERVAL [COUNT]]              one line an interval\n"
	      "       laws top [INTERVAL [COUNT]]               processes, cgroups and devices, live\n"
	      "       laws model --gamma G --sigma S            the model alone\n"
	      "\n"
	      "Measure what networking and applications cost the CPUs per byte, and predict\n"
	      "what an offload NIC would gain. With no arguments, report on 5 seconds.\n",
	      out);
	for (const struct flag *flag = flags; flag < flags + ARRAY_SIZE(flags); flag++) {
		char usage[40] = "";

		if (flag->section)
			fprintf(out, "\n%s:\n", flag->section);
		if (flag->id < OPT_LINK)
			append(usage, sizeof(usage), "-%c, ", flag->id);
		append(usage, sizeof(usage), "--%s %s", flag->name, flag->value ?: "");
		fprintf(out, "  %-22s%s\n", usage, flag->help);
	}
	fputs("\nExit status: 0 done, 1 failed, 2 wrong usage, 3 no module, 4 not permitted.\n"
	      "See laws(8) for more.\n",
	      out);
}

static int find_word(const char *word, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!strcasecmp(word, words[i]))
			return (int)i;
	return -1;
}

static const char *parse_sweep(const char *text, enum sweep *sweep)
{
	static const char *const words[] = { "gamma", "sigma", "alpha", "γ", "σ", "α" };
	int found = find_word(text, words, ARRAY_SIZE(words));

	*sweep = SWEEP_GAMMA + found % 3;
	return found < 0 ? "choose gamma, sigma or alpha" : NULL;
}

static const char *parse_color(const char *text, enum color *color)
{
	static const char *const words[] = { "auto", "always", "never" };
	int found = find_word(text, words, ARRAY_SIZE(words));

	*color = found < 0 ? COLOR_AUTO : found;
	return found < 0 ? "choose auto, always or never" : NULL;
}

static const char *parse_view(const char *text, enum view *view)
{
	static const char *const words[] = { "process",	  "cgroup",  "device",
					     "processes", "cgroups", "devices" };
	int found = find_word(text, words, ARRAY_SIZE(words));

	*view = VIEW_PROCESS + found % 3;
	return found < 0 ? "choose process, cgroup or device" : NULL;
}

static const char *parse_value(struct options *o, int id, const char *text)
{
	switch (id) {
	case 'd':
		return parse_duration(text, &o->duration_ns);
	case 'o':
		o->output = strcmp(text, "-") ? text : NULL;
		return *text ? NULL : "name a file";
	case OPT_LINK:
		o->link = text;
		return NULL;
	case OPT_CPUS:
		return parse_cpu_list(text, &o->cpus);
	case OPT_PID:
		return parse_pids(text, &o->scope);
	case OPT_CGROUP:
		if (o->cgroup)
			return "there is one already; name a cgroup that holds both";
		o->cgroup = text;
		return *text ? NULL : "name a cgroup, as in system.slice/nginx.service";
	case OPT_BY:
		return parse_view(text, &o->view);
	case OPT_LINK_SPEED:
		return parse_rate(text, &o->what_if.link_speed);
	case OPT_NIC_RATE:
		return parse_rate(text, &o->what_if.nic_rate);
	case OPT_ALPHA:
		return parse_ratio(text, &o->what_if.alpha);
	case OPT_BETA:
		return parse_ratio(text, &o->what_if.beta);
	case OPT_SHARE:
		return parse_share(text, &o->what_if.share);
	case OPT_PROFILE:
		o->profile = text;
		return *text ? NULL : "name a file";
	case OPT_GAMMA:
		return parse_ratio(text, &o->gamma);
	case OPT_SIGMA:
		return parse_ratio(text, &o->sigma);
	case OPT_MIN_BENEFIT:
		return parse_ratio(text, &o->min_benefit) ?:
			       o->min_benefit == 0	  ? "it must be above 0, as in 10%" :
							    NULL;
	case OPT_SWEEP:
		return parse_sweep(text, &o->sweep);
	default:
		return parse_color(text, &o->color);
	}
}

/* Sets @given[i] for each flags[i] that appears, and leaves the other words from optind on. */
static enum status parse_flags(struct options *o, int argc, char **argv, bool *given,
			       struct error *error)
{
	struct option table[ARRAY_SIZE(flags) + 1] = {};
	int id;

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		table[i] = (struct option){ flags[i].name, !!flags[i].value, NULL, flags[i].id };

	optind = 0;
	while ((id = getopt_long(argc, argv, ":d:o:hV", table, NULL)) != -1) {
		const struct flag *flag = flags;
		const char *problem = NULL;

		if (id == ':')
			return fail(error, STATUS_USAGE, "%.80s needs a value; " SEE_HELP,
				    argv[optind - 1]);
		if (id == '?' && optopt && optopt < OPT_LINK && optopt != 'h' && optopt != 'V')
			return fail(error, STATUS_USAGE, "unknown option -%c; " SEE_HELP, optopt);
		if (id == '?')
			return fail(error, STATUS_USAGE,
				    "unknown or ambiguous option %.80s; " SEE_HELP,
				    argv[optind - 1]);

		while (flag->id != id)
			flag++;
		given[flag - flags] = true;
		if (flag->value)
			problem = parse_value(o, id, optarg);
		else if (id == OPT_JSON)
			o->json = true;
		else
			o->command = id == 'h' ? COMMAND_HELP : COMMAND_VERSION;
		if (problem)
			return fail(error, STATUS_USAGE, "cannot use --%s '%.80s': %s", flag->name,
				    optarg, problem);
	}
	return STATUS_OK;
}

static enum status parse_words(struct options *o, int count, char **words, struct error *error)
{
	const char *problem = NULL;
	int found, next = 1;
	bool repeats;

	if (!count)
		return STATUS_OK;
	found = find_word(words[0], commands, ARRAY_SIZE(commands));
	if (found < 0)
		return fail(
			error, STATUS_USAGE,
			"unknown command '%.80s'; use report, stat, top or model, or put a program to run after --",
			words[0]);
	o->command = found;

	repeats = o->command == COMMAND_STAT || o->command == COMMAND_TOP;
	if (repeats && next < count)
		problem = parse_duration(words[next++], &o->duration_ns);
	if (repeats && next < count && !problem)
		problem = parse_count(words[next++], &o->count);
	if (problem)
		return fail(error, STATUS_USAGE, "cannot use '%.80s': %s", words[next - 1],
			    problem);
	if (next < count && o->command != COMMAND_HELP)
		return fail(error, STATUS_USAGE, "unexpected argument '%.80s'; " SEE_HELP,
			    words[next]);
	return STATUS_OK;
}

static enum status check_scope(const struct options *o, struct error *error)
{
	bool scoped = o->cgroup || o->scope.nr_pids;

	if (o->cgroup && o->scope.nr_pids)
		return fail(error, STATUS_USAGE,
			    "--pid and --cgroup both say what to judge; give only one");
	if (o->cpus.given && (scoped || o->view))
		return fail(
			error, STATUS_USAGE,
			"processes, cgroups and devices are counted over all CPUs; leave out --cpus");
	if (scoped && o->view == VIEW_DEVICE)
		return fail(
			error, STATUS_USAGE,
			"devices are counted for the whole host; leave out %s, or use --by process",
			o->cgroup ? "--cgroup" : "--pid");
	return STATUS_OK;
}

static enum status check_together(const struct options *o, const bool *given, struct error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (given[i] && !(flags[i].commands & 1 << o->command))
			return fail(error, STATUS_USAGE,
				    "--%s does not apply to 'laws %s'; " SEE_HELP, flags[i].name,
				    commands[o->command]);
	if (o->program && o->command != COMMAND_REPORT)
		return fail(error, STATUS_USAGE, "only 'laws report' runs a command; " SEE_HELP);
	if (o->program && !o->program[0])
		return fail(error, STATUS_USAGE, "nothing follows --; name a command to run");
	if (o->program && o->duration_ns)
		return fail(error, STATUS_USAGE,
			    "-d and a command both set how long to measure; give only one");
	if (!isnan(o->what_if.alpha) && !isnan(o->what_if.nic_rate))
		return fail(error, STATUS_USAGE,
			    "--alpha and --nic-rate both set the NIC's speed; give only one");
	if (o->what_if.beta == 0 && !isnan(o->what_if.nic_rate))
		return fail(
			error, STATUS_USAGE,
			"--beta 0 leaves the NIC no work, which contradicts --nic-rate; give only one");
	return check_scope(o, error);
}

enum status options_parse(struct options *o, int argc, char **argv, struct error *error)
{
	bool given[ARRAY_SIZE(flags)] = {};
	enum status status;

	*o = (struct options){
		.what_if = { NAN, NAN, NAN, NAN, NAN },
		.gamma = NAN,
		.sigma = NAN,
		.min_benefit = 0.1,
	};
	for (int i = 1; i < argc && !o->program; i++) {
		if (!strcmp(argv[i], "--")) {
			o->program = argv + i + 1;
			argc = i;
		}
	}

	status = parse_flags(o, argc, argv, given, error);
	if (!status && o->command < COMMAND_HELP)
		status = parse_words(o, argc - optind, argv + optind, error);
	if (!status && o->command < COMMAND_HELP)
		status = check_together(o, given, error);
	if (!status && o->command < COMMAND_HELP && o->profile) {
		status = rdma_profile_read(o->profile, &o->rdma_profile, error);
		o->what_if.rdma_profile = &o->rdma_profile;
	}
	return status;
}
