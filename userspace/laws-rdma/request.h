/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_REQUEST_H
#define LAWS_RDMA_REQUEST_H

/* The command line. */
#include <stdio.h>

#include "laws-rdma/model/bench_result.h"
#include "laws-rdma/transport/adapter.h"
#include "laws-rdma/transport/address.h"

enum task {
	TASK_SERVE,
	TASK_LOP,
	TASK_BARRIER,
	TASK_CHANNEL,
	TASK_PROFILE,
	TASK_HELP,
	TASK_VERSION,
};

struct request {
	enum task task;
	struct address addresses[MAX_PEERS];
	size_t nr_addresses;

	struct port_spec port;
	int64_t timeout_ns;
	uint64_t max_sessions;

	bool busy_poll;
	uint64_t peers, rounds, size;
	const char *from, *save; /* raw timings; or NULL */

	int64_t duration_ns;
	uint64_t min_size, max_size, block;
	unsigned int designs;		      /* a bit for each */
	uint64_t hit_percents[MAX_HIT_RATES]; /* the first is 100 */
	size_t nr_hit_rates;

	bool json, progress;
	const char *output, *html; /* or NULL */
};

enum status request_parse(struct request *request, int argc, char **argv, struct error *error);
void request_print_help(FILE *out);

#endif /* LAWS_RDMA_REQUEST_H */
