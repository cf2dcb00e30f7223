// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include "offloads/predict.h"

/* A message takes 400 ns to send, 1600 alone, and 250 on the adapter, whatever its size. */
static struct rdma_profile profile = {
	.sizes = { { 1, 400, 400, 1600, 250 }, { 1e6, 400, 400, 1600, 250 } },
	.nr_sizes = 2,
	.connection_host = 1e5,
};

static const struct snapshot end;
static struct interval interval;
static struct measurements measured;
static struct what_if what_if;
static struct prediction rdma;

/* One second on four CPUs, two of them in o and one in a, sending a million calls of 1 KiB. */
static int set_up(void **state)
{
	interval = (struct interval){
		.end = &end, .host = &interval, .watched_s = 1, .cpus = 4, .cores = 4
	};
	interval.counts.tx_sizes[11] = 1000000;
	interval.host_bytes = interval.host_remote_bytes = 1024000000;
	interval.counts.counter[LAWS_C_TCP_TX_BYTES] = interval.host_bytes;
	what_if.rdma_profile = &profile;
	measured = (struct measurements){
		.interval = &interval,
		.usable_cpus = 4,
		.o_cpus = 2,
		.link_bytes = 1.1e9,
		.traffic = TRAFFIC_ENOUGH,
		.tcp = { .bytes = 1.024e9, .o_ns = 2e9 },
		.wire_share = 1,
	};
	return 0;
}

static void predict(void)
{
	rdma = predict_rdma(&(struct predictions){ &measured, &what_if },
			    (struct ratios){ .gamma = 0.5, .sigma = 0.1 });
}

/* Three CPUs do today's work, and 1.4 would. The adapter would be a quarter full. */
static void the_calls_that_remain_set_peak_throughput(void **state)
{
	predict();
	assert_near(rdma.cpus_freed, 1.6);
	assert_near(rdma.likely.benefit, 3 / 1.4 - 1);
	assert_int_equal(rdma.likely.after, LIMIT_HOST);
	assert_near(rdma.benefit.low, 3 / 2.6 - 1);
	assert_near(rdma.benefit.high, 3 / 1.4 - 1);
}

/* The host could do 4/3 of today's load, and this adapter half of it. */
static void a_slow_adapter_is_the_limit(void **state)
{
	struct rdma_profile slow = profile;

	slow.sizes[0].adapter = slow.sizes[1].adapter = 2000;
	what_if.rdma_profile = &slow;
	predict();
	assert_near(rdma.likely.benefit, 0.5 / (4.0 / 3) - 1);
	assert_int_equal(rdma.likely.after, LIMIT_NIC);
}

static void short_connections_make_rdma_a_loss(void **state)
{
	interval.counts.counter[LAWS_C_TCP_ACCEPTS] = 30000;
	predict();
	assert_near(rdma.cpus_freed, -1.4);
	assert_near(rdma.likely.benefit, 3 / 4.4 - 1);
}

static void local_calls_and_other_protocols_stay(void **state)
{
	interval.counts.counter[LAWS_C_TCP_TX_LOCAL_BYTES] = interval.host_remote_bytes /= 2;
	interval.counts.counter[LAWS_C_NOT_TCP_NS] = 200000000;
	measured.wire_share = 0.5;
	predict();
	assert_near(rdma.cpus_freed, 1 - 0.2 - 0.2);
}

static void without_a_profile_the_assumptions_count(void **state)
{
	what_if.rdma_profile = NULL;
	predict();
	assert_near(rdma.cpus_freed, 2 - 0.25 - 1.024e9 / (7000 * 0x1p20));
}

static void forwarded_traffic_is_unknown(void **state)
{
	measured.bytes_from_links = true;
	predict();
	assert_unknown(rdma.likely.benefit);
	assert_unknown(rdma.cpus_freed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(the_calls_that_remain_set_peak_throughput, set_up),
		cmocka_unit_test_setup(a_slow_adapter_is_the_limit, set_up),
		cmocka_unit_test_setup(short_connections_make_rdma_a_loss, set_up),
		cmocka_unit_test_setup(local_calls_and_other_protocols_stay, set_up),
		cmocka_unit_test_setup(without_a_profile_the_assumptions_count, set_up),
		cmocka_unit_test_setup(forwarded_traffic_is_unknown, set_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
