// SPDX-License-Identifier: GPL-2.0-only
/* The command line's words that are not flags, and whether the whole of it makes sense. */
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "util/parse.h"
#include "laws/words.h"

const char *const command_names[COMMAND_VERSION + 1] = {
	[COMMAND_REPORT] = "report", [COMMAND_STAT] = "stat",	    [COMMAND_TOP] = "top",
	[COMMAND_RECORD] = "record", [COMMAND_COMPARE] = "compare", [COMMAND_MODEL] = "model",
	[COMMAND_DOCTOR] = "doctor", [COMMAND_HELP] = "help",	    [COMMAND_VERSION] = "version",
};

int find_word(const char *word, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!strcasecmp(word, words[i]))
			return (int)i;
	return -1;
}

static bool is_file(const char *word)
{
	struct stat status;

	return !stat(word, &status) && S_ISREG(status.st_mode);
}

/* A word that reads as a time is one, even beside a file of that name. */
static bool names_file(const char *word)
{
	int64_t ignored;

	return parse_duration(word, &ignored) &&
	       (is_file(word) || strchr(word, '/') || isalpha((unsigned char)*word));
}

static enum status parse_operands(struct options *o, char **word, char **end, struct error *error)
{
	bool repeats = o->command == COMMAND_STAT || o->command == COMMAND_TOP;
	const char *problem = NULL;

	o->files = word;
	if (o->command == COMMAND_REPORT || o->command == COMMAND_COMPARE)
		word = end;
	else if (repeats && word < end && names_file(*word))
		word++;
	o->nr_files = word - o->files;

	if ((repeats || o->command == COMMAND_RECORD) && word < end && !o->period_ns)
		problem = parse_duration(*word++, &o->period_ns);
	if (repeats && word < end && !problem)
		problem = parse_count(*word++, &o->count);
	if (problem)
		return fail(error, STATUS_USAGE, "cannot use '%.80s': %s", word[-1], problem);
	if (word < end && o->command != COMMAND_HELP)
		return fail(error, STATUS_USAGE, "unexpected argument '%.80s'; " SEE_HELP, *word);
	return STATUS_OK;
}

enum status parse_words(struct options *o, int count, char **words, struct error *error)
{
	int found = count ? find_word(words[0], command_names, ARRAY_SIZE(command_names)) : -1;

	if (count && found < 0 && !is_file(words[0]) && !strpbrk(words[0], "./"))
		return fail(
			error, STATUS_USAGE,
			"unknown command '%.80s'; use report, stat, top, record, compare, model or doctor, or put a program to run after --",
			words[0]);
	o->command = found < 0 ? COMMAND_REPORT : found;
	return parse_operands(o, words + (found >= 0), words + count, error);
}

/* Returns what is wrong and how to mend it, or NULL. */
static const char *check_scope(const struct options *o)
{
	bool scoped = o->cgroup || o->scope.nr_pids;

	if (o->cgroup && o->scope.nr_pids)
		return "--pid and --cgroup both say what to judge; give only one";
	if (o->cpus.given && (scoped || o->view || o->html))
		return "processes, cgroups and devices, as on a page too, are counted over all CPUs; leave out --cpus";
	if (scoped && o->view == VIEW_DEVICE)
		return "devices are counted for the whole host; leave out the scope, or use --by process";
	return NULL;
}

static const char *check_source(const struct options *o)
{
	if (o->program && o->command != COMMAND_REPORT && o->command != COMMAND_RECORD)
		return "only 'laws report' and 'laws record' run a command; " SEE_HELP;
	if (o->program && !o->program[0])
		return "nothing follows --; name a command to run";
	if (o->program && o->duration_ns)
		return "-d and a command both set how long to measure; give only one";
	if (o->nr_files && (o->program || o->duration_ns))
		return "a recording has its own length; use --from and --to, not -d or a command";
	if (!o->nr_files && (o->from || o->to))
		return "--from and --to are for a recording; name one, as in 'laws report FILE'";
	if (o->nr_files && !isnan(o->budget))
		return "--budget is for measuring; a recording was made within its own";
	if (o->command == COMMAND_COMPARE && o->nr_files != 2)
		return "'laws compare' takes two recordings, BEFORE and AFTER";
	if (o->command == COMMAND_REPORT && o->nr_files > 1 && o->view)
		return "several recordings give a row for each host; use --by with one at a time";
	if (o->nr_files > 1 && o->what_if.offload)
		return "--offload explains one host; give one recording at a time";
	if (o->command == COMMAND_RECORD && !o->output)
		return "'laws record' needs a file, as in 'laws record -o day.laws'";
	return NULL;
}

static const char *check_sampling(const struct options *o)
{
	if (o->nr_files && (o->no_module || o->no_sampler || o->calibrate))
		return "--no-module, --no-sampler and --calibrate are for measuring; give them to 'laws record'";
	if (o->no_sampler && (o->no_module || o->calibrate || o->what_if.offload))
		return "--no-module, --calibrate and --offload work from samples; leave out --no-sampler";
	if (o->no_module && (o->cgroup || o->scope.nr_pids || o->view || o->cpus.given))
		return "without the module only the whole host can be judged; leave out --pid, --cgroup, --by and --cpus";
	if (o->no_module && !isnan(o->budget))
		return "--budget limits the module's hooks, and --no-module has none; give only one";
	return NULL;
}

static const char *check_rest(const struct options *o)
{
	if (!isnan(o->what_if.alpha) && !isnan(o->what_if.nic_rate))
		return "--alpha and --nic-rate both set the NIC's speed; give only one";
	if (o->what_if.beta == 0 && !isnan(o->what_if.nic_rate))
		return "--beta 0 leaves the NIC no work, which contradicts --nic-rate; give only one";
	if (o->json && o->csv)
		return "--json and --csv are two forms of the output; give only one";
	if (o->output && !strcmp(o->output, o->html ?: o->save ?: ""))
		return "two outputs name the same file; give each its own";
	return NULL;
}

enum status check_together(const struct options *o, struct error *error)
{
	const char *problem = check_source(o)		?:
				      check_scope(o)	?:
				      check_sampling(o) ?:
							  check_rest(o);

	return problem ? fail(error, STATUS_USAGE, "%s", problem) : STATUS_OK;
}
