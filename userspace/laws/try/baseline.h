/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TRY_BASELINE_H
#define LAWS_TRY_BASELINE_H

/* The measurement before a trial, which finds the devices to change and makes the prediction. */
#include "laws/options.h"
#include "laws/try/result.h"

/* Changes nothing. Fills in the result, which must have its rule, up to the experiment. */
enum status baseline_measure(struct trial_result *result, const struct options *options,
			     int64_t duration_ns, struct error *error);

/* The result's profile, with the measured effect. The verdict must have figures. */
struct change_profile baseline_complete_profile(const struct trial_result *result);

#endif /* LAWS_TRY_BASELINE_H */
