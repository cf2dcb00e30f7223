// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "laws/doctor/self_test/judge.h"

#define MIN_TIME_ROUNDS 3
#define MIN_PARALLEL_CPUS 1.5 /* with less overlap than this, CPUs hardly contend */

#define REPORT_IT \
	"Do not rely on reports from this host. Please report this result, with the output of 'laws doctor --self-test --json'."

/* Why a round is of no use to a check. */
enum obstacle {
	USABLE,
	OTHER_CLIENT,
	NO_ROW,
	CROWDED,
	NR_OBSTACLES
};

/* The rounds that one check can use, and how many others it cannot use for each reason. */
struct selection {
	struct round *rounds;
	size_t count;
	size_t lost[NR_OBSTACLES];
};

typedef enum obstacle obstacle_fn(const struct round *round, enum load_size size);

static struct selection select_rounds(const struct round *rounds, size_t count,
				      obstacle_fn *obstacle, enum load_size size)
{
	struct selection s = {};

	for_each(round, rounds, count) {
		if (obstacle(round, size))
			s.lost[obstacle(round, size)]++;
		else
			*PUSH(s.rounds, s.count) = *round;
	}
	return s;
}

/* The median of an expression over a selection, in which @round is each of its rounds. */
#define MEDIAN(selection, round, expression)                             \
	({                                                               \
		double *values = NULL;                                   \
		size_t nr_values = 0;                                    \
		struct median result;                                    \
		for_each(round, (selection)->rounds, (selection)->count) \
			*PUSH(values, nr_values) = (expression);         \
		result = median_with_interval(values, nr_values);        \
		free(values);                                            \
		result;                                                  \
	})

static void conclude(struct test_check *check, enum test_outcome outcome, const char *code,
		     const char *cure)
{
	check->outcome = outcome;
	check->code = code;
	APPEND(check->cure, "%s", cure);
}

static void conclude_noisy(struct test_check *check)
{
	conclude(
		check, TEST_INCONCLUSIVE, "noisy",
		"Run the test when the host is quieter, for longer with -d 3m, or on idle CPUs that you name with --cpus.");
}

/* Returns false, and names the commonest obstacle, unless there are @needed rounds. */
static bool has_rounds(struct test_check *check, const struct selection *s, size_t needed)
{
	static const struct {
		const char *code, *cause, *cure;
	} reasons[NR_OBSTACLES] = {
		[USABLE] = { "too_few_rounds", NULL, "Give the test more time, as with -d 3m." },
		[OTHER_CLIENT] = { "other_client", "another program was measuring with laws",
				   "Stop laws record, laws-exporter and any other laws command, and run the test again." },
		[NO_ROW] = { "no_row", "the module could not count the test's process separately",
			     "Reload the module with a larger max_processes and max_cgroups, and run the test again." },
		[CROWDED] = { "crowded", "the test's load got too little CPU time",
			      "Run the test when the host is quieter, without a CPU quota, or on idle CPUs that you name with --cpus." },
	};
	enum obstacle worst = USABLE;
	size_t total = s->count;

	check->rounds = s->count;
	if (s->count >= needed)
		return true;
	for (enum obstacle i = USABLE + 1; i < NR_OBSTACLES; i++) {
		total += s->lost[i];
		worst = s->lost[i] > s->lost[worst] ? i : worst;
	}
	if (worst)
		APPEND(check->message, "In %zu of %zu rounds, %s. ", s->lost[worst], total,
		       reasons[worst].cause);
	APPEND(check->message, "This check needs %zu usable round%s, and had %zu.", needed,
	       needed == 1 ? "" : "s", s->count);
	conclude(check, TEST_INCONCLUSIVE, reasons[worst].code, reasons[worst].cure);
	return false;
}

static struct formatted format_time(double ns)
{
	struct formatted time = {};

	if (fabs(ns) < 999.5)
		APPEND(time.text, "%s ns", format_whole(ns).text);
	else if (fabs(ns) < 999500)
		APPEND(time.text, "%s us", format_number(ns / 1e3).text);
	else
		APPEND(time.text, "%s ms", format_number(ns / 1e6).text);
	return time;
}

static enum obstacle time_obstacle(const struct round *round, enum load_size size)
{
	return round->tally.interrupted ? OTHER_CLIENT : USABLE;
}

static enum obstacle bytes_obstacle(const struct round *round, enum load_size size)
{
	return time_obstacle(round, size) ?: round->tally.has_row ? USABLE : NO_ROW;
}

