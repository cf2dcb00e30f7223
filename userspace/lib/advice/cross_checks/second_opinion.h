/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_CROSS_CHECKS_SECOND_OPINION_H
#define LAWS_ADVICE_CROSS_CHECKS_SECOND_OPINION_H

/* Runs the cross-checks, and decides again for each one that finds a disagreement. */
#include "advice/cross_checks/cross_check.h"
#include "advice/decision.h"

/* It points into itself and borrows from the report, so it must not be moved or outlive that. */
struct second_opinion {
	struct disagreement disagreement;
	struct {
		struct interval interval;
		struct measurements measured;
	} host, owner;
	struct predictions predicted;
	struct decision decision; /* without its sentences */
};

/* An element is NULL if that check's sources agree. */
struct second_opinions {
	struct second_opinion *of[NR_CROSS_CHECKS];
};

/* Adds a warning for each disagreement. The other warnings must be in @w already. */
void second_opinions_make(struct second_opinions *all, const struct predictions *p,
			  struct warnings *w);
void second_opinions_free(struct second_opinions *all);

/* Returns the first opinion that differs from @d, or NULL if the decision stands. */
const struct second_opinion *second_opinions_find_dissent(const struct second_opinions *all,
							  const struct decision *d,
							  const struct warnings *w);

#endif /* LAWS_ADVICE_CROSS_CHECKS_SECOND_OPINION_H */
