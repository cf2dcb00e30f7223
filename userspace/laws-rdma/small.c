// SPDX-License-Identifier: GPL-2.0-only
/* The commands for small messages: lop and barrier. */
#include "laws-rdma/fit/barrier.h"
#include "laws-rdma/client.h"
#include "laws-rdma/commands.h"
#include "laws-rdma/bench/local.h"

#define BARRIER_BATCHES 5
#define WAYS_ALWAYS_TRIED 4

static void measure_series(struct client *client, struct bench_result *survey, enum carrier carrier,
			   bool inlined)
{
	struct lop_series *series = PUSH(survey->series, survey->nr_series);
	struct job job = {
		.kind = JOB_LOP,
		.bytes = client->request->size,
		.count = client->request->rounds,
		.batches = 1,
		.carrier = carrier,
		.inlined = inlined,
	};

	client_start(client, &job);
	run_lop(&client->team, &job, series);
	survey_fit(series, survey->clock_ns);
}

static void open_for_lop(struct client *client, const struct request *request,
			 struct bench_result *survey)
{
	survey->message_bytes = (double)request->size;
	survey->clock_ns = clock_cost_ns();
	client_open(client, request,
		    request->peers < LOP_MIN_PEERS ? LOP_MIN_PEERS : request->peers, survey);
}

/* What a barrier or a channel posts: an RC write, inline if it can be. */
static void survey_writes(const struct request *request, struct bench_result *survey)
{
	struct client client;

	open_for_lop(&client, request, survey);
	show_progress(&client, 0, 1, "lop: %s", carrier_name(CARRIER_RC_WRITE));
	measure_series(&client, survey, CARRIER_RC_WRITE, request->size <= client.can.max_inline);
	client_close(&client);
}

void survey_lop(const struct request *request, struct bench_result *survey)
{
	const size_t total = 2 * (size_t)NR_CARRIERS;
	char lacking[200] = "";
	struct client client;

	if (request->task != TASK_LOP) {
		survey_writes(request, survey);
		return;
	}
	open_for_lop(&client, request, survey);
	for (size_t i = 0; i < total; i++) {
		const char *name = carrier_name(i / 2), *how = i % 2 ? " inline" : "";

		if (!can_carry(&client.can, i / 2, i % 2, request->size)) {
			append(lacking, sizeof(lacking), "%s%s%s", *lacking ? ", " : "", name, how);
			continue;
		}
		show_progress(&client, i, total, "lop: %s%s", name, how);
		measure_series(&client, survey, i / 2, i % 2);
	}
	client_close(&client);
	if (*lacking)
		add_warning(&survey->warnings, "not_offered",
			    "At this size the adapters do not offer: %s.", lacking);
}

void survey_barrier(const struct request *request, struct bench_result *survey)
{
	unsigned int ranks = request->peers + 1;
	struct client client;

	survey_lop(request, survey);
	survey->ranks = ranks;
	survey->chosen_ways = barrier_best_ways(&survey->series->fit, ranks);
	client_open(&client, request, request->peers, survey);
	survey->peers = request->peers;
	for (unsigned int ways = 1; ways < ranks; ways++) {
		struct job job = {
			.kind = JOB_BARRIER,
			.count = (request->rounds + BARRIER_BATCHES - 1) / BARRIER_BATCHES,
			.batches = BARRIER_BATCHES,
			.ways = ways,
		};

		if (ways > WAYS_ALWAYS_TRIED && ways != survey->chosen_ways)
			continue;
		show_progress(&client, ways - 1, ranks - 1, "barrier: n = %u", ways);
		client_start(&client, &job);
		*PUSH(survey->barriers, survey->nr_barriers) = (struct barrier_time){
			.ways = ways,
			.rounds = barrier_rounds(ranks, ways),
			.predicted = barrier_predict_ns(&survey->series->fit, ranks, ways),
			.measured = run_barriers(&client.team, &job),
		};
	}
	client_close(&client);
}
