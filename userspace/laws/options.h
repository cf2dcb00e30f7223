/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OPTIONS_H
#define LAWS_OPTIONS_H

/* The command line of laws, after it has been parsed and checked. */
#include "advice/evaluation.h"
#include "model/sweep.h"
#include "output/destination.h"
#include "source/source.h"
#include "store/profile.h"
#include "store/recorder.h"

#define MAX_CARDS 16

/* Indexes into the table of commands in options.c. */
enum command {
	COMMAND_REPORT,
	COMMAND_STAT,
	COMMAND_TOP,
	COMMAND_RECORD,
	COMMAND_COMPARE,
	COMMAND_TRY,
	COMMAND_STACKS,
	COMMAND_MODEL,
	COMMAND_DOCTOR,
	COMMAND_HELP,
	COMMAND_VERSION,
};

struct options;
typedef enum status command_fn(const struct options *options, struct output *output,
			       struct error *error);

/* An option that was not given is NULL, NAN, 0 or its default. Strings are as they were typed. */
struct options {
	enum command command;
	command_fn *run;
	struct source_config source; /* only the flags; session_config() completes it */

	/* Measuring. */
	int64_t duration_ns;
	uint64_t count; /* the number of intervals to show; 0 for no limit */
	char **program; /* the words after "--" */
	bool no_sampler;
	bool self_test;

	/* What to report on. */
	struct cpu_list cpus;
	struct scope scope; /* only the pids; the source looks up the cgroup */
	enum view view;

	/* Predicting. */
	struct what_if what_if;
	const char *profile_paths[2];
	struct profiles profiles;

	/* Deciding. what_if has the number of cards, and a copy of each amount. */
	const char *card_names[MAX_CARDS];
	struct card cards[MAX_CARDS];
	struct price server_cost, card_price;

	/* Reading and comparing recordings. */
	char **files;
	size_t nr_files;
	uint64_t period; /* the number of the period to judge, from 1 */
	bool no_background_fit;
	bool same_workload;

	/* Writing a recording. */
	const char *recording;
	bool append, force;
	enum if_present if_present; /* follows from those two */
	int64_t max_bytes;

	/* Trying a setting. */
	const struct offload_rule *tried;
	bool yes, keep, restore, allow_reset;

	/* The model command. */
	double gamma, sigma, min_benefit;
	enum sweep_axis sweep;

	/* Output. */
	bool json, csv, verbose;
	const char *output, *html, *save;
	enum color color;
};

/* Parses and checks the command line, and reads the profiles and cards that it names. */
enum status options_parse(struct options *options, int argc, char **argv, struct error *error);

/* A step of options_parse(): explains why the options do not go together, or returns NULL. */
const char *options_conflict(const struct options *options);

/* A step of options_parse(): fails if an output is also an input, or another output. */
enum status options_check_files(const struct options *options, struct error *error);

/* A step of options_parse(): puts the cards and the prices in what_if. */
enum status options_read_cards(struct options *options, struct error *error);

/* What the user asks to see. The scope in it does not have its cgroup yet. */
static inline struct query options_query(const struct options *o)
{
	enum view usual = o->command == COMMAND_TOP ? VIEW_PROCESS : VIEW_NONE;

	return (struct query){ &o->cpus, &o->what_if, o->scope, o->view ?: usual };
}

/* How often stat or top shows an interval. */
static inline int64_t options_period(const struct options *o)
{
	return o->source.period_ns ?: (o->command == COMMAND_TOP ? 2 : 1) * NS_PER_S;
}

#endif /* LAWS_OPTIONS_H */
