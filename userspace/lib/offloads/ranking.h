/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_RANKING_H
#define LAWS_OFFLOADS_RANKING_H

/* Runs every rule of the catalogue, and ranks the changes: free gains first, then by benefit. */
#include "offloads/prediction.h"

/* A change that moves peak throughput or CPU time by a smaller share is not worth showing. */
#define MIN_SHOWN_GAIN 0.02

/* Appends the catalogue's predictions. The measurements must have a breakdown and a limiting link. */
void ranking_add(struct predictions *p);

/* Whether this is a prediction from the catalogue, with enough effect to show. */
bool ranking_shows(const struct prediction *prediction, const struct measurements *m);

/* Whether it is only a setting, and would free at least @min_share of the busy CPU time. */
bool ranking_is_free_gain(const struct prediction *prediction, const struct measurements *m,
			  double min_share);

/* The likely gain. If the link's speed is unknown, this assumes that the CPUs are the limit. */
double ranking_benefit(const struct prediction *p);

#endif /* LAWS_OFFLOADS_RANKING_H */