/* Returns false, and fails the check, if a count in this window is wrong. */
static bool bytes_agree(struct test_check *check, const struct tally *tally)
{
	static const char *const names[NR_BYTE_KINDS] = { "sent over TCP", "received over TCP",
							  "sent over UDP", "received over UDP" };

	for (enum byte_kind i = 0; i < NR_BYTE_KINDS; i++) {
		bool exact = tally->counted[i] == tally->moved[i];

		if (exact && tally->local[i] == tally->moved[i])
			continue;
		APPEND(check->message,
		       "In one window, %" PRIu64 " bytes were %s, but the module counted %" PRIu64
		       "%s.",
		       tally->moved[i], names[i], exact ? tally->local[i] : tally->counted[i],
		       exact ? " as local traffic" : "");
		if (tally->counted[i] < tally->moved[i] && tally->lost_events)
			conclude(
				check, TEST_FAILED, "bytes_lost",
				"The module ran out of room for calls in progress. Reload it with a larger max_blocked, and run the test again.");
		else
			conclude(check, TEST_FAILED, "bytes_wrong", REPORT_IT);
		return false;
	}
	return true;
}

/* Noise cannot change a count of bytes, so one window is enough to pass or to fail. */
static void judge_bytes(struct bytes_check *bytes, const struct selection *s)
{
	bool has_udp = false;

	if (!has_rounds(&bytes->check, s, 1))
		return;
	for_each(round, s->rounds, s->count) {
		has_udp |= round->tally.moved[UDP_SENT] > 0;
		for (enum byte_kind i = 0; i < NR_BYTE_KINDS; i++) {
			bytes->moved += round->tally.moved[i];
			bytes->counted += round->tally.counted[i];
		}
	}
	for_each(round, s->rounds, s->count)
		if (!bytes_agree(&bytes->check, &round->tally))
			return;
	bytes->check.outcome = TEST_PASSED;
	APPEND(bytes->check.message,
	       "The module counted exactly the %s that the test moved over %s.",
	       format_bytes((double)bytes->moved).text, has_udp ? "TCP and UDP" : "TCP");
}

/* A hypervisor that stops a CPU between two clocks spoils a window, but a fault spoils most. */
static void judge_time(struct time_check *time, const struct selection *s)
{
	struct test_check *check = &time->check;
	struct tally worst = {};

	time->error = time->busy_error = NAN;
	if (!has_rounds(check, s, MIN_TIME_ROUNDS))
		return;
	time->error = time->busy_error = 0;
	for_each(round, s->rounds, s->count) {
		time->error += round->tally.time_error / (double)s->count;
		time->busy_error += round->tally.busy_error / (double)s->count;
		worst = round->tally.time_error > worst.time_error ? round->tally : worst;
	}

	if (time->error <= MAX_TIME_ERROR && time->busy_error <= MAX_BUSY_ERROR) {
		check->outcome = TEST_PASSED;
		APPEND(check->message,
		       "On every CPU the counted time adds up to the elapsed time, to within %.3f%%. The test's CPU time was counted as busy.",
		       ceil(time->error * 1e5) / 1e3);
		return;
	}
	if (time->error > MAX_TIME_ERROR)
		APPEND(check->message,
		       "The counted time differs from the elapsed time by %.2f%%, most of all on CPU %u. The limit is %s. ",
		       100 * time->error, worst.worst_cpu, format_percent(MAX_TIME_ERROR).text);
	if (time->busy_error > MAX_BUSY_ERROR)
		APPEND(check->message, "Of the test's CPU time, %s was not counted as busy. ",
		       format_percent(time->busy_error).text);

	if (MEDIAN(s, r, r->tally.time_error).low > MAX_TIME_ERROR) {
		APPEND(check->message, "That happened in most windows.");
		conclude(
			check, TEST_FAILED, "time_wrong",
			"The scheduler's clock may be unreliable. Look for messages about an unstable clock source in dmesg. " REPORT_IT);
	} else if (MEDIAN(s, r, r->tally.busy_error).low > MAX_BUSY_ERROR) {
		APPEND(check->message, "That happened in most windows.");
		conclude(check, TEST_FAILED, "time_wrong", REPORT_IT);
	} else {
		APPEND(check->message,
		       "Too few windows show this to rule out a hypervisor's pause or CPU hotplug.");
		conclude_noisy(check);
	}
}

