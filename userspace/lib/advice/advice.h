/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_ADVICE_H
#define LAWS_ADVICE_ADVICE_H

/* The third stage of a report: the verdict, and the warnings to read before trusting it. */
#include "advice/warning.h"
#include "offloads/prediction.h"

struct advice {
	const char *verdict_code;
	char verdict[1200];
	const char *try_first; /* the command that makes a free change worth trying, or NULL */
	struct warnings warnings;
};

/* These add the warnings on one subject each. */
void warn_about_host(struct warnings *w, const struct predictions *p);
void warn_about_rdma(struct warnings *w, const struct measurements *m);
void warn_about_scope(struct warnings *w, const struct predictions *p);
void warn_about_profiles(struct warnings *w, const struct predictions *p);
void warn_about_samples(struct warnings *w, const struct predictions *p);

/* Fills in everything but the warnings. @p must outlive the advice. */
void verdict_make(struct advice *advice, const struct predictions *p);

#endif /* LAWS_ADVICE_ADVICE_H */
