// SPDX-License-Identifier: GPL-2.0-only
/* The commands for small messages: lop and barrier. */

#include "laws-rdma/bench/local_costs.h"
#include "laws-rdma/client.h"
#include "laws-rdma/commands.h"

static void measure_series(struct client *client, struct bench_result *result,
			   enum lop_transport transport, bool inlined)
{
	struct lop_series *series = PUSH(result->series, result->nr_series);
	struct test_spec test = {
		.kind = TEST_LOP,
		.bytes = client->request->size,
		.count = client->request->rounds,
		.batches = 1,
		.transport = transport,
		.inlined = inlined,
	};

	client_start_test(client, &test);
	lop_test_run(&client->comm, &test, series);
	lop_series_fit(series, result->clock_ns);
}

static void open_for_lop(struct client *client, const struct request *request,
			 struct bench_result *result)
{
	result->message_bytes = (double)request->size;
	result->clock_ns = clock_cost_ns();
	client_open(client, request,
		    request->peers < LOP_MIN_PEERS ? LOP_MIN_PEERS : request->peers, result);
}

/* What a barrier or a channel posts: an RC write, inline if it can be. */
void measure_rc_writes(const struct request *request, struct bench_result *result)
{
	struct client client;

	open_for_lop(&client, request, result);
	client_show_progress(&client, 0, 1, "lop: %s", lop_transport_name(LOP_RC_WRITE));
	measure_series(&client, result, LOP_RC_WRITE, request->size <= client.caps.max_inline);
	client_close(&client);
}

void command_lop(const struct request *request, struct bench_result *result)
{
	const size_t total = 2 * (size_t)NR_LOP_TRANSPORTS;
	char lacking[200] = "";
	struct client client;

	open_for_lop(&client, request, result);
	for (size_t i = 0; i < total; i++) {
		const char *name = lop_transport_name(i / 2), *how = i % 2 ? " inline" : "";

		if (!lop_is_supported(&client.caps, i / 2, i % 2, request->size)) {
			append(lacking, sizeof(lacking), "%s%s%s", *lacking ? ", " : "", name, how);
			continue;
		}
		client_show_progress(&client, i, total, "lop: %s%s", name, how);
		measure_series(&client, result, i / 2, i % 2);
	}
	client_close(&client);
	if (*lacking)
		add_warning(&result->warnings, "not_offered",
			    "At this size the adapters do not offer: %s.", lacking);
}
