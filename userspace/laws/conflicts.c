// SPDX-License-Identifier: GPL-2.0-only
/* Finds options that are valid alone but not together. Each check returns a message, or NULL. */
#include <math.h>

#include "laws/options.h"
#include "offloads/trial.h"

#define MIN_TRIAL_NS (2 * NS_PER_S)

static const char *check_source(const struct options *o)
{
	if (o->program && o->command != COMMAND_REPORT && o->command != COMMAND_RECORD)
		return "only 'laws report' and 'laws record' can run a program; leave out -- and the words after it";
	if (o->program && !o->program[0])
		return "nothing follows --; name a program to run";
	if (o->program && o->duration_ns)
		return "-d and '-- PROGRAM' both set how long to measure; give only one";
	if (o->nr_files && (o->program || o->duration_ns))
		return "-d and '-- PROGRAM' apply only to live measuring; to read part of a recording, use --from and --to";
	if (!o->nr_files && (o->source.from || o->source.to))
		return "--from and --to apply only to a recording; name one, as in 'laws report FILE'";
	if (!o->nr_files && (o->period || o->no_background_fit))
		return "--period and --no-background-fit apply only to a recording; name one, as in 'laws report FILE'";
	if (o->nr_files && !isnan(o->source.budget))
		return "--budget applies only to live measuring; leave it out when reading a recording";
	if (o->command == COMMAND_STACKS && o->nr_files != 1)
		return "'laws stacks' takes one file of folded stacks, or - for standard input, as in 'perf script | stackcollapse-perf.pl | laws stacks -'";
	if (o->command == COMMAND_STACKS && !isnan(o->what_if.link_speed))
		return "a profile has no byte counts to compare with --link-speed; leave it out";
	if (o->command == COMMAND_COMPARE && o->nr_files != 2)
		return "'laws compare' takes two recordings, as in 'laws compare before.laws after.laws'";
	if (o->command == COMMAND_COMPARE && o->what_if.nr_cards > 1)
		return "in 'laws compare', --card names the card that was tried; give only one";
	if (o->what_if.servers && o->what_if.servers < o->nr_files)
		return "--servers is the size of the whole fleet, so it cannot be less than the number of recordings";
	if (o->command == COMMAND_DOCTOR && !o->self_test && (o->duration_ns || o->cpus.given))
		return "in 'laws doctor', -d and --cpus apply only to the self-test; add --self-test, or leave them out";
	if (o->command == COMMAND_RECORD && !o->output)
		return "'laws record' needs a file to write, as in 'laws record -o day.laws'";
	return NULL;
}

static const char *check_scope(const struct options *o)
{
	bool scoped = o->source.cgroup || o->scope.nr_pids;

	if (o->source.cgroup && o->scope.nr_pids)
		return "--pid and --cgroup both select what to report on; give only one";
	if (o->cpus.given && (scoped || o->view || o->html))
		return "--pid, --cgroup, --by and --html use counts that cover all CPUs; leave out --cpus";
	if (scoped && o->view == VIEW_DEVICE)
		return "devices are counted only for the whole host; leave out --pid and --cgroup, or use --by process";
	if (o->source.no_module && (scoped || o->view))
		return "--no-module cannot tell processes, cgroups or devices apart; leave out --pid, --cgroup and --by, or choose CPUs with --cpus";
	return NULL;
}

static const char *check_sampling(const struct options *o)
{
	if (o->nr_files && (o->source.no_module || o->no_sampler || o->source.calibrate))
		return "--no-module, --no-sampler and --calibrate apply only to live measuring; give them to 'laws record' instead";
	if (o->source.sample_rate && (o->nr_files || o->no_sampler))
		return "--sample-rate applies only while stacks are being sampled; leave it out, or give it to 'laws record'";
	if (o->no_sampler && (o->source.no_module || o->source.calibrate || o->what_if.offload))
		return "--no-module, --calibrate and --offload need stack samples; leave out --no-sampler";
	if (o->source.no_module && !isnan(o->source.budget))
		return "--budget limits the cost of the module, which --no-module does not use; give only one";
	return NULL;
}

static const char *check_nic_and_output(const struct options *o)
{
	if (!isnan(o->what_if.alpha) && !isnan(o->what_if.nic_rate))
		return "--alpha and --nic-rate both set the NIC's speed; give only one";
	if (o->what_if.beta == 0 && !isnan(o->what_if.nic_rate))
		return "--beta 0 means that the NIC has no work to do, so --nic-rate cannot limit it; give only one";
	if (o->card_price.amount && !o->server_cost.amount)
		return "a card pays by saving servers, so --card-price needs the cost of one; add --server-cost";
	if (o->json && o->csv)
		return "--json and --csv are different output formats; give only one";
	return NULL;
}

static const char *check_trial(const struct options *o)
{
	if (o->command != COMMAND_TRY)
		return NULL;
	if (o->restore && (o->tried || o->keep || o->save || o->duration_ns))
		return "--restore undoes whatever an earlier trial has left, and starts no new one; leave out the name, -d, --keep and --save";
	if (!o->restore && !o->tried)
		return "'laws try' needs the name of a change, as in 'laws try tso'; choose from: " LIVE_TRIAL_NAMES;
	if (o->duration_ns && o->duration_ns < MIN_TRIAL_NS)
		return "a trial has many periods, so -d must be at least 2 s; the default is 2 minutes";
	return NULL;
}

const char *options_conflict(const struct options *o)
{
	const char *conflict = check_source(o) ?: check_scope(o) ?: check_sampling(o);

	return conflict ?: check_nic_and_output(o) ?: check_trial(o);
}
