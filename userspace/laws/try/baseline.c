// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/settings.h"
#include "laws/common/session.h"
#include "laws/try/baseline.h"
#include "offloads/catalogue.h"
#include "offloads/plan.h"
#include "offloads/trial.h"

static enum status check_traffic(const struct report *report, struct error *error)
{
	const struct measurements *m = &report->measured;

	if (m->traffic == TRAFFIC_POLLED)
		return fail(
			error, STATUS_FAILED,
			"an application busy-polls, so a trial could not measure its CPU time per byte; compare the service's own figures instead");
	if (m->traffic != TRAFFIC_ENOUGH)
		return fail(error, STATUS_FAILED,
			    "there is too little traffic for a trial; run it under the usual load");
	if (m->interval->end->link_chosen && !(m->link_bytes > 0))
		return fail(error, STATUS_FAILED,
			    "the device that --link names carries no traffic; choose another");
	if (!m->interval->end->link_chosen && !m->limiting)
		return fail(
			error, STATUS_FAILED,
			"the traffic crosses no physical link; name the device to change with --link");
	return STATUS_OK;
}

static void predict(struct trial_result *r, const struct predictions *p,
		    const struct prediction *ranked)
{
	struct prediction predicted = prediction_unknown(PREDICTION_RULE, NULL);

	if (!is_sampled(p->measured->interval->end->sampling)) {
		r->no_prediction = format_text("It needs stack samples, and none were taken.");
	} else if (!ranked) {
		r->no_prediction = format_text(
			"It needs more stack samples, which a higher --sample-rate gives.");
	} else if (ranked->effect.applicability) {
		r->no_prediction = format_text("%s", ranked->effect.reason);
	} else if (!trial_can_run_live(ranked)) {
		r->no_prediction = format_text(
			"The gain needs more than this setting, as 'laws --offload %s' explains.",
			r->rule->name);
	} else {
		predicted = plan_predict_trial(p, catalogue_bit(r->rule), NULL);
		r->command = format_text("%s", ranked->effect.command);
	}
	r->predicted = predicted.likely.benefit;
	r->predicted_range = predicted.benefit;
}

/* A profile has the settings that a report can read, and not the devices' names. */
static void start_profile(struct trial_result *r, const struct measurements *m)
{
	struct change_profile *profile = &r->profile;

	r->wire_share = m->wire_share >= 0.01 ? m->wire_share : 1;
	profile->call_bytes = measured_call_bytes(m);
	profile->sent_share = measured_sent_share(m);
	for_each(item, r->plan.change.items, r->plan.change.count) {
		struct setting_change setting = {};

		APPEND(setting.name, "%s", item_label(item).text);
		APPEND(setting.before, "%s", item_value(item, item->before).text);
		APPEND(setting.after, "%s", item_value(item, item->after).text);
		if (item_is_changed(item) && setting_text(m, setting.name) &&
		    profile->nr_settings < MAX_SETTINGS &&
		    !FIND(s, profile->settings, profile->nr_settings,
			  !strcmp(s->name, setting.name)))
			profile->settings[profile->nr_settings++] = setting;
	}
}

struct change_profile baseline_complete_profile(const struct trial_result *r)
{
	const struct measured_effect *cost = &r->verdict.effects[METRIC_COST];
	const struct measured_effect *o = &r->verdict.effects[METRIC_OVERHEAD];
	double margin = fmax(o->range.high - o->change, o->change - o->range.low);
	struct change_profile profile = r->profile;

	profile.share.value = fmin(-o->change / r->wire_share, 1);
	/* Without a margin, a profile cannot justify a purchase. */
	profile.share.margin = r->verdict.outcome ? margin / r->wire_share : NAN;
	profile.a_change = (cost->after - o->after - cost->before + o->before) / o->before /
			   r->wire_share;
	return profile;
}

static enum status plan_trial(struct trial_result *r, const struct report *report, bool allow_reset,
			      struct error *error)
{
	const struct predictions *p = &report->predicted;
	const struct prediction *ranked = FIND(x, p->list, p->count,
					       x->kind == PREDICTION_RULE && x->rule == r->rule);
	struct recipe_request request = { r->rule, &report->measured,
					  ranked ? &ranked->effect : NULL, allow_reset };
	enum status status = check_traffic(report, error) ?: recipe_plan(&request, &r->plan, error);

	if (status)
		return status;
	predict(r, p, ranked);
	start_profile(r, &report->measured);
	return STATUS_OK;
}

enum status baseline_measure(struct trial_result *r, const struct options *options,
			     int64_t duration_ns, struct error *error)
{
	struct options as_report = *options;
	struct session s = { options, options_query(options) };
	struct source_config config;
	enum status status;

	as_report.command = COMMAND_REPORT;
	as_report.duration_ns = duration_ns;
	config = session_config(&as_report, NULL);
	config.settings = true;
	config.processes = false;
	status = source_open(&s.source, config, &s.query.scope, error);
	if (!status && !source_sleep(&s.source, monotonic_ns() + duration_ns))
		status = fail(error, STATUS_FAILED, "interrupted; nothing was changed");
	status = status ?: session_next(&s, error);
	status = status ?: plan_trial(r, s.evaluation.report, options->allow_reset, error);
	session_close(&s);
	return status;
}
