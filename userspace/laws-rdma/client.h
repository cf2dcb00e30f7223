/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_CLIENT_H
#define LAWS_RDMA_CLIENT_H

/* The client (rank 0): its sessions with the servers, and its progress line. */
#include "laws-rdma/bench/test_spec.h"
#include "laws-rdma/request.h"

struct client {
	const struct request *request;
	struct bench_result *result;
	struct comm comm;
	struct control controls[MAX_PEERS];
	struct adapter_caps caps; /* the capabilities that all ranks share */
	size_t nr_steps;	  /* for the progress line; set by the command */
};

/*
 * Opens @peers sessions, using the addresses round-robin. Records the test conditions in @result.
 */
void client_open(struct client *client, const struct request *request, unsigned int peers,
		 struct bench_result *result);
void client_close(struct client *client);

/*
 * Fills in the common fields of @test and sends it to the peers. The caller then runs it as rank 0.
 */
void client_start_test(struct client *client, struct test_spec *test);

/* Shows that step @done + 1 of client->nr_steps has begun, if the user wants progress. */
void client_progress(const struct client *client, size_t done, const char *fmt, ...)
	PRINTF_LIKE(3, 4);

#endif /* LAWS_RDMA_CLIENT_H */
