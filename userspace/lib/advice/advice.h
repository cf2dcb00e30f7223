/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_ADVICE_H
#define LAWS_ADVICE_ADVICE_H

/* The third stage of a report: the decision, and the warnings to read before trusting it. */
#include "advice/cross_checks/second_opinion.h"

struct advice {
	struct decision decision;
	char notes[400]; /* about a NIC or a setting that the user described; starts with a space */
	char verdict[3000];	  /* the decision's sentences and the notes */
	const char *verdict_code; /* the LAWS result for the ideal or described NIC */
	const char *try_first;	  /* the command that makes a free change worth trying, or NULL */
	struct warnings warnings;
	struct second_opinions second_opinions;
};

/* These add the warnings on one subject each. */
void warn_about_host(struct warnings *w, const struct predictions *p);
void warn_about_history(struct warnings *w, const struct predictions *p);
void warn_about_links(struct warnings *w, const struct measurements *m);
void warn_about_rdma(struct warnings *w, const struct measurements *m);
void warn_about_scope(struct warnings *w, const struct predictions *p);
void warn_about_profiles(struct warnings *w, const struct predictions *p);
void warn_about_samples(struct warnings *w, const struct predictions *p);

/* Fills in the rest, once the warnings and the second opinions are there. @p must outlive the advice. */
void verdict_make(struct advice *advice, const struct predictions *p);

#endif /* LAWS_ADVICE_ADVICE_H */
