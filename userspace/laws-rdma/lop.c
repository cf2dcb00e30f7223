// SPDX-License-Identifier: GPL-2.0-only
/* laws-rdma lop: time small messages to many peers, and fit the LoP model. */
#include "laws-rdma/bench/local_costs.h"
#include "laws-rdma/client.h"
#include "laws-rdma/commands.h"

static void measure_series(struct client *client, enum lop_transport transport, bool inlined,
			   size_t step)
{
	struct bench_result *result = client->result;
	struct lop_series *series = PUSH(result->series, result->nr_series);
	struct test_spec test = {
		.kind = TEST_LOP,
		.bytes = client->request->size,
		.iterations = client->request->rounds,
		.batches = 1,
		.transport = transport,
		.inlined = inlined,
	};

	client_progress(client, step, "lop: %s", lop_series_label(transport, inlined).text);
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

void measure_rc_writes(const struct request *request, struct bench_result *result)
{
	struct client client;

	open_for_lop(&client, request, result);
	client.nr_steps = 1;
	measure_series(&client, LOP_RC_WRITE, request->size <= client.caps.max_inline, 0);
	client_close(&client);
}

void command_lop(const struct request *request, struct bench_result *result)
{

	char unsupported[200] = "";
	struct client client;

	open_for_lop(&client, request, result);
	client.nr_steps = MAX_LOP_SERIES;
	for (size_t step = 0; step < MAX_LOP_SERIES; step++) {
		enum lop_transport transport = step / 2;
		bool inlined = step % 2;

		if (lop_is_supported(&client.caps, transport, inlined, request->size))
			measure_series(&client, transport, inlined, step);
		else
			append_item(unsupported, sizeof(unsupported),
				    lop_series_label(transport, inlined).text);
	}
	client_close(&client);
	if (*unsupported)
		add_warning(
			&result->warnings, WARN_not_offered,
			"These transports were skipped, because an adapter does not support them at this message size: %s.",
			unsupported);
}