/* Beside another client's watch, the hooks are never off and a window has nothing to attach. */
static enum obstacle pause_obstacle(const struct round *round, enum load_size size)
{
	return round->shared ? OTHER_CLIENT : time_obstacle(round, size);
}

static double unwatched_ns(const struct timing *timing)
{
	return (timing->before.round_trip_ns + timing->after.round_trip_ns) / 2;
}

static double measured_ns(const struct timing *timing)
{
	return timing->watched.round_trip_ns - unwatched_ns(timing);
}

static enum obstacle cost_obstacle(const struct round *round, enum load_size size)
{
	const struct timing *timing = &round->timings[size];

	if (pause_obstacle(round, size))
		return OTHER_CLIENT;
	if (isnan(timing->stated_ns))
		return NO_ROW;
	if (isnan(measured_ns(timing)) ||
	    (size == MANY_CPUS && timing->watched.cpus < MIN_PARALLEL_CPUS))
		return CROWDED;
	return USABLE;
}

static void describe_cost(struct cost_check *cost, size_t nr_cpus)
{
	struct test_check *check = &cost->check;

	if (nr_cpus > 1 && cost->cpus < 0.8 * (double)nr_cpus)
		APPEND(check->message, "On %zu CPUs, of which it got %s, measuring", nr_cpus,
		       format_cpus(cost->cpus).text);
	else if (nr_cpus > 1)
		APPEND(check->message, "On %zu CPUs at once, measuring", nr_cpus);
	else
		APPEND(check->message, "Measuring");
	APPEND(check->message,
	       " adds %s (%s) to a round trip of %s, or %s. The stated cost is %s, and the true one is %s times that.",
	       format_time(cost->measured_ns.value).text,
	       format_range(format_time, cost->measured_ns.low, cost->measured_ns.high).text,
	       format_time(cost->unwatched_ns).text,
	       format_gain(cost->measured_ns.value / cost->unwatched_ns).text,
	       format_time(cost->stated_ns).text,
	       format_range(format_number, cost->ratio.low, cost->ratio.high).text);
}

static void judge_cost(struct cost_check *cost, const struct selection *s, enum load_size size,
		       size_t nr_cpus)
{
	const double lowest = 1 / (1 + MAX_COST_ERROR), highest = 1 / (1 - MAX_COST_ERROR);
	struct test_check *check = &cost->check;
	double error_share;

	cost->cpus = MEDIAN(s, r, r->timings[size].watched.cpus).value;
	cost->unwatched_ns = MEDIAN(s, r, unwatched_ns(&r->timings[size])).value;
	cost->stated_ns = MEDIAN(s, r, r->timings[size].stated_ns).value;
	cost->measured_ns = MEDIAN(s, r, measured_ns(&r->timings[size]));
	/* Each window states its own cost. One of 0 gives a very high ratio. */
	cost->ratio = MEDIAN(s, r,
			     measured_ns(&r->timings[size]) / fmax(r->timings[size].stated_ns, 1));
	if (!has_rounds(check, s, MIN_ROUNDS))
		return;

	describe_cost(cost, nr_cpus);
	error_share = fabs(cost->measured_ns.value - cost->stated_ns) / cost->unwatched_ns;
	if (cost->ratio.low >= lowest && cost->ratio.high <= highest) {
		check->outcome = TEST_PASSED;
	} else if (cost->ratio.low > highest) {
		conclude(
			check, TEST_FAILED, "cost_understated",
			format_text(
				"Measuring costs more than laws says. To spend at most 1%% of the busy time, give --budget %.2g. Reports overstate the CPU time of a load of nothing but small calls by about %s, and that of other loads by less.",
				1 / cost->ratio.high, format_percent(error_share).text)
				.text);
	} else if (cost->ratio.high < lowest) {
		conclude(
			check, TEST_FAILED, "cost_overstated",
			format_text(
				"Measuring costs less than laws says, so budgets hold. Reports understate the CPU time of a load of nothing but small calls by about %s, and that of other loads by less.",
				format_percent(error_share).text)
				.text);
	} else {
		APPEND(check->message,
		       " That is neither wholly inside nor outside the limits of %.2f and %.2f.",
		       lowest, highest);
		conclude_noisy(check);
	}
}

