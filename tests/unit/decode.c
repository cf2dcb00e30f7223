// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include <netlink/genl/genl.h>

#include "collect/decode.h"

#define UNKNOWN_ATTRIBUTE 200

static struct nl_msg *begin(void)
{
	struct nl_msg *message = must(nlmsg_alloc());

	genlmsg_put(message, 0, 0, 30, 0, 0, LAWS_CMD_GET_COUNTERS, LAWS_GENL_VERSION);
	nla_put_u64(message, UNKNOWN_ATTRIBUTE, 1);
	return message;
}

static struct nl_msg *cpu_message(uint32_t nr, uint32_t state, int last_counter)
{
	static const uint64_t sizes[LAWS_SIZES];
	struct nl_msg *message = begin();
	struct nlattr *nest;

	nla_put_u32(message, LAWS_A_CPU, nr);
	nla_put_u64(message, LAWS_A_WATCHED_NS, 5);
	nest = nla_nest_start(message, LAWS_A_STATE);
	nla_put_u32(message, LAWS_A_STATE_ID, state);
	for (int type = LAWS_A_STATE_TIME_NS; type <= LAWS_A_STATE_MAX + 1; type++)
		nla_put_u64(message, type, 1ULL << 40);
	nla_nest_end(message, nest);
	nla_put(message, LAWS_A_TX_SIZES, sizeof(sizes), sizes);
	nla_put(message, LAWS_A_RX_SIZES, sizeof(sizes), sizes);
	nest = nla_nest_start(message, LAWS_A_COUNTERS);
	for (int type = LAWS_C_TCP_TX_BYTES; type <= last_counter; type++)
		nla_put_u64(message, type, type);
	nla_nest_end(message, nest);
	return message;
}

static bool decode(struct nl_msg *message, struct snapshot *snapshot)
{
	bool ok = decode_counters(nlmsg_hdr(message), snapshot);

	nlmsg_free(message);
	return ok;
}

static void a_newer_module_can_be_read(void **state)
{
	struct snapshot snapshot = {};
	struct nl_msg *info = begin();
	struct nlattr *nest = nla_nest_start(info, LAWS_A_STATE);

	nla_put_u32(info, LAWS_A_STATE_ID, 30);
	nla_put_string(info, LAWS_A_STATE_NAME, "novelty");
	nla_put_u32(info, LAWS_A_STATE_CLASS, LAWS_CLASS_OVERHEAD);
	nla_nest_end(info, nest);
	assert_true(decode_info(nlmsg_hdr(info), &snapshot));
	nlmsg_free(info);

	assert_true(decode(begin(), &snapshot));
	assert_true(decode(cpu_message(3, 30, LAWS_C_MAX + 5), &snapshot));
	assert_string_equal(snapshot.states[30].name, "novelty");
	assert_int_equal(snapshot.nr_cpus, 1);
	assert_int_equal(snapshot.cpus[0].counts.state[30].all, 1ULL << 40);
	assert_int_equal(snapshot.cpus[0].counts.counter[LAWS_C_TCP_RX_BYTES], LAWS_C_TCP_RX_BYTES);
	snapshot_free(&snapshot);
}

static void a_module_without_udp_can_be_read(void **state)
{
	struct snapshot snapshot = {};

	assert_true(decode(cpu_message(0, 1, LAWS_C_ROWLESS), &snapshot));
	assert_false(snapshot.has_udp);
	snapshot_free(&snapshot);
	assert_true(decode(cpu_message(0, 1, LAWS_C_MAX), &snapshot));
	assert_true(snapshot.has_udp);
	snapshot_free(&snapshot);
}

static void missing_or_out_of_range_values_are_rejected(void **state)
{
	struct snapshot snapshot = {};

	assert_false(decode(cpu_message(0, MAX_STATES, LAWS_C_MAX), &snapshot));
	assert_false(decode(cpu_message(1, 1, LAWS_C_TCP_TX_BYTES), &snapshot));
	assert_false(decode(cpu_message(1, 1, LAWS_C_MAX), &snapshot));
	assert_false(decode(cpu_message(MAX_CPUS, 1, LAWS_C_MAX), &snapshot));
	snapshot_free(&snapshot);
}

static void a_truncated_message_never_yields_partial_data(void **state)
{
	for (unsigned int cut = 1; cut < 200; cut++) {
		struct nl_msg *message = cpu_message(0, 1, LAWS_C_MAX);
		struct snapshot snapshot = {};

		nlmsg_hdr(message)->nlmsg_len -= cut;
		assert_true(!decode(message, &snapshot) || !snapshot.nr_cpus);
		snapshot_free(&snapshot);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_newer_module_can_be_read),
		cmocka_unit_test(a_module_without_udp_can_be_read),
		cmocka_unit_test(missing_or_out_of_range_values_are_rejected),
		cmocka_unit_test(a_truncated_message_never_yields_partial_data),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
