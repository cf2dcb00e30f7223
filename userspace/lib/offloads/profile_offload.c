// SPDX-License-Identifier: GPL-2.0-only
/* The offload that repeats a measured change: it takes the same share of the links' part of o. */
#include <math.h>
#include <string.h>

#include "analysis/comparison.h"
#include "util/format.h"

#define CALLS_DIFFER 4.0 /* times */
#define SHARES_DIFFER 0.3

static struct offload with_share(const struct report *r, struct ratios ratios, double share)
{
	ratios.alpha = 0;
	ratios.beta = 1;
	ratios.share = fmin(share, 1) * r->wire_share;
	/* It cannot take more from a than there is. */
	ratios.added = fmax(r->change_profile->a_change * r->wire_share, -ratios.gamma);
	return report_judge_offload(r, "profile", ratios, false);
}

void predict_change(struct report *r, struct ratios measured)
{
	struct estimate share = r->change_profile->share;

	r->change_offload = with_share(r, measured, share.value);
	if (isnan(share.margin))
		return;
	r->change_offload.benefit.low =
		with_share(r, measured, share.value - share.margin).benefit.low;
	r->change_offload.benefit.high =
		with_share(r, measured, share.value + share.margin).benefit.high;
}

static void check_likeness(struct report *r, const struct change_profile *profile)
{
	double calls = report_call_bytes(r);
	bool smaller = calls < profile->call_bytes;

	if (fabs(report_sent_share(r) - profile->sent_share) > SHARES_DIFFER)
		add_warning(
			&r->warnings, "profile_direction",
			"The profile's workload sent %s of its bytes, and this one sends %s. Most changes help one direction, so record a trial with this workload.",
			format_percent(profile->sent_share).text,
			format_percent(report_sent_share(r)).text);
	if (fabs(log(calls / profile->call_bytes)) > log(CALLS_DIFFER))
		add_warning(
			&r->warnings, "profile_call_size",
			"The profile is from calls of %s, and these average %s, so the change will probably do %s here. Record a trial with this workload.",
			format_bytes(profile->call_bytes).text, format_bytes(calls).text,
			smaller ? "much less" : "something else");
}

static bool is_made_already(const struct report *r, const struct change_profile *profile)
{
	for (size_t i = 0; i < profile->nr_settings; i++)
		if (strcmp(report_setting(r, profile->settings[i].name) ?: "",
			   profile->settings[i].after) != 0)
			return false;
	return profile->nr_settings;
}

void add_change_findings(struct report *r)
{
	const struct change_profile *profile = r->change_profile;
	const struct offload *offload = &r->change_offload;

	if (!profile || r->traffic != TRAFFIC_ENOUGH)
		return;
	check_likeness(r, profile);
	if (is_made_already(r, profile))
		add_warning(
			&r->warnings, "profile_in_place",
			"This host has the profile's settings already (%s is %s), so it cannot gain from them again.",
			profile->settings[0].name, profile->settings[0].after);

	append(r->verdict, sizeof(r->verdict), " The profiled change would %s %s CPUs",
	       offload->cpus_freed < 0 ? "cost" : "free",
	       format_cpus(fabs(offload->cpus_freed)).text);
	if (!isnan(offload->prediction.benefit))
		append(r->verdict, sizeof(r->verdict), " and move peak throughput by %s",
		       format_gain(offload->prediction.benefit).text);
	append(r->verdict, sizeof(r->verdict), ".");
}
