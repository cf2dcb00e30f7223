// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "source/budget.h"

#define AIM 0.8 /* spend only this share of the budget, since the hooks' cost is underestimated */
#define FLOOR_CPUS 0.25 /* a quieter host earns credit as if this many CPUs were busy */

/* In seconds. */
#define MIN_GAP 10.0   /* because attaching interrupts every CPU */
#define LONG_GAP 600.0 /* after which a window may open without enough credit */
#define MIN_WINDOW 1.0
#define MIN_SWITCH_COST 0.05 /* assumed for opening and closing a window, if they cost less */
#define SETTLE_EVERY 60.0
#define STANDBY_TRIAL 1.0 /* the time into a gap at which the cost of standby is first checked */

#define SMOOTHING 8 /* the burn rate is averaged, and a debt is repaid, over this many windows */
#define MAX_UNSEEN 0.01 /* as a share of a window's calls */
#define MAX_STANDBY 0.5 /* as a share of the income */

/* In multiples of least_cost(). */
#define MIN_HOOKS 0.25 /* the range of what the hooks may spend in one window */
#define MAX_HOOKS 1.25
#define MAX_DEBT 3

#define QUIET_CPUS 0.02 /* /proc/stat is too coarse to measure a lower load */
#define MAX_BUSIER 10	/* a window cannot represent a gap that was over this many times as busy */

static double clamp(double value, double min, double max)
{
	return fmin(fmax(value, min), max);
}

static double random_between(struct budget *b, double low, double high)
{
	return low + (high - low) * erand48(b->seed);
}

/* The credit earned between two points. The floor applies to the mean load between them. */
static double income(const struct budget *b, struct usage from, struct usage to)
{
	return AIM * b->share * fmax(to.busy - from.busy, FLOOR_CPUS * (to.time - from.time));
}

static double balance(const struct budget *b, struct usage now)
{
	return b->credit + income(b, b->settled, now) - (now.cost - b->settled.cost);
}

static double switch_cost(const struct budget *b)
{
	return fmax(b->open_cost + b->close_cost, MIN_SWITCH_COST);
}

/* The least that a window can cost. */
static double least_cost(const struct budget *b)
{
	return switch_cost(b) + b->shortest_window;
}

/* Updates the credit and caps it, so that what cheap hours save is not all spent at the peak. */
static void settle(struct budget *b, struct usage now)
{
	double max = fmax(2 * least_cost(b), income(b, b->settled, now) / 2);

	b->credit = fmin(balance(b, now), max);
	b->settled = now;
}

void budget_begin(struct budget *b, struct usage now, double open_cost)
{
	*b = (struct budget){ b->share, { b->seed[0], b->seed[1], b->seed[2] }, .open = true };
	b->due = now.time + MIN_WINDOW;
	b->open_cost = b->close_cost = open_cost;
	b->settled = b->switched = b->earlier = b->last = now;
	b->first = true;
	b->credit = -open_cost;
	b->min_credit = b->credit - MIN_HOOKS * least_cost(b);
}

/* A call that was in progress when the window opened is counted only in part. */
static bool is_biased(const struct budget *b, struct usage now)
{
	return now.unseen - b->switched.unseen > MAX_UNSEEN * (now.calls - b->switched.calls);
}

/* Even an idle host is assumed to have a little busy time, so the result can be a divisor. */
static double busy_time(struct usage from, struct usage to)
{
	return fmax(to.busy - from.busy, QUIET_CPUS * (to.time - from.time));
}

static double busy_cpus(struct usage from, struct usage to)
{
	return busy_time(from, to) / (to.time - from.time);
}

/* The cost in excess of the income, per second of busy time. */
static double burn_rate(const struct budget *b, struct usage from, struct usage to)
{
	return (to.cost - from.cost - income(b, from, to)) / busy_time(from, to);
}

/* Updates the estimates of what windows cost. One that ran out of credit counts in full. */
static void learn_from_window(struct budget *b, struct usage now, bool overdrawn)
{
	double rate = burn_rate(b, b->switched, now);
	double cpus = busy_cpus(b->switched, now), shortest = fmax(rate, 0) * cpus * MIN_WINDOW;

	b->burn_rate += (rate - b->burn_rate) / SMOOTHING;
	b->shortest_window += (shortest - b->shortest_window) / (b->first ? 1 : SMOOTHING);
	b->window_cpus += (cpus - b->window_cpus) / (b->first ? 1 : SMOOTHING);
	if (overdrawn)
		b->burn_rate = fmax(b->burn_rate, fmax(rate, burn_rate(b, b->earlier, now)));
}

/*
 * A window's length is planned before it opens. If a window ended when its credit ran out,
 * expensive work would be over-represented. It closes early only if it costs far more than
 * planned, and late only while too many of its calls are partly counted.
 */
