/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TRY_RECIPES_H
#define LAWS_TRY_RECIPES_H

/* Turns a row of the catalogue into the settings to change on the devices that carry the traffic. */
#include "laws/try/settings/change.h"
#include "offloads/prediction.h"

struct recipe_request {
	const struct offload_rule *rule;
	const struct measurements *measured;
	const struct effect *effect; /* what the catalogue says about this host; may be NULL */
	bool allow_reset;
};

struct trial_plan {
	struct change change;
	struct item reset; /* the first setting that may reset its device; without a name if none */
};

/* Fails, with the reason and the alternative, unless the change is a run-time setting. */
enum status recipe_check(const struct offload_rule *rule, struct error *error);

/* Reads the present values, and changes nothing. Call change_free() in any case. */
enum status recipe_plan(const struct recipe_request *request, struct trial_plan *plan,
			struct error *error);

#endif /* LAWS_TRY_RECIPES_H */
