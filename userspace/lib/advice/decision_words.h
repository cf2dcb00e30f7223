/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_DECISION_WORDS_H
#define LAWS_ADVICE_DECISION_WORDS_H

/* Puts a decision into sentences. */
#include "advice/cross_checks/cross_check.h"
#include "advice/decision.h"

/* Fills in all of the sentences. @disagreement is NULL unless it is the obstacle. */
void decision_describe(struct decision *d, const struct predictions *p,
		       const struct disagreement *disagreement);

/* Parts of that, which a tier shares. They append to about_card, and need no measurements. */
void decision_describe_card(struct decision *d, const char *which_servers, bool small_packets);
void decision_describe_small_gain(struct decision *d, const struct predictions *p);

/* Fills in about_option, which also needs no measurements. */
void decision_describe_option(struct decision *d, const struct predictions *p);

/* If TLS 1.3 keeps a host from using TLS offload, returns a sentence about that; otherwise NULL. */
const char *tls_version_obstacle(const struct predictions *p);

/* Whether a card's packet rate matters more than its bit rate. */
bool has_small_packets(const struct measurements *m);

/* Appends what a tier needs and saves, unless its size is unknown. */
void tier_describe(char *text, size_t size, const struct tier_size *tier);

#endif /* LAWS_ADVICE_DECISION_WORDS_H */
