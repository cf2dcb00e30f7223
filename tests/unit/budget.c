// SPDX-License-Identifier: GPL-2.0-only
/* Tests the budget's decisions over days, on a simulated host whose costs and work are known. */
#include "unit.h"

#include "source/budget.h"

#define HOUR 3600.0
#define DAY (24 * HOUR)
#define TICK 0.05

/* The busy time, the network overhead within it, and the cost of the hooks, in CPUs. */
struct load {
	double busy, network, hooks;
};

struct host {
	struct load (*load)(double time);
	double share;
	double switching; /* the CPU seconds that each attach and each detach costs */
	double reader;	  /* the program's own constant load, in CPUs */
	double sleepers;  /* calls that are in progress when a window opens */
	double standby;	  /* what standby costs, in CPUs */

	/* Results. */
	struct usage now;
	double watched, windows, min_gap, max_gap, worst_hour;
	double worst_so_far; /* the share of busy time spent since the start, after any later window */
	double network, estimated_network, estimated_busy;

	struct budget budget;
	struct usage closed, opened, hour;
	double window_network;
	bool on_standby;
};

static void pass_tick(struct host *h)
{
	struct load load = h->load(h->now.time);
	double calls = 1e5 * load.network * TICK;

	h->now.time += TICK;
	h->now.busy += load.busy * TICK;
	h->now.cost += (h->reader + (h->budget.open ? load.hooks : 0)) * TICK;
	if (h->on_standby) {
		h->now.standby += h->standby * TICK;
		h->now.cost += h->standby * TICK;
	}
	h->network += load.network * TICK;
	if (h->budget.open) {
		h->now.unseen += fmin(calls / 4, h->sleepers - (h->now.unseen - h->opened.unseen));
		h->now.calls += calls;
		h->watched += TICK;
		h->window_network += load.network * TICK;
	}
	if (h->now.time - h->hour.time < HOUR)
		return;
	h->worst_hour = fmax(h->worst_hour,
			     (h->now.cost - h->hour.cost) / (h->now.busy - h->hour.busy));
	h->hour = h->now;
}

static void estimate(struct host *h)
{
	double factor = 1 + fmax(budget_gap_weight(h->closed, h->opened, h->now), 0);

	h->estimated_network += factor * h->window_network;
	h->estimated_busy += factor * (h->now.busy - h->opened.busy);
	h->window_network = 0;
}

static void switch_window(struct host *h)
{
	if (h->budget.open) {
		estimate(h);
		h->closed = h->now;
	} else {
		h->min_gap = fmin(h->min_gap, h->now.time - h->closed.time);
		h->max_gap = fmax(h->max_gap, h->now.time - h->closed.time);
		h->windows++;
		h->opened = h->now;
	}
	h->now.cost += h->switching;
	h->on_standby = h->budget.open;
	if (h->budget.open && h->windows > 1)
		h->worst_so_far = fmax(h->worst_so_far, h->now.cost / h->now.busy);
	budget_switched(&h->budget, h->now);
}

static void simulate(struct host *h, double seconds)
{
	h->budget = (struct budget){ h->share, { 1, 2, 3 } };
	h->min_gap = INFINITY;
	h->windows = 1;
	h->now.cost = h->switching;
	budget_begin(&h->budget, h->now, h->switching);
	while (h->now.time < seconds) {
		pass_tick(h);
		if (h->now.time < h->budget.due)
			continue;
		if (budget_standby_is_costly(&h->budget, h->now))
			h->on_standby = false;
		if (budget_step(&h->budget, h->now))
			switch_window(h);
	}
	if (h->budget.open)
		estimate(h);
}

#define assert_between(value, low, high) assert_near(value, fmin(fmax(value, low), high))

static void assert_estimates_are_accurate(const struct host *h)
{
	assert_between(h->estimated_network / h->estimated_busy / (h->network / h->now.busy), 0.97,
		       1.03);
	assert_between(h->estimated_busy / h->now.busy, 0.95, 1.05);
}

static struct load ping_pong(double time)
{
	return (struct load){ 1, 0.8, 0.09 };
}

static struct load ping_pong_on_64(double time)
{
	return (struct load){ 64, 50, 6 };
}

static struct load bulk(double time)
{
	return (struct load){ 4, 3, 0.02 };
}

static struct load quiet(double time)
{
	return (struct load){ 0.03, 0.02, 0.003 };
}

static void expensive_loads_stay_within_any_budget(void **state)
{
	static const double shares[] = { 0.001, 0.01, 0.05 };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(shares); i++) {
		struct host h = { i % 2 ? ping_pong : ping_pong_on_64, shares[i / 2], 0.15,
				  0.0001 };

		simulate(&h, DAY);
		assert_between(h.now.cost / h.now.busy / h.share, 0.4, 0.85);
		assert_between(h.worst_hour / h.share, 0, 1);
		assert_between(h.min_gap, 10, DAY);
		assert_estimates_are_accurate(&h);
	}
}

static void the_budget_holds_from_the_start(void **state)
{
	for (size_t i = 0; i < 4; i++) {
		struct host h = { i % 2 ? ping_pong : ping_pong_on_64, 0.01, i / 2 ? 0.15 : 0.02 };

		simulate(&h, 600);
		assert_between(h.windows, 3, 60);
		assert_between(h.worst_so_far, 0.005, 0.01);
	}
}