static bool should_close(struct budget *b, struct usage now)
{
	bool biased = is_biased(b, now);
	double step = now.time - b->last.time;
	double credit_left = balance(b, now) - b->min_credit +
			     (biased && !b->planned_busy ? MAX_DEBT * least_cost(b) : 0);
	double busy_left = b->planned_busy && !biased ?
				   b->planned_busy - busy_time(b->switched, now) :
				   INFINITY;
	double wait = fmin(credit_left / fmax(balance(b, b->last) - balance(b, now), 0),
			   busy_left / busy_time(b->last, now));

	b->due = now.time + clamp(step * fmin(wait / 2, 2), 0.1, 5);
	if (b->share >= 1 || now.time - b->switched.time < MIN_WINDOW ||
	    (credit_left > 0 && busy_left > 0))
		return false;
	learn_from_window(b, now, credit_left <= 0);
	return true;
}

/*
 * Grants the credit for one window at the gap's load. The plan may date from a peak, and a quiet
 * host would take minutes to spend what one second of that peak cost.
 */
static void forgive_shortfall(struct budget *b, struct usage now)
{
	double cpus = fmin(busy_cpus(b->switched, now), b->window_cpus);
	double planned = least_cost(b), scale;

	b->shortest_window *= cpus / b->window_cpus;
	b->window_cpus = cpus;
	scale = least_cost(b) / planned;
	b->debt *= scale;
	b->credit += scale * b->credit_to_open - balance(b, now);
}

/* After a long gap, forgive any shortfall: a program that alone is over budget must still watch. */
static bool should_open(struct budget *b, struct usage now)
{
	double gap = now.time - b->switched.time, shortfall = b->credit_to_open - balance(b, now);
	double longest = fmax(8 * switch_cost(b) / (AIM * b->share * FLOOR_CPUS), LONG_GAP);
	double wait = fmax(shortfall * gap / income(b, b->switched, now),
			   b->earliest_open - now.time);

	b->due = now.time + clamp(wait, 0.5, MIN_GAP);
	if (shortfall > 0 && gap >= longest) {
		forgive_shortfall(b, now);
		return true;
	}
	return shortfall <= 0 && now.time >= b->earliest_open;
}

bool budget_standby_is_costly(const struct budget *b, struct usage now)
{
	return !b->open && now.standby - b->last.standby > MAX_STANDBY * income(b, b->last, now);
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
	       spend = fmax(credit + b->debt - b->close_cost, MIN_HOOKS * least_cost(b));

	b->planned_busy = b->burn_rate > 0 ? spend / b->burn_rate : 0;
	b->min_credit = credit - spend - (b->planned_busy ? MAX_DEBT * least_cost(b) : 0);
	b->due = now.time + MIN_WINDOW;
}

/*
 * A gap's length is random and barely depends on the last window, so it cannot track the load. The
 * first window is paid for at once, so that a short run keeps to the budget too. The cost of opening
 * it is repaid like any other debt, or one short window would have to represent a very long gap.
 */
static void plan_gap(struct budget *b, struct usage now)
{
	double carried = b->credit - b->credit / SMOOTHING;
	double hooks = random_between(b, MIN_HOOKS, MAX_HOOKS);

	if (b->first) {
		carried = -b->open_cost;
		hooks = (MIN_HOOKS + MAX_HOOKS) / 2;
		/* The first window attached every hook. Later ones attach only what it detached. */
		b->open_cost = b->close_cost;
		b->first = false;
	}
	carried = fmax(carried, -MAX_DEBT * least_cost(b));
	b->debt = fmax(-carried, 0);
	b->credit_to_open = carried + (1 + hooks) * least_cost(b);
	b->earliest_open = now.time + random_between(b, 1, 2) * MIN_GAP;
	b->due = now.time + STANDBY_TRIAL;
}

void budget_switched(struct budget *b, struct usage now)
{
	double cost = now.cost - b->last.cost;

	b->open = !b->open;
	b->switched = b->earlier = b->last = now;
	if (b->open) {
		b->open_cost = cost;
		plan_window(b, now);
	} else {
		b->close_cost = cost;
		settle(b, now);
		plan_gap(b, now);
	}
}

double budget_cpus(const struct budget *b)
{
	double seconds = b->last.time - b->earlier.time;

	return seconds > 0 ? income(b, b->earlier, b->last) / seconds : AIM * b->share * FLOOR_CPUS;
}

double budget_gap_weight(struct usage closed, struct usage opened, struct usage now)
{
	double busier = busy_cpus(closed, opened) / busy_cpus(opened, now);
	double window = now.time - opened.time;

	if (window < MIN_WINDOW || busier > MAX_BUSIER)
		return NAN;
	return busier * (opened.time - closed.time) / window;
}
