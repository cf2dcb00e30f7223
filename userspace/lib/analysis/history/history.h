/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_HISTORY_HISTORY_H
#define LAWS_ANALYSIS_HISTORY_HISTORY_H

/*
 * A series of intervals, and what it says as a whole. history_finish() takes these steps:
 *
 *	history.c	chooses among the periods, in each of which the host's setup stayed the same
 *	busy.c		finds the busy intervals of the chosen periods
 *	background.c	estimates the CPU time that does not grow with the traffic
 *	margins.c	finds how much the busy intervals differ, and so how uncertain their sum is
 */
#include "model/laws.h"
#include "util/base.h"

/* A verdict rests on at least this many intervals, if there are as many with traffic. */
#define MIN_BUSY_INTERVALS 5

/* Only the first so many periods are described. */
#define MAX_LISTED_PERIODS 200

/* What can limit throughput. */
enum resource {
	RESOURCE_QUOTA,
	RESOURCE_CPUS,
	RESOURCE_LINK,
	RESOURCE_THREAD, /* one thread or one CPU */
	NR_RESOURCES
};

#define FULL_LOAD 10000
#define OVER_FULL UINT16_MAX /* a link ran faster than its stated speed */

/* The summary of one interval. It is kept small, because a week has very many. */
struct point {
	int64_t end_ns;	 /* Unix time */
	uint32_t number; /* of the snapshot that ended the interval */
	float seconds, bytes, a_cpus, o_cpus, gamma, sigma, link, benefit;
	float covered_s; /* less than seconds if the budget left a part of the interval unknown */
	uint16_t load[NR_RESOURCES]; /* out of FULL_LOAD; 0 if unknown */
	uint32_t carriers;	     /* a bit for each link that had a large share of the bytes */
	uint8_t limiting;	     /* the number of the limiting link's bit plus one, or 0 */
	bool known : 1, links_known : 1, has_traffic : 1;
	bool changing : 1; /* the setup changed during the interval */
	bool unlisted : 1; /* the scope had no row, and may be hidden in another */
	bool chosen : 1;   /* it is in a period that the verdict is for */
	bool busy : 1;
};

/* Consecutive intervals with the same links, speeds, CPUs and settings. */
struct period {
	size_t first;	/* the index of its first point */
	uint64_t setup; /* a hash, which periods with the same setup share */
	char *change;	/* what began it, in words; NULL if nothing did, or if it is not listed */
	int64_t change_ns; /* the Unix time by which that had happened */

	/* history_finish() fills in the rest. */
	size_t count;
	int64_t from_ns, to_ns;
	double known_s, bytes; /* without the intervals in which the setup was changing */
	bool chosen;
};

struct spread {
	double low, median, high; /* the 10th, 50th and 90th percentiles */
};

/* Application time, in CPUs, is about cpus + slope × bytes per second. All may be unknown. */
struct background {
	double cpus, slope;
	double margin;	    /* of cpus, at 95% confidence */
	bool needs_rows;    /* without them, it cannot be told from a second network service */
	double light_bytes; /* intervals with fewer bytes per second are at the lowest level */
};

/* The true ratios are within these factors of the measured ones, at 95% confidence. */
struct margins {
	double gamma, sigma; /* unknown if there are too few intervals */
};

/* Why the busy intervals cannot support a decision. */
enum shortage {
	SHORTAGE_NONE,
	SHORTAGE_SPIKE,	   /* one or two intervals of many hold nearly all the network work */
	SHORTAGE_CHANGING, /* the setup changed in every interval */
};

struct history {
	const char *path;     /* of the recording; NULL for a live measurement */
	size_t wanted_period; /* its number from 1, or 0 to choose by traffic */
	bool skip_background;

	struct point *points;
	struct period *periods; /* empty in a live measurement */
	size_t count, nr_periods;
	size_t nr_renames;
	char renames[240]; /* the first few, in words */

	/* history_finish() fills in the rest. */
	int64_t from_ns, to_ns;
	bool clock_set_back;
	size_t gaps, nr_busy;
	double known_s, chosen_s, busy_s, unlisted_s;
	double moved_s;		/* busy time that is left out, as it used other links */
	enum resource resource; /* whose load chose the busy intervals */
	enum shortage shortage;
	struct spread gamma, sigma; /* over the chosen intervals with enough traffic */
	struct range busy_gamma, busy_sigma, busy_benefit; /* from the lowest to the highest */
	struct background background;
	struct margins margins;
};

void history_add(struct history *history, struct point point);

/* wanted_period must not exceed the number of periods. */
void history_finish(struct history *history);

/*
 * The last step, once the rows have been read. @quiet_cpus is the most that they allow the
 * background work to be, or NAN if there are no rows.
 */
void history_limit_background(struct history *history, double quiet_cpus);

/* Whether some of the busy time had under half the traffic of the peak, as a nightly job's has. */
bool history_busy_without_traffic(const struct history *history);

/* Whether the setup changed at any time. */
bool history_has_changes(const struct history *history);

const char *resource_name(enum resource resource);

/* Forgets the intervals, and keeps the first three members. */
void history_free(struct history *history);

#endif /* LAWS_ANALYSIS_HISTORY_HISTORY_H */
