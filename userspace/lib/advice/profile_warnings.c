// SPDX-License-Identifier: GPL-2.0-only
/* Warnings that a profile, which was measured elsewhere, may not apply to this host. */
#include <math.h>
#include <string.h>

#include "advice/advice.h"
#include "analysis/settings.h"
#include "util/format.h"

#define CALLS_DIFFER 4.0  /* a factor */
#define SHARES_DIFFER 0.3 /* a difference between two shares */

static bool is_already_applied(const struct measurements *m, const struct change_profile *profile)
{
	for_each(setting, profile->settings, profile->nr_settings)
		if (strcmp(setting_text(m, setting->name) ?: "", setting->after) != 0)
			return false;
	return profile->nr_settings;
}

static void check_change(struct warnings *w, const struct measurements *m,
			 const struct change_profile *profile)
{
	double calls = measured_call_bytes(m), sent = measured_sent_share(m);

	if (fabs(sent - profile->sent_share) > SHARES_DIFFER)
		add_warning(
			w, WARN_profile_direction,
			"Sending made up %s of the profiled workload's bytes, and makes up %s of this one's. Most changes help only one direction, so record a trial with this workload.",
			format_percent(profile->sent_share).text, format_percent(sent).text);
	if (fabs(log(calls / profile->call_bytes)) > log(CALLS_DIFFER))
		add_warning(
			w, WARN_profile_call_size,
			"Socket calls averaged %s in the profiled workload and %s in this one, so the change will probably have a %s effect here. Record a trial with this workload.",
			format_bytes(profile->call_bytes).text, format_bytes(calls).text,
			calls < profile->call_bytes ? "much smaller" : "different");
	if (is_already_applied(m, profile))
		add_warning(
			w, WARN_profile_in_place,
			"This host already has the profile's settings (%s is %s), so it cannot gain from them again.",
			profile->settings[0].name, profile->settings[0].after);
}

void warn_about_profiles(struct warnings *w, const struct predictions *p)
{
	const struct rdma_profile *rdma = p->what_if->rdma_profile;

	if (rdma && rdma->software && predictions_find(p, PREDICTION_RDMA)->ratios.share > 0)
		add_warning(
			w, WARN_software_profile,
			"The RDMA profile was measured on a software implementation of RDMA, so the prediction for RDMA says nothing about hardware.");
	if (p->what_if->change_profile && p->measured->traffic == TRAFFIC_ENOUGH)
		check_change(w, p->measured, p->what_if->change_profile);
}
