/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_BUDGET_H
#define LAWS_SOURCE_BUDGET_H

/*
 * Decides when to watch, so that measuring costs at most a share of the host's busy CPU time.
 * Busy time earns credit and measuring spends it. A window opens when there is enough credit for
 * one, and lasts as long as that credit is expected to. If watching costs less than the budget,
 * the window stays open. The time between two windows is a gap.
 *
 * This code only does arithmetic. Documentation/budget.md describes the behaviour.
 */
#include "util/base.h"

/* Running totals. Times are in seconds. */
struct usage {
	double time;
	double busy;	/* the busy time of all CPUs, without the cost of measuring */
	double cost;	/* the CPU time spent on measuring */
	double calls;	/* TCP send and receive calls */
	double unseen;	/* steps of calls that began before the hooks were attached */
	double standby; /* the part of the cost that is for hooks which stay attached in gaps */
};

/* Credit and costs are in CPU seconds. The caller sets the first two members. */
struct budget {
	double share; /* of the busy time that measuring may cost; 1 for no limit */
	unsigned short seed[3];

	bool open;  /* a window is open */
	double due; /* the time at which to call budget_step() */

	double credit;		      /* the balance at the last settlement */
	struct usage settled;	      /* at the last settlement */
	struct usage switched;	      /* when a window last opened or closed */
	struct usage earlier, last;   /* at the last two steps */
	double open_cost, close_cost; /* what it last cost to open a window, and to close one */
	double burn_rate;	      /* the net credit that recent windows spent per busy second */
	double shortest_window; /* the net credit that they spent in the least length allowed */
	double window_cpus;	/* how many CPUs were busy in them */
	bool first;		/* the first window has not closed yet */

	/* The plan for a gap. */
	double credit_to_open, earliest_open;
	double debt; /* the part of an overdraft that later gaps will repay */

	/* The plan for a window. */
	double planned_busy; /* it closes after this many busy seconds; 0 for no limit */
	double min_credit;   /* it closes early if the balance falls to this */
};

/* Starts with the first window open, and in debt for the @open_cost of that. */
void budget_begin(struct budget *budget, struct usage now, double open_cost);

/* Returns true if the caller must now close the window or open one, then call budget_switched(). */
bool budget_step(struct budget *budget, struct usage now);
void budget_switched(struct budget *budget, struct usage now);

/* Call before budget_step(). Returns true if all hooks should be detached until the next window. */
bool budget_standby_is_costly(const struct budget *budget, struct usage now);

/* What measuring may cost at the recent load, in CPUs. */
double budget_cpus(const struct budget *budget);

/*
 * Returns the work done in a gap as a multiple of the work done in the window after it. The gap
 * runs from @closed to @opened, and the window from @opened to @now. Returns NAN if the window
 * was too short or too quiet to represent the gap.
 */
double budget_gap_weight(struct usage closed, struct usage opened, struct usage now);

#endif /* LAWS_SOURCE_BUDGET_H */
