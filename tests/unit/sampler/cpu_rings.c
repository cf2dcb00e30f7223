// SPDX-License-Identifier: GPL-2.0-only
/* No guest has a cycle counter or a gap in its CPUs' numbers, so this replaces the perf events. */
#include "../tree.h"

#include "collect/sampler/cpu_rings.h"

#define NR_CPUS 8

static struct event {
	int nr_open;
	bool enabled, stopped;
	uint64_t period, cycles, running_ns;
} events[NR_CPUS];

static struct cpu_rings rings;

int ring_open(struct ring *ring, int cpu, bool cycles, uint64_t period)
{
	events[cpu] = (struct event){ events[cpu].nr_open + 1, .period = period };
	ring->fd = cpu;
	return 0;
}

void ring_enable(const struct ring *ring, bool on)
{
	events[ring->fd].enabled = on;
}

/* Like the kernel, this discards the count. */
void ring_set_period(const struct ring *ring, uint64_t period)
{
	events[ring->fd].period = period;
	events[ring->fd].cycles = 0;
}

uint64_t ring_running_ns(const struct ring *ring)
{
	return events[ring->fd].running_ns;
}

void ring_close(struct ring *ring)
{
	events[ring->fd].nr_open--;
}

static void set_online(const char *list)
{
	put(path_to("sys/devices/system", "cpu", "online"), list);
}

static void open_rings(const char *online)
{
	cpu_rings_close(&rings);
	rings = (struct cpu_rings){ root, true, 400 };
	set_online(online);
	assert_int_equal(cpu_rings_open(&rings), 0);
	cpu_rings_enable(&rings, true);
}

/* Each round is a fifth of a second, in which each 3 GHz CPU is busy for this share of the time. */
static void run(unsigned int rounds, double busy)
{
	while (rounds--) {
		for_each(e, events, NR_CPUS) {
			if (!e->nr_open || !e->enabled || e->stopped)
				continue;
			e->running_ns += NS_PER_S / 5;
			e->cycles += (uint64_t)(busy * 3e9 / 5);
			rings.by_number[e - events]->taken += e->cycles / e->period;
			e->cycles %= e->period;
		}
		cpu_rings_update(&rings);
	}
}

static void a_lightly_loaded_cpu_is_sampled_at_the_usual_rate(void **state)
{
	uint64_t first_period;

	open_rings("0");
	first_period = events[0].period;
	run(10000, 0.005);
	assert_in_range(rings.by_number[0]->taken, 3800, 4200);
	assert_int_not_equal(events[0].period, first_period);
}

static void cpus_after_a_gap_and_added_later_are_sampled(void **state)
{
	open_rings("0,4-5");
	run(1, 1);
	assert_true(rings.by_number[5]->taken > 0);
	assert_null(rings.by_number[2]);
	set_online("0,2,4-5");
	run(2, 1);
	assert_true(rings.by_number[2]->taken > 0);
}

static void a_cpu_that_comes_back_is_sampled_again(void **state)
{
	uint64_t before;

	open_rings("0-1");
	run(1, 1);
	/* It goes offline and comes back between two updates, so the list of CPUs is the same. */
	events[1].stopped = true;
	before = rings.by_number[1]->taken;
	run(3, 1);
	assert_true(rings.by_number[1]->taken > before);

	events[1].stopped = true;
	set_online("0");
	run(3, 1);
	set_online("0-1");
	before = rings.by_number[1]->taken;
	run(2, 1);
	assert_true(rings.by_number[1]->taken > before);
	cpu_rings_close(&rings);
	assert_int_equal(events[1].nr_open, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_lightly_loaded_cpu_is_sampled_at_the_usual_rate),
		cmocka_unit_test(cpus_after_a_gap_and_added_later_are_sampled),
		cmocka_unit_test(a_cpu_that_comes_back_is_sampled_again),
	};

	return cmocka_run_group_tests(tests, make_root, remove_root);
}
