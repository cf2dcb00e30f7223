// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <math.h>
#include <string.h>

#include "laws/options.h"
#include "util/parse.h"
#include "laws/words.h"
#include "offloads/catalogue.h"

#define REPORT (1 << COMMAND_REPORT)
#define STAT (1 << COMMAND_STAT)
#define TOP (1 << COMMAND_TOP)
#define RECORD (1 << COMMAND_RECORD)
#define COMPARE (1 << COMMAND_COMPARE)
#define MODEL (1 << COMMAND_MODEL)
#define DOCTOR (1 << COMMAND_DOCTOR)
#define JUDGE (REPORT | STAT | TOP)
#define ALL (JUDGE | RECORD | COMPARE | MODEL)

#define DEFAULT_MAX_BYTES 2000000000

enum {
	OPT_LINK = 256,
	OPT_CPUS,
	OPT_PID,
	OPT_CGROUP,
	OPT_BY,
	OPT_BUDGET,
	OPT_NO_MODULE,
	OPT_NO_SAMPLER,
	OPT_CALIBRATE,
	OPT_LINK_SPEED,
	OPT_NIC_RATE,
	OPT_ALPHA,
	OPT_BETA,
	OPT_SHARE,
	OPT_PROFILE,
	OPT_OFFLOAD,
	OPT_GAMMA,
	OPT_SIGMA,
	OPT_SWEEP,
	OPT_MIN_BENEFIT,
	OPT_FROM,
	OPT_TO,
	OPT_MAX_SIZE,
	OPT_APPEND,
	OPT_FORCE,
	OPT_SAVE,
	OPT_SAME_WORKLOAD,
	OPT_JSON,
	OPT_CSV,
	OPT_HTML,
	OPT_COLOR,
};

/* Parsing, checking and the help all come from this. */
static const struct flag {
	int id;
	unsigned int commands;
	const char *name, *value, *help;
	const char *section; /* that starts here */
} flags[] = {
	{ 'd', REPORT | RECORD, "duration", "TIME", "measure for this long: 5, 90s, 10m",
	  "Measuring" },
	{ 'i', STAT | TOP | RECORD, "interval", "TIME", "take a reading this often" },
	{ OPT_LINK, (ALL | DOCTOR) & ~MODEL, "link", "NAME",
	  "treat this device as the link (lo too)" },
	{ OPT_CPUS, REPORT | STAT | COMPARE, "cpus", "LIST", "count only these CPUs: 0-3,8" },
	{ OPT_PID, JUDGE, "pid", "LIST", "judge only these processes: 812,813" },
	{ OPT_CGROUP, JUDGE | COMPARE, "cgroup", "PATH",
	  "judge only this cgroup and those under it" },
	{ OPT_BY, JUDGE | RECORD, "by", "WHAT", "add a row for each process, cgroup or device" },
	{ OPT_BUDGET, JUDGE | RECORD, "budget", "PERCENT",
	  "cost at most this much of the busy CPU time (record: 1)" },
	{ OPT_NO_MODULE, REPORT | STAT | RECORD, "no-module", NULL,
	  "estimate from samples, where the module cannot be loaded" },
	{ OPT_NO_SAMPLER, REPORT | RECORD, "no-sampler", NULL,
	  "do not sample stacks, and so rank no offloads" },
	{ OPT_CALIBRATE, REPORT | RECORD, "calibrate", NULL,
	  "first measure what sendfile and GRO add, in a second" },
	{ OPT_LINK_SPEED, ALL | DOCTOR, "link-speed", "RATE", "the link's speed: 25G, 3GB/s",
	  "What if" },
	{ OPT_NIC_RATE, JUDGE | MODEL, "nic-rate", "RATE",
	  "the most that the offload NIC handles: 100G" },
	{ OPT_ALPHA, JUDGE | MODEL, "alpha", "A", "or: the speed of all CPUs over the NIC's" },
	{ OPT_BETA, JUDGE | MODEL, "beta", "B",
	  "the share of offloaded work that the NIC still does" },
	{ OPT_SHARE, JUDGE | MODEL, "offload-share", "P",
	  "the share of the overhead offloaded: 0.4, 40%" },
	{ OPT_PROFILE, JUDGE, "profile", "FILE",
	  "a change saved by compare, or laws-rdma's profile" },
	{ OPT_OFFLOAD, REPORT, "offload", "NAME",
	  "show the working for one change: tso, sendfile, ..." },
	{ OPT_FROM, JUDGE | COMPARE, "from", "WHEN",
	  "start here: 14:00, 2026-12-25 14:00, +10m, -1h", "Recordings" },
	{ OPT_TO, JUDGE | COMPARE, "to", "WHEN", "end here" },
	{ OPT_MAX_SIZE, RECORD, "max-size", "SIZE", "drop the oldest readings past this (2G)" },
	{ OPT_APPEND, RECORD, "append", NULL, "go on with the file if it exists" },
	{ OPT_FORCE, RECORD, "force", NULL, "or: replace it" },
	{ OPT_SAVE, COMPARE, "save", "FILE", "keep the change as a profile" },
	{ OPT_SAME_WORKLOAD, COMPARE, "same-workload", NULL,
	  "put any change in a or the calls down to the change" },
	{ OPT_GAMMA, MODEL, "gamma", "G", "application time over network overhead", "Model" },
	{ OPT_SIGMA, MODEL, "sigma", "S", "the host's rate with no application over the link's" },
	{ OPT_SWEEP, MODEL, "sweep", "RATIO", "tabulate the benefit by gamma, sigma or alpha" },
	{ OPT_MIN_BENEFIT, MODEL, "min-benefit", "B", "show which gammas gain this much (10%)" },
	{ OPT_JSON, ALL | DOCTOR, "json", NULL, "print JSON; a series has one object a line",
	  "Output" },
	{ OPT_CSV, STAT, "csv", NULL, "print CSV, for a spreadsheet" },
	{ OPT_HTML, REPORT | MODEL, "html", "FILE", "also write a page with pictures" },
	{ 'o', ALL | DOCTOR, "output", "FILE", "write to this file" },
	{ OPT_COLOR, ALL | DOCTOR, "color", "WHEN", "auto, always or never" },
	{ 'h', ALL, "help", NULL, "print this help" },
	{ 'V', ALL, "version", NULL, "print the version" },
};

