/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_CLIENT_H
#define LAWS_RDMA_CLIENT_H

/* Rank 0: its sessions with the servers, and its line of progress. */
#include "laws-rdma/bench/test_spec.h"
#include "laws-rdma/request.h"

struct client {
	const struct request *request;
	struct comm comm;
	struct control controls[MAX_PEERS];
	struct adapter_caps caps; /* what every rank can do */
};

/* Takes the addresses in turn until there are @peers, and notes in @survey what it found. */
void client_open(struct client *client, const struct request *request, unsigned int peers,
		 struct bench_result *result);
void client_close(struct client *client);

/* Completes @job and sends it to the peers. The caller then does its own part. */
void client_start_test(struct client *client, struct test_spec *test);

void client_show_progress(const struct client *client, size_t done, size_t total, const char *fmt,
			  ...) PRINTF_LIKE(4, 5);

#endif /* LAWS_RDMA_CLIENT_H */
