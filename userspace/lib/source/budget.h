/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_BUDGET_H
#define LAWS_SOURCE_BUDGET_H

/*
 * When to watch. Busy CPU time earns credit and measuring spends it: a window opens when there is
 * enough for one, and lasts as long as that should. Where watching costs less than the budget, it stays open.
 */
#include "util/base.h"

/* Running totals, in seconds. */
struct usage {
	double time;
	double busy;	      /* of all CPUs, without measuring */
	double cost;	      /* of measuring */
	double calls, unseen; /* TCP's, and the steps of those whose start was not seen */
};

struct budget {
	double share; /* 1 for no limit */
	unsigned short seed[3];

	bool open;
	double due; /* when to call budget_step() */

	double credit;		    /* as of "settled" */
	struct usage settled;	    /* the floor applies to the mean load since then */
	struct usage switched;	    /* at the last opening or closing */
	struct usage earlier, last; /* at the last two steps */
	double opening, closing;    /* what a window's two ends cost */
	double wanted, earliest;    /* the credit and the time at which to open */
	double debt;		    /* that is left for later gaps to repay */
	double burn;		    /* of credit in recent windows, for each busy second */
	double planned;		    /* busy seconds for this window, or 0 for no end */
	double least;		    /* credit, at which it must close all the same */
};

/* The first window is open, on credit, and opening it cost @opening. Keeps the share and the seed. */
void budget_begin(struct budget *budget, struct usage now, double opening);

/* Returns whether to close the window or to open one. If so, do it and call budget_switched(). */
bool budget_step(struct budget *budget, struct usage now);
void budget_switched(struct budget *budget, struct usage now);

/*
 * The work of a gap as a multiple of that of the window after it, given the usage at their three
 * ends; NAN if the window was too quiet to stand for the gap.
 */
double budget_gap_weight(struct usage closed, struct usage opened, struct usage now);

#endif /* LAWS_SOURCE_BUDGET_H */
