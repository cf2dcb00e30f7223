// SPDX-License-Identifier: GPL-2.0-only
/* laws-rdma lop: time small messages to many peers, and fit the LoP model. */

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
	size_t step = 0;
	char unsupported[200] = "";
	struct client client;

	open_for_lop(&client, request, result);
	for (enum lop_transport transport = 0; transport < NR_LOP_TRANSPORTS; transport++) {
		for (int inlined = 0; inlined <= 1; inlined++, step++) {
			struct formatted name = lop_series_label(transport, inlined);

			if (lop_is_supported(&client.caps, transport, inlined, request->size)) {
				client_show_progress(&client, step, MAX_LOP_SERIES, "lop: %s",
						     name.text);
				measure_series(&client, result, transport, inlined);
			} else {
				append_item(unsupported, sizeof(unsupported), name.text);
			}
		}
	}
	client_close(&client);
	if (*unsupported)
		add_warning(
			&result->warnings, "not_offered",
			"These transports were skipped, because an adapter does not support them at this message size: %s.",
			unsupported);
}
