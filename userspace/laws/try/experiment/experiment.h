/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TRY_EXPERIMENT_EXPERIMENT_H
#define LAWS_TRY_EXPERIMENT_EXPERIMENT_H

/*
 * Alternates a change in pairs of periods, and stops if it does harm. A period is a series of short
 * windows, each of which is checked for a sudden collapse. Nothing here touches the host.
 */
#include "laws/try/experiment/effects.h"

#define MAX_PAIRS 30

/*
 * TCP's round-trip time includes the wait for an ACK that the peer delays, by 40 ms in Linux. Larger
 * packets get fewer ACKs, so the delayed ones weigh more, although no data arrives later.
 */
#define DELAYED_ACK_S 0.04

/* Each function returns false to end the experiment. */
struct subject {
	bool (*set)(void *data, bool is_made);
	bool (*observe)(void *data, double seconds, struct sums *window);
	void *data;
};

struct schedule {
	size_t nr_pairs;
	bool change_first[MAX_PAIRS];
	size_t nr_windows; /* in a period; the first fifth lets the traffic settle, and is not counted */
	double window_s;
	bool interrupts;    /* a switch may interrupt traffic, which is then given time to return */
	double rtt_slack_s; /* the change can raise the round-trip time this much without any harm */
};

enum ending {
	ENDING_COMPLETE,
	ENDING_INTERRUPTED, /* by the subject */
	ENDING_HARM,	    /* the pairs show that the service, or the cost, is worse */
	ENDING_COLLAPSE,    /* in two periods in a row with the change */
	ENDING_DISTURBED,   /* by two collapses that were not in a row */
	ENDING_NO_RECOVERY, /* the service did not return when the change was undone */
};

/* A window that was far worse than any without the change. */
struct collapse {
	bool happened;
	enum metric metric;
	struct sums window;
	size_t nr_pairs; /* that were complete by then */
};

struct experiment {
	struct schedule schedule;
	struct pair pairs[MAX_PAIRS];
	size_t nr_pairs;
	enum ending ending;
	enum metric harm; /* for ENDING_HARM */
	struct collapse collapse;

	struct sums usual;	  /* all the windows without the change */
	double worst[NR_METRICS]; /* among those windows */
	bool is_made;
};

/* Divides @seconds into periods. Half of the pairs, which @seed chooses, start with the change. */
struct schedule schedule_make(double seconds, bool interrupts, uint64_t seed);

static inline double schedule_period_s(const struct schedule *schedule)
{
	return schedule->window_s * (double)schedule->nr_windows;
}

/* The most times that the change is made or undone, unless the service collapses. */
size_t schedule_switches(const struct schedule *schedule);

/* Whether there are enough pairs so far, in both orders, to tell an effect from a drift. */
bool experiment_can_be_judged(const struct experiment *experiment);

/* The change may still be made when this returns. */
void experiment_run(struct experiment *experiment, struct schedule schedule,
		    const struct subject *subject);

#endif /* LAWS_TRY_EXPERIMENT_EXPERIMENT_H */
