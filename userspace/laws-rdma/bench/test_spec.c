// SPDX-License-Identifier: GPL-2.0-only
/* Validates the tests that a server receives. */
#include "laws-rdma/bench/test_spec.h"

enum ibv_qp_type lop_qp_type(enum lop_transport transport)
{
	if (transport == LOP_UD_SEND)
		return IBV_QPT_UD;
	return transport >= LOP_UC_SEND ? IBV_QPT_UC : IBV_QPT_RC;
}

bool lop_is_supported(const struct adapter_caps *caps, enum lop_transport transport, bool inlined,
		      uint64_t bytes)
{
	if (inlined && bytes > caps->max_inline)
		return false;
	if (lop_qp_type(transport) == IBV_QPT_UD)
		return caps->has_ud && bytes <= caps->mtu;
	return lop_qp_type(transport) == IBV_QPT_RC || caps->has_uc;
}

static bool within(uint64_t value, uint64_t min, uint64_t max)
{
	return value >= min && value <= max;
}

static const char *check_channel_test(const struct test_spec *test)
{
	if (test->nr_ranks != 2 || test->design >= NR_DESIGNS || test->pattern >= NR_PATTERNS ||
	    (design_is_raw(test->design) && test->pattern == PATTERN_EXCHANGE))
		return "an unknown channel test";
	if (!within(test->bytes, 1, MAX_MESSAGE_BYTES))
		return "a message size out of range";
	if (design_is_strided(test->design) ? !within(test->block, 1, test->bytes) :
					      test->block != 0)
		return "a block size out of range";
	if (test->miss_percent > 100 || test->compute_ns > NS_PER_S)
		return "a setting out of range";
	return NULL;
}

const char *test_spec_check(const struct test_spec *test, const struct adapter_caps *caps)
{
	uint64_t max_iterations = test->kind == TEST_CHANNEL ? MAX_ITERATIONS : MAX_ROUNDS;

	if (!within(test->nr_ranks, 2, MAX_RANKS) || !within(test->rank, 1, test->nr_ranks - 1))
		return "a rank out of range";
	if (test->busy_poll > 1 || test->inlined > 1 || !within(test->max_sge, 1, caps->max_sge))
		return "a setting out of range";
	if (!within(test->iterations, 1, max_iterations) || !within(test->batches, 1, MAX_BATCHES))
		return "a count out of range";

	switch (test->kind) {
	case TEST_LOP:
		if (!within(test->bytes, 1, MAX_LOP_MESSAGE_BYTES))
			return "a message size out of range";
		if (test->transport >= NR_LOP_TRANSPORTS ||
		    !lop_is_supported(caps, test->transport, test->inlined, test->bytes))
			return "a transport that this adapter does not support";
		return NULL;
	case TEST_BARRIER:
		return within(test->ways, 1, MAX_RANKS) ? NULL : "a barrier width out of range";
	case TEST_CHANNEL:
		return check_channel_test(test);
	default:
		return "an unknown test";
	}
}
