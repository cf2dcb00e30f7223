// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "source/budget.h"

#define AIM 0.8		/* of the budget, since the hooks' cost is estimated from below */
#define FLOOR_CPUS 0.25 /* a quieter host earns as if this many were busy */

#define MIN_GAP 10.0 /* since attaching interrupts every CPU */
#define MIN_WINDOW 1.0
#define MIN_OVERHEAD 0.05 /* of a window, for sizing it */
#define LONG_GAP 600.0

#define SETTLE_EVERY 60.0
#define MEMORY 8 /* windows, over which their cost is averaged and a debt is repaid */

#define MAX_UNSEEN 0.01 /* of a window's calls */

/* These are multiples of a window's overhead. */
#define MIN_HOOKS 0.25 /* what the hooks may spend in one */
#define MAX_HOOKS 1.25
#define MAX_DEBT 3

#define QUIET_CPUS 0.02 /* below which /proc/stat is too coarse */
#define MAX_BUSIER 10	/* a gap, than the window that stands for it */

static double within(double value, double least, double most)
{
	return fmin(fmax(value, least), most);
}

static double between(struct budget *b, double low, double high)
{
	return low + (high - low) * erand48(b->seed);
}

static double income(const struct budget *b, struct usage from, struct usage to)
{
	return AIM * b->share * fmax(to.busy - from.busy, FLOOR_CPUS * (to.time - from.time));
}

static double balance(const struct budget *b, struct usage now)
{
	return b->credit + income(b, b->settled, now) - (now.cost - b->settled.cost);
}

static double overhead(const struct budget *b)
{
	return fmax(b->opening + b->closing, MIN_OVERHEAD);
}

/* Credit does not pile up in cheap hours, to be spent all at once at the peak. */
static void settle(struct budget *b, struct usage now)
{
	double most = fmax(2 * overhead(b), income(b, b->settled, now) / 2);

	b->credit = fmin(balance(b, now), most);
	b->settled = now;
}

void budget_begin(struct budget *b, struct usage now, double opening)
{
	*b = (struct budget){ b->share,		  { b->seed[0], b->seed[1], b->seed[2] },
			      .open = true,	  .due = now.time + MIN_WINDOW,
			      .opening = opening, .closing = opening };
	b->settled = b->switched = b->earlier = b->last = now;
	b->credit = b->closing + (MIN_HOOKS + MAX_HOOKS) / 2 * overhead(b);
	b->least = b->closing;
}

/* A call that was in progress when the window opened is counted only in part. */
static bool is_biased(const struct budget *b, struct usage now)
{
	return now.unseen - b->switched.unseen > MAX_UNSEEN * (now.calls - b->switched.calls);
}

/* Busy time, of which an idle host is taken to have a little. */
static double work(struct usage from, struct usage to)
{
	return fmax(to.busy - from.busy, QUIET_CPUS * (to.time - from.time));
}

/* What was spent beyond the income, for each second of busy time. */
static double burn(const struct budget *b, struct usage from, struct usage to)
{
	return (to.cost - from.cost - income(b, from, to)) / work(from, to);
}

/*
 * A window's length is fixed before it opens. If its own cost closed it, it would hold too much of
 * dear work and its gap too much of cheap. Only a surprise, or a bias, changes the plan.
 */
static bool should_close(struct budget *b, struct usage now)
{
	bool biased = is_biased(b, now);
	double step = now.time - b->last.time;
	double left = balance(b, now) - b->least +
		      (biased && !b->planned ? MAX_DEBT * overhead(b) : 0);
	double to_go = b->planned && !biased ? b->planned - work(b->switched, now) : INFINITY;
	double wait = fmin(left / fmax(balance(b, b->last) - balance(b, now), 0),
			   to_go / work(b->last, now));

	b->due = now.time + within(step * fmin(wait / 2, 2), 0.1, 5);
	if (b->share >= 1 || now.time - b->switched.time < MIN_WINDOW || (left > 0 && to_go > 0))
		return false;
	b->burn += (burn(b, b->switched, now) - b->burn) / MEMORY;
	if (left <= 0)
		b->burn = fmax(b->burn, fmax(burn(b, b->switched, now), burn(b, b->earlier, now)));
	return true;
}

/* A reader that costs more than the budget by itself must not end all watching. */
static bool should_open(struct budget *b, struct usage now)
{
	double gap = now.time - b->switched.time, lack = b->wanted - balance(b, now);
	double longest = fmax(8 * overhead(b) / (AIM * b->share * FLOOR_CPUS), LONG_GAP);

	b->due = fmax(now.time + within(lack * gap / income(b, b->switched, now), 0.5, MIN_GAP),
		      b->earliest);
	if (lack > 0 && gap >= longest) {
		b->credit += lack;
		return true;
	}
	return lack <= 0 && now.time >= b->earliest;
}

bool budget_step(struct budget *b, struct usage now)
{
	bool change = b->open ? should_close(b, now) : should_open(b, now);

	if (b->open && now.time - fmax(b->settled.time, b->switched.time) >= SETTLE_EVERY)
		settle(b, now);
	b->earlier = b->last;
	b->last = now;
	return change;
}

static void plan_window(struct budget *b, struct usage now)
{
	double credit = balance(b, now),
	       spend = fmax(credit + b->debt - b->closing, MIN_HOOKS * overhead(b));

	b->planned = b->burn > 0 ? spend / b->burn : 0;
	b->least = credit - spend - (b->planned ? MAX_DEBT * overhead(b) : 0);
	b->due = now.time + MIN_WINDOW;
}

/* Its length is random, and hardly depends on the last window, so it cannot follow the load. */
static void plan_gap(struct budget *b, struct usage now)
{
	double carried = fmax(b->credit - b->credit / MEMORY, -MAX_DEBT * overhead(b));

	b->debt = fmax(-carried, 0);
	b->wanted = carried + (1 + between(b, MIN_HOOKS, MAX_HOOKS)) * overhead(b);
	b->due = b->earliest = now.time + between(b, 1, 2) * MIN_GAP;
}

void budget_switched(struct budget *b, struct usage now)
{
	double cost = now.cost - b->last.cost;

	b->open = !b->open;
	b->switched = b->earlier = b->last = now;
	if (b->open) {
		b->opening = cost;
		plan_window(b, now);
	} else {
		b->closing = cost;
		settle(b, now);
		plan_gap(b, now);
	}
}

static double busy_cpus(struct usage from, struct usage to)
{
	return work(from, to) / (to.time - from.time);
}

double budget_gap_weight(struct usage closed, struct usage opened, struct usage now)
{
	double busier = busy_cpus(closed, opened) / busy_cpus(opened, now);
	double window = now.time - opened.time;

	if (window < MIN_WINDOW || busier > MAX_BUSIER)
		return NAN;
	return busier * (opened.time - closed.time) / window;
}
