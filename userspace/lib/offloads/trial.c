// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "analysis/links/features.h"
#include "offloads/catalogue.h"
#include "offloads/plan.h"
#include "offloads/trial.h"
#include "util/parse.h"

#define MIN_JUMBO_MTU 8000
#define MAX_PLAIN_GSO_SIZE 65536

/* The settings that show a change: a feature that is on, or a number that is above a limit. */
static const struct sign {
	const char *rule, *setting;
	double above;
} signs[] = {
	{ "checksum", "rx-checksum" },
	{ "checksum", "tx-checksum" },
	{ "tso", "tso" },
	{ "gro", "gro" },
	{ "hw_gro", "rx-gro-hw" },
	{ "hw_gro", "lro" },
	{ "jumbo", "mtu", MIN_JUMBO_MTU },
	{ "big_tcp", "gso_max_size", MAX_PLAIN_GSO_SIZE },
	{ "big_tcp", "gso_ipv4_max_size", MAX_PLAIN_GSO_SIZE },
	{ "big_tcp", "gro_max_size", MAX_PLAIN_GSO_SIZE },
	{ "tls", "tls-hw-tx-offload" },
	{ "tls", "tls-hw-rx-offload" },
};

static bool is_on(const struct sign *sign, const struct measurements *m)
{
	return sign->above ? setting_number(m, sign->setting) > sign->above :
			     setting_feature(m, sign->setting) == FEATURE_ON;
}

static bool is_known(const struct sign *sign, const struct measurements *m)
{
	return sign->above ? !isnan(setting_number(m, sign->setting)) :
			     setting_feature(m, sign->setting) != FEATURE_UNKNOWN;
}

static bool was_turned_on(const struct offload_rule *rule, const struct measurements *before,
			  const struct measurements *after)
{
	return FIND(sign, signs, ARRAY_SIZE(signs),
		    !strcmp(sign->rule, rule->name) && is_known(sign, before) &&
			    !is_on(sign, before) && is_on(sign, after));
}

static const struct effect *effect_of(const struct offload_rule *rule, const struct predictions *p)
{
	const struct prediction *ranked = FIND(x, p->list, p->count,
					       x->kind == PREDICTION_RULE && x->rule == rule);

	return ranked ? &ranked->effect : NULL;
}

/* No setting shows a change to the application, such as sendfile, but the samples may. */
static bool came_into_use(const struct effect *before, const struct effect *after)
{
	return before && after && before->requirement == REQUIRES_APPLICATION &&
	       before->applicability == APPLICABLE && after->applicability == ALREADY_IN_USE;
}

static bool changes_application(const struct effect *effect)
{
	if (!effect || effect->applicability)
		return false;
	return effect->requirement == REQUIRES_APPLICATION ||
	       FIND(share, effect->left[PART_TLS_LIBRARY], NR_UNITS, *share < 1);
}

static void add_title(struct trial *t, const char *title)
{
	APPEND(t->title, "%s%s", *t->title ? " and " : "", title);
}

static const char *predict(struct trial *t, const struct predictions *before,
			   const struct predictions *after)
{
	struct prediction predicted;

	if (!*t->title)
		return "the recordings do not show that an offload was turned on. Name the change with --offload or --card";
	if (!predictions_find(before, PREDICTION_RULE))
		return before->measured->limiting ? "the first run has too few stack samples" :
						    "no link carried the first run's traffic";
	if (FIND(sign, signs, ARRAY_SIZE(signs),
		 is_on(sign, before->measured) && is_known(sign, after->measured) &&
			 !is_on(sign, after->measured)) &&
	    !t->card)
		return "another offload was turned off at the same time";
	predicted = plan_predict_trial(before, t->changes, t->card);
	if (predicted.unknown & t->changes || (predicted.unknown && !predicted.credited))
		return "the first run lacks something that the prediction needs. Run 'laws report --verbose' on it";
	t->predicted = predicted;
	return NULL;
}

void trial_make(struct trial *t, const struct predictions *before, const struct predictions *after)
{
	const struct what_if *what_if = before->what_if;

	*t = (struct trial){ .card = what_if->nr_cards ? what_if->cards : NULL,
			     .predicted = prediction_unknown(PREDICTION_RULE, NULL) };
	for (const struct offload_rule *rule = catalogue; rule->name; rule++) {
		if (was_turned_on(rule, before->measured, after->measured) ||
		    came_into_use(effect_of(rule, before), effect_of(rule, after)) ||
		    !strcmp(rule->name, what_if->offload ?: "")) {
			t->changes |= catalogue_bit(rule);
			add_title(t, rule->title);
		}
	}
	if (t->card)
		add_title(t, t->card->title);
	t->problem = predict(t, before, after);
	for (const struct offload_rule *rule = catalogue; rule->name; rule++)
		if ((t->changes | t->predicted.credited) & catalogue_bit(rule))
			t->changes_application |= changes_application(effect_of(rule, before));
}

bool trial_can_run_live(const struct prediction *p)
{
	return p->rule && p->effect.applicability == APPLICABLE &&
	       p->effect.requirement == REQUIRES_SETTING &&
	       is_one_of(p->rule->name, LIVE_TRIAL_NAMES);
}
