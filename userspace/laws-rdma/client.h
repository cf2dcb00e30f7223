/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_CLIENT_H
#define LAWS_RDMA_CLIENT_H

/* Rank 0: its sessions with the servers, and its line of progress. */
#include "laws-rdma/bench/job.h"
#include "laws-rdma/request.h"

struct client {
	const struct request *request;
	struct team team;
	struct control controls[LOP_MAX_PEERS];
	struct abilities can; /* what every rank can do */
};

/* Takes the addresses in turn until there are @peers, and notes in @survey what it found. */
void client_open(struct client *client, const struct request *request, unsigned int peers,
		 struct bench_result *survey);
void client_close(struct client *client);

/* Completes @job and sends it to the peers. The caller then does its own part. */
void client_start(struct client *client, struct job *job);

void show_progress(const struct client *client, size_t done, size_t total, const char *fmt, ...)
	PRINTF_LIKE(4, 5);

#endif /* LAWS_RDMA_CLIENT_H */
