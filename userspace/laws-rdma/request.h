/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_REQUEST_H
#define LAWS_RDMA_REQUEST_H

/* The command line of laws-rdma, after it has been parsed and checked. */
#include "laws-rdma/model/bench_result.h"
#include "laws-rdma/transport/adapter.h"
#include "laws-rdma/transport/address.h"
#include "util/cli.h"

/* Indexes into the table of commands in request.c. */
enum task {
	TASK_SERVE,
	TASK_PROFILE,
	TASK_LOP,
	TASK_BARRIER,
	TASK_CHANNEL,
	TASK_HELP,
	TASK_VERSION,
};

struct request;
typedef void benchmark_fn(const struct request *request, struct bench_result *result);

struct request {
	const struct cli *cli; /* for cli_print_info() */
	enum task task;
	benchmark_fn *benchmark; /* NULL for serve, help and version */
	struct address addresses[MAX_PEERS];
	size_t nr_addresses;

	struct port_spec port;
	int64_t timeout_ns;
	uint64_t max_sessions;

	bool busy_poll;
	uint64_t peers, rounds, size;
	const char *from, *save; /* files of raw timings, or NULL */

	int64_t duration_ns;
	uint64_t min_size, max_size, block;
	unsigned int designs;		      /* bit N is set if design N is wanted */
	uint64_t hit_percents[MAX_HIT_RATES]; /* the first is always 100 */
	size_t nr_hit_rates;

	bool json, progress;
	const char *output, *html; /* or NULL */
};

enum status request_parse(struct request *request, int argc, char **argv, struct error *error);

#endif /* LAWS_RDMA_REQUEST_H */