void options_print_help(const struct options *o, FILE *out)
{
	const char *section = NULL;

	fputs("Usage: laws [report] [-d TIME | -- COMMAND...]   measure, then give the verdict\n"
	      "       laws report FILE...                       the same from recordings\n"
	      "       laws stat [FILE] [INTERVAL [COUNT]]       one line an interval\n"
	      "       laws top [FILE] [INTERVAL [COUNT]]        processes, cgroups and devices\n"
	      "       laws record -o FILE [-d TIME | -- COMMAND...]\n"
	      "       laws compare BEFORE AFTER                 what a change did, per byte\n"
	      "       laws model --gamma G --sigma S            the model alone\n"
	      "       laws doctor                               why it does not work here\n"
	      "\n"
	      "Measure what networking and applications cost the CPUs per byte, and predict\n"
	      "what an offload NIC would gain. With no arguments, report on 5 seconds.\n",
	      out);
	for (const struct flag *flag = flags; flag < flags + ARRAY_SIZE(flags); flag++) {
		char usage[40] = "";

		section = flag->section ?: section;
		if (o->help_on && !(flag->commands & o->help_on) && flag->id != 'h' &&
		    flag->id != 'V')
			continue;
		if (section)
			fprintf(out, "\n%s:\n", section);
		section = NULL;
		if (flag->id < OPT_LINK)
			append(usage, sizeof(usage), "-%c, ", flag->id);
		append(usage, sizeof(usage), "--%s %s", flag->name, flag->value ?: "");
		fprintf(out, "  %-22s%s\n", usage, flag->help);
	}
	fputs("\nExit status: 0 done, 1 failed, 2 wrong usage, 3 no module, 4 not permitted.\n"
	      "See laws(8) for more.\n",
	      out);
}

static const char *parse_sweep(const char *text, enum sweep_axis *sweep)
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

static const char *parse_offload(const char *text, const char **name)
{
	const struct offload_rule *entry = catalogue_find(text);
	static char choices[256];

	if (entry && *name && *name != entry->name)
		return "there is one already; ask about one at a time, or use --json for all";
	if (entry) {
		*name = entry->name;
		return NULL;
	}
	*choices = '\0';
	for (entry = catalogue; entry->name; entry++)
		append(choices, sizeof(choices), "%s%s",
		       entry == catalogue ? "choose " :
		       entry[1].name	  ? ", " :
					    " or ",
		       entry->name);
	return choices;
}