static void judge_without_many_cpus(struct cost_check *cost, const struct test_plan *plan)
{
	const struct median unknown = { NAN, NAN, NAN };

	*cost = (struct cost_check){ {}, NAN, NAN, NAN, unknown, unknown };
	if (plan->nr_online == 1) {
		APPEND(cost->check.message, "This host has one CPU.");
		return;
	}
	APPEND(cost->check.message, "The test could use only one of the %zu CPUs.",
	       plan->nr_online);
	conclude(
		&cost->check, TEST_INCONCLUSIVE, "one_cpu",
		"Run the test where it may use two CPUs that are not isolated, or name two with --cpus.");
}

/* Noise only lengthens a pause, so the longest one is enough to pass, but not to fail. */
static void judge_pause(struct pause_check *pause, const struct selection *s)
{
	struct test_check *check = &pause->check;
	size_t nr_long = 0, nr_throttled = 0;

	pause->longest_ns = pause->usual_longest_ns = NAN;
	for_each(round, s->rounds, s->count) {
		pause->longest_ns = fmax(pause->longest_ns, round->pause_ns);
		pause->usual_longest_ns = fmax(pause->usual_longest_ns, round->usual_pause_ns);
		nr_long += round->pause_ns > MAX_PAUSE_NS;
		nr_throttled += round->pause_ns > MAX_PAUSE_NS && round->throttled;
	}
	pause->added_ns = MEDIAN(s, r, r->pause_ns - r->usual_pause_ns);
	pause->attach_ns = MEDIAN(s, r, r->attach_ns).value;
	if (!has_rounds(check, s, MIN_ROUNDS))
		return;

	APPEND(check->message,
	       "While windows opened and closed, a task was delayed by at most %s. Without a window, the longest delay was %s. ",
	       format_time(pause->longest_ns).text, format_time(pause->usual_longest_ns).text);
	if (pause->added_ns.low > 0)
		APPEND(check->message, "A typical window adds %s (%s).",
		       format_time(pause->added_ns.value).text,
		       format_range(format_time, pause->added_ns.low, pause->added_ns.high).text);
	else
		APPEND(check->message,
		       "What a typical window adds cannot be told from the host's own delays.");

	if (!nr_long) {
		check->outcome = TEST_PASSED;
		return;
	}
	APPEND(check->message, " The limit is %s, and %zu of %zu windows exceeded it.",
	       format_time(MAX_PAUSE_NS).text, nr_long, s->count);
	if (nr_throttled)
		APPEND(check->message, " In %zu of those, a CPU quota stopped the test itself.",
		       nr_throttled);
	if (MEDIAN(s, r, r->throttled ? 0 : r->pause_ns - r->usual_pause_ns).low > MAX_PAUSE_NS)
		conclude(
			check, TEST_FAILED, "long_pause",
			"If your service cannot bear such a pause, measure with --budget 100, which attaches the hooks only once, or with --no-module.");
	else if (nr_throttled)
		conclude(
			check, TEST_INCONCLUSIVE, "crowded",
			"Run the test without a CPU quota, as with 'sudo systemd-run --pty laws doctor --self-test'.");
	else
		conclude_noisy(check);
}

static void finish_check(struct judgement *judgement, const struct test_check *check,
			 struct selection *s)
{
	judgement->outcome = MAX(judgement->outcome, check->outcome);
	free(s->rounds);
}

void judge_rounds(struct judgement *j, const struct test_plan *plan, const struct round *rounds,
		  size_t count)
{
	struct selection s;

	*j = (struct judgement){};
	s = select_rounds(rounds, count, bytes_obstacle, 0);
	judge_bytes(&j->bytes, &s);
	finish_check(j, &j->bytes.check, &s);

	s = select_rounds(rounds, count, time_obstacle, 0);
	judge_time(&j->time, &s);
	finish_check(j, &j->time.check, &s);

	for (enum load_size size = 0; size < NR_LOAD_SIZES; size++) {
		s = select_rounds(rounds, count, cost_obstacle, size);
		if (size == MANY_CPUS && plan->nr_cpus == 1)
			judge_without_many_cpus(&j->costs[size], plan);
		else
			judge_cost(&j->costs[size], &s, size, size == ONE_CPU ? 1 : plan->nr_cpus);
		finish_check(j, &j->costs[size].check, &s);
	}

	s = select_rounds(rounds, count, pause_obstacle, 0);
	judge_pause(&j->pause, &s);
	finish_check(j, &j->pause.check, &s);
}
