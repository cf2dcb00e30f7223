// SPDX-License-Identifier: GPL-2.0-only
/* laws-rdma barrier: predict the best width for a dissemination barrier, and measure it. */
#include "laws-rdma/client.h"
#include "laws-rdma/commands.h"
#include "laws-rdma/model/barrier_model.h"

#define BARRIER_BATCHES 5
#define MAX_WAYS_ALWAYS_MEASURED 4

void command_barrier(const struct request *request, struct bench_result *result)
{
	unsigned int ranks = request->peers + 1;
	struct client client;

	measure_rc_writes(request, result);
	result->ranks = ranks;
	result->chosen_ways = barrier_best_ways(&result->series->fit, ranks);
	client_open(&client, request, request->peers, result);
	client.nr_steps = ranks - 1;
	result->peers = request->peers;
	for (unsigned int ways = 1; ways < ranks; ways++) {
		struct test_spec test = {
			.kind = TEST_BARRIER,
			.iterations = (request->rounds + BARRIER_BATCHES - 1) / BARRIER_BATCHES,
			.batches = BARRIER_BATCHES,
			.ways = ways,
		};

		if (ways > MAX_WAYS_ALWAYS_MEASURED && ways != result->chosen_ways)
			continue;
		client_progress(&client, ways - 1, "barrier: n = %u", ways);
		client_start_test(&client, &test);
		*PUSH(result->barriers, result->nr_barriers) = (struct barrier_time){
			.ways = ways,
			.rounds = barrier_rounds(ranks, ways),
			.predicted = barrier_predict_ns(&result->series->fit, ranks, ways),
			.measured = barrier_test_run(&client.comm, &test),
		};
	}
	client_close(&client);
}
