/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_PLAN_H
#define LAWS_OFFLOADS_PLAN_H

/* The plan: the free changes that are worth making, and then what each card would add to them. */
#include "offloads/prediction.h"

/* Appends the plan's predictions. The measurements must have enough traffic and a limiting link. */
void plan_add(struct predictions *p);

/* The option that would free the most without weakening security, or NULL. */
const struct prediction *plan_best_option(const struct predictions *p);

/*
 * Predicts the gain, if the CPUs are the limit, of making a set of changes from the catalogue and
 * fitting a @card, which may be NULL. The measurements must have samples and a limiting link.
 */
struct prediction plan_predict_trial(const struct predictions *p, uint64_t changes,
				     const struct card *card);

/* Whether a profile is of new hardware, and not of a setting that the NIC already had. */
bool profile_is_of_a_card(const struct change_profile *profile);

#endif /* LAWS_OFFLOADS_PLAN_H */
