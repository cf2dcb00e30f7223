// SPDX-License-Identifier: GPL-2.0-only
/* laws try: tests a setting on live traffic. It is the only command that changes the host. */
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "collect/sampler/privileges.h"
#include "laws/commands.h"
#include "laws/try/baseline.h"
#include "laws/try/host.h"
#include "util/parse.h"
#include "util/plain_text.h"

#define DEFAULT_DURATION_NS (120 * NS_PER_S)
#define MAX_BASELINE_NS (5 * NS_PER_S)

static enum status check_permission(struct error *error)
{
	if (has_net_admin())
		return STATUS_OK;
	return fail(error, STATUS_NOT_PERMITTED,
		    "changing a network setting needs CAP_NET_ADMIN; run 'laws try' as root");
}

/* Adds a sentence to an error, whose own message has no full stop. */
static void add_to_error(struct error *error, const char *sentence)
{
	APPEND(error->message, ". %s", sentence);
}

static enum status restore(const struct options *options, struct output *output,
			   struct error *error)
{
	bool exists = journal_exists();
	struct change change = {};
	enum status status = exists ? journal_read(&change, error) : STATUS_OK;
	struct sentence lost;

	if (!status && exists && (status = journal_restore(&change, error)))
		add_to_error(error, "To accept the settings as they are, delete " JOURNAL_FILE ".");
	lost = change_describe_lost(&change);
	if (!status && options->json)
		restoration_print_json(output_begin(output), exists ? &change : NULL, lost.text);
	else if (!status)
		restoration_print_text(output_begin(output), exists ? &change : NULL, lost.text,
				       output->style);
	change_free(&change);
	return status;
}

static enum status ask(struct error *error)
{
	char line[64], *answer;
	bool agreed;

	fputs("Start the trial? [y/N] ", stderr);
	if (!fgets(line, sizeof(line), stdin)) {
		fputc('\n', stderr);
		return fail(
			error, STATUS_USAGE,
			"there was no answer, so nothing was changed; add --yes to start without asking");
	}
	answer = plain_text(line);
	agreed = is_one_of(trim(answer), "y, yes");
	free(answer);
	return agreed ? STATUS_OK : fail(error, STATUS_FAILED, "nothing was changed");
}

static enum status get_consent(const struct trial_result *r, const struct schedule *schedule,
			       const struct options *options, struct style style,
			       struct error *error)
{
	const struct item *reset = &r->plan.reset;

	trial_print_plan(stderr, r, schedule, options->keep, style);
	if (schedule->interrupts && !options->allow_reset)
		return fail(
			error, STATUS_FAILED,
			"changing %s may reset the link of %s, so nothing was changed; if the service can bear that, add --allow-reset",
			item_label(reset).text, reset->device);
	return options->yes ? STATUS_OK : ask(error);
}

/* Returns @status, or a failure to restore. Either way, the error says how the host was left. */
static enum status finish(struct trial_result *r, struct guard *guard, enum status status,
			  struct error *error)
{
	struct error cause = status ? *error : (struct error){};
	enum status restoring = guard_finish(guard, &r->plan.change, error);
	struct sentence lost = change_describe_lost(&r->plan.change);

	if (restoring) {
		if (status)
			tell_user("laws: ", cause.message);
		add_to_error(
			error,
			"The settings are NOT all restored. Remove the cause, and run 'laws try --restore'.");
		return restoring;
	}
	if (!status && !*lost.text)
		return STATUS_OK;
	fail(error, status, "%s", status ? cause.message : "a device has disappeared");
	add_to_error(error, *lost.text ? "The other settings are as they were." :
					 "Every setting is as it was.");
	APPEND(error->message, "%s%s", *lost.text ? " " : "", lost.text);
	return status ?: STATUS_FAILED;
}

static enum status run_experiment(struct trial_result *r, struct schedule schedule,
				  const struct options *options, struct guard *guard,
				  struct error *error)
{
	struct change *change = &r->plan.change;
	/* The settings were read before the question, which may have been long ago. */
	enum status status = change_check(change, false, error) ?: journal_write(change, error);

	if (status)
		return status;
	status = host_run_experiment(&r->experiment, schedule, options, change, guard, error);
	if (!status)
		trial_verdict_make(&r->verdict, &r->experiment, r->rule->title);
	if (!status && options->keep && r->experiment.ending == ENDING_COMPLETE &&
	    r->verdict.outcome != OUTCOME_WORSE) {
		status = guard_keep(guard, error);
		r->kept = !status;
	}
	return r->kept ? STATUS_OK : finish(r, guard, status, error);
}

static enum status run_trial(struct trial_result *r, const struct options *options,
			     struct style style, struct error *error)
{
	int64_t duration_ns = options->duration_ns ?: DEFAULT_DURATION_NS;
	struct schedule schedule;
	struct guard guard;
	enum status status;
	sigset_t mask;

	if (journal_exists())
		return fail(
			error, STATUS_FAILED,
			"an earlier trial has not restored its settings; run 'laws try --restore' first");
	sigprocmask(SIG_BLOCK, NULL, &mask);
	status = guard_start(&guard, error) ?:
			 baseline_measure(r, options, MIN(duration_ns / 4, MAX_BASELINE_NS), error);
	/* Measuring blocks Ctrl-C, which the question must not. */
	sigprocmask(SIG_SETMASK, &mask, NULL);
	if (status)
		return status;
	schedule = schedule_make((double)duration_ns / NS_PER_S, *r->plan.reset.name,
				 (uint64_t)unix_ns());
	schedule.rtt_slack_s = change_enlarges_packets(&r->plan.change) ? DELAYED_ACK_S : 0;
	return get_consent(r, &schedule, options, style, error) ?:
		       run_experiment(r, schedule, options, &guard, error);
}

static enum status save_profile(const struct trial_result *r, struct output *file,
				struct error *error)
{
	struct change_profile profile;

	if (!r->verdict.has_figures || r->verdict.harms_service)
		return fail(error, STATUS_FAILED, "the profile was not saved, because %s",
			    r->verdict.harms_service ?
				    "it could not record the harm to the service" :
				    "the trial has no result; repeat it");
	profile = baseline_complete_profile(r);
	change_profile_write(output_begin(file), &profile);
	if (r->verdict.outcome == OUTCOME_INCONCLUSIVE)
		tell_user(
			"laws: ",
			"the result is inconclusive, so the profile has no margin of error. Repeat the trial before you rely on it.");
	return STATUS_OK;
}

static enum status try_and_print(const struct options *options, struct output *output,
				 struct output *profile, struct error *error)
{
	struct trial_result *r = must(calloc(1, sizeof(*r)));
	enum status status;

	r->rule = options->tried;
	status = run_trial(r, options, output->style, error);
	if (!status && options->json) {
		trial_print_json(output_begin(output), r);
	} else if (!status) {
		fputc('\n', stderr);
		trial_print_text(output_begin(output), r, options->keep, output->style);
	}
	status = status ?: output_flush(output, error);
	if (!status && profile)
		status = save_profile(r, profile, error);
	change_free(&r->plan.change);
	free(r);
	return status;
}

enum status run_try(const struct options *options, struct output *output, struct error *error)
{
	enum status status = options->restore ? STATUS_OK : recipe_check(options->tried, error);
	struct output profile;

	status = status ?: check_permission(error) ?: journal_lock(error);
	if (status)
		return status;
	if (options->restore)
		return restore(options, output, error);
	if (!options->save)
		return try_and_print(options, output, NULL, error);
	return output_open_file(&profile, options->save, error) ?:
		       output_close(&profile, try_and_print(options, output, &profile, error),
				    error);
}