static void standby_is_kept_only_while_it_is_cheap(void **state)
{
	struct host cheap = { ping_pong, 0.01, 0.02, .standby = 0.002 }, costly = cheap;

	costly.standby = 0.03;
	simulate(&cheap, HOUR);
	simulate(&costly, HOUR);
	assert_between(cheap.now.standby / (cheap.now.time - cheap.watched), 0.00199, 0.00201);
	assert_between(cheap.now.cost / cheap.now.busy, 0.007, 0.0085);
	assert_between(costly.now.standby / costly.windows, 0.02, 0.04);
	assert_between(costly.now.cost / costly.now.busy, 0.007, 0.0085);
}

static void a_cheap_load_is_watched_all_the_time(void **state)
{
	struct host h = { bulk, 0.01, 0.15 };

	simulate(&h, DAY);
	assert_near(h.windows, 1);
	assert_near(h.watched, h.now.time);
}

static void no_limit_means_no_gap(void **state)
{
	struct host h = { quiet, 1, 0.15, 0.9 };

	simulate(&h, HOUR);
	assert_near(h.watched, h.now.time);
}

static void a_quiet_host_is_still_watched(void **state)
{
	struct host h = { quiet, 0.01, 0.15 };

	simulate(&h, DAY);
	assert_between(h.now.cost / h.now.time, 0.001, 0.0025);
	assert_between(h.max_gap, 10, 400);
	assert_estimates_are_accurate(&h);
}

static struct load idle_with_hooks(double time)
{
	return (struct load){ 0, 0, 0.01 };
}

static void an_idle_host_has_windows_of_the_planned_length(void **state)
{
	struct host h = { idle_with_hooks, 0.01, 0.15 };

	simulate(&h, DAY);
	assert_between(h.now.cost / h.now.time, 0.001, 0.0025);
	assert_between(h.max_gap, 10, 400);
}

static void a_program_that_alone_is_over_budget_still_watches(void **state)
{
	struct host h = { ping_pong, 0.01, 0.15, 0.02 };

	simulate(&h, DAY);
	assert_between(h.windows, DAY / 1300, DAY / 600);
}

static struct load evening_peak(double time)
{
	return time < 20 * HOUR ? bulk(time) : ping_pong(time);
}

static void cheap_hours_are_not_saved_up_for_the_peak(void **state)
{
	struct host h = { evening_peak, 0.01, 0.15 };

	simulate(&h, DAY);
	assert_between(h.worst_hour, 0.005, 0.01);
}

static struct load peak_on_512(double time)
{
	return time < HOUR ? (struct load){ 512, 400, 46 } : ping_pong(time);
}

static void a_quiet_host_is_not_charged_for_windows_of_its_peak(void **state)
{
	for (size_t i = 0; i < 2; i++) {
		struct host h = { peak_on_512, 0.01, i ? 0.5 : 0.02 };

		simulate(&h, DAY);
		assert_between(h.worst_hour, 0.005, 0.01);
		assert_estimates_are_accurate(&h);
	}
}

static double period;

/* The CPU is always full, so only the windows can tell the two kinds of work apart. */
static struct load alternating(double time)
{
	return fmod(time, period) < period / 2 ? ping_pong(time) : (struct load){ 1, 0.2, 0.002 };
}

static struct load on_and_off(double time)
{
	return fmod(time, period) < period / 3 ? ping_pong(time) : quiet(time);
}

static void windows_do_not_lock_onto_a_periodic_load(void **state)
{
	static const double periods[] = { 1, 10, 15, 30, 60, 300, HOUR };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(periods); i++) {
		struct host h = { i % 2 ? alternating : on_and_off, 0.01, 0.15 };

		period = periods[i / 2];
		simulate(&h, 2 * DAY);
		assert_estimates_are_accurate(&h);
	}
}

static struct load many_sleepers(double time)
{
	return (struct load){ 0.5, 0.4, 0.045 };
}

static void calls_in_progress_lengthen_a_window(void **state)
{
	struct host few = { many_sleepers, 0.01, 0.15 }, many = few;

	many.sleepers = 6000;
	simulate(&few, DAY);
	simulate(&many, DAY);
	/* With windows of the usual length, this share of the calls would have been unseen. */
	assert_between(many.sleepers * few.windows / few.now.calls, 0.02, 1);
	assert_between(many.now.unseen / many.now.calls, 0.005, 0.0101);
	assert_between(many.now.cost / many.now.busy, 0, 0.0085);
}

static void an_idle_window_does_not_represent_a_busy_gap(void **state)
{
	struct usage closed = {}, opened = { 100, 50 };

	assert_near(budget_gap_weight(closed, opened, (struct usage){ 102, 52 }), 25);
	assert_unknown(budget_gap_weight(closed, opened, (struct usage){ 102, 50.01 }));
	assert_unknown(budget_gap_weight(closed, opened, (struct usage){ 100.2, 50.1 }));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(expensive_loads_stay_within_any_budget),
		cmocka_unit_test(the_budget_holds_from_the_start),
		cmocka_unit_test(standby_is_kept_only_while_it_is_cheap),
		cmocka_unit_test(a_cheap_load_is_watched_all_the_time),
		cmocka_unit_test(no_limit_means_no_gap),
		cmocka_unit_test(a_quiet_host_is_still_watched),
		cmocka_unit_test(an_idle_host_has_windows_of_the_planned_length),
		cmocka_unit_test(a_program_that_alone_is_over_budget_still_watches),
		cmocka_unit_test(cheap_hours_are_not_saved_up_for_the_peak),
		cmocka_unit_test(a_quiet_host_is_not_charged_for_windows_of_its_peak),
		cmocka_unit_test(windows_do_not_lock_onto_a_periodic_load),
		cmocka_unit_test(calls_in_progress_lengthen_a_window),
		cmocka_unit_test(an_idle_window_does_not_represent_a_busy_gap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