static const char *parse_path(const char *text, const char **path)
{
	*path = text;
	return *text && strcmp(text, "-") != 0 ? NULL : "name a file";
}

static const char *set_switch(struct options *o, int id)
{
	enum if_present wanted = id == OPT_APPEND ? PRESENT_APPEND : PRESENT_REPLACE;

	o->json |= id == OPT_JSON;
	o->csv |= id == OPT_CSV;
	o->no_module |= id == OPT_NO_MODULE;
	o->no_sampler |= id == OPT_NO_SAMPLER;
	o->calibrate |= id == OPT_CALIBRATE;
	o->same_workload |= id == OPT_SAME_WORKLOAD;
	if (id == 'h' || id == 'V')
		o->command = id == 'h' ? COMMAND_HELP : COMMAND_VERSION;
	if (id != OPT_APPEND && id != OPT_FORCE)
		return NULL;
	if (o->if_present && o->if_present != wanted)
		return "--append keeps the file and --force replaces it; give only one";
	o->if_present = wanted;
	return NULL;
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
	case OPT_BUDGET:
		return parse_budget(text, &o->budget);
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
		if (o->profile_paths[1])
			return "there are two already; give one of each kind at most";
		return parse_path(text, &o->profile_paths[!!o->profile_paths[0]]);
	case OPT_OFFLOAD:
		return parse_offload(text, &o->what_if.offload);
	case OPT_HTML:
		return parse_path(text, &o->html);
	case OPT_SAVE:
		return parse_path(text, &o->save);
	case OPT_FROM:
		o->from = text;
		return NULL;
	case OPT_TO:
		o->to = text;
		return NULL;
	case OPT_MAX_SIZE:
		return parse_file_size(text, &o->max_bytes);
	case 'i':
		return parse_duration(text, &o->period_ns);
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
	while ((id = getopt_long(argc, argv, ":d:i:o:hV", table, NULL)) != -1) {
		const struct flag *flag = flags;
		const char *problem;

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
		problem = flag->value ? parse_value(o, id, optarg) : set_switch(o, id);
		if (problem && !flag->value)
			return fail(error, STATUS_USAGE, "%s", problem);
		if (problem)
			return fail(error, STATUS_USAGE, "cannot use --%s '%.80s': %s", flag->name,
				    optarg, problem);
	}
	return STATUS_OK;
}

static enum status check_flags(const struct options *o, const bool *given, struct error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (given[i] && !(flags[i].commands & 1 << o->command))
			return fail(error, STATUS_USAGE,
				    "--%s does not apply to 'laws %s'; " SEE_HELP, flags[i].name,
				    command_names[o->command]);
	return STATUS_OK;
}

enum status options_parse(struct options *o, int argc, char **argv, struct error *error)
{
	bool given[ARRAY_SIZE(flags)] = {};
	enum status status;

	*o = (struct options){
		.what_if = { NAN, NAN, NAN, NAN, NAN },
		.budget = NAN,
		.gamma = NAN,
		.sigma = NAN,
		.min_benefit = 0.1,
		.max_bytes = DEFAULT_MAX_BYTES,
	};
	for (int i = 1; i < argc && !o->program; i++) {
		if (!strcmp(argv[i], "--")) {
			o->program = argv + i + 1;
			argc = i;
		}
	}

	status = parse_flags(o, argc, argv, given, error);
	if (!status && o->command == COMMAND_HELP && optind < argc) {
		int found = find_word(argv[optind], command_names, COMMAND_HELP);

		o->help_on = found < 0 ? 0 : 1 << found;
	}
	if (!status && o->command < COMMAND_HELP)
		status = parse_words(o, argc - optind, argv + optind, error);
	if (status || o->command >= COMMAND_HELP)
		return status;
	status = check_flags(o, given, error) ?: check_together(o, error);
	for (size_t i = 0; !status && i < ARRAY_SIZE(o->profile_paths) && o->profile_paths[i]; i++)
		status = profile_read(o->profile_paths[i], &o->profiles, error);
	o->what_if.change_profile = o->profiles.has_change ? &o->profiles.change : NULL;
	o->what_if.rdma_profile = o->profiles.has_rdma ? &o->profiles.rdma : NULL;
	if (o->command == COMMAND_RECORD) {
		o->recording = o->output;
		o->output = NULL;
	}
	return status;
}

int64_t options_period(const struct options *o)
{
	return o->period_ns ?: o->command == COMMAND_TOP ? 2 * NS_PER_S : NS_PER_S;
}
