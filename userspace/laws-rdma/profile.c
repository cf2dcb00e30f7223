// SPDX-License-Identifier: GPL-2.0-only
/* laws-rdma profile: measure the costs that "laws report --profile" needs. */
#include "laws-rdma/bench/local_costs.h"
#include "laws-rdma/commands.h"

void command_profile(const struct request *request, struct bench_result *result)
{
	struct request needed = *request;
	struct adapter *adapter;

	needed.designs = 1U << DESIGN_PIGGYBACK | 1U << DESIGN_PIPELINE | 1U << DESIGN_READ |
			 1U << DESIGN_WRITE | 1U << DESIGN_RAW_WRITE;
	needed.nr_hit_rates = 1; /* only 100%: a profile assumes that buffers are registered */
	measure_rc_writes(request, result);
	adapter = measure_designs(&needed, false, result);
	measure_connection(adapter, &result->profile);
	result_make_profile(result);
}
