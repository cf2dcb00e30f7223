/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_DECISION_WORDS_H
#define LAWS_ADVICE_DECISION_WORDS_H

/* Puts a decision into sentences. */
#include "advice/decision.h"

/* Fills in about_free, about_card and about_tier. */
void decision_describe(struct decision *d, const struct predictions *p);

/* Appends what a tier needs and saves, unless its size is unknown. */
void tier_describe(char *text, size_t size, const struct tier_size *tier);

#endif /* LAWS_ADVICE_DECISION_WORDS_H */
