/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_RDMA_PROFILE_H
#define LAWS_STORE_RDMA_PROFILE_H

/* The file that "laws-rdma profile" writes and "laws report --profile" reads. */
#include <stdio.h>

#include "util/base.h"

#define RDMA_PROFILE_MAX_SIZES 32

/* The cost of one message, in nanoseconds. */
struct message_cost {
	double bytes;
	double send, receive; /* CPU time at each end, when messages are streamed */
	double lone;	      /* CPU time at either end, when each message needs a wake-up */
	double adapter;	      /* how long the adapter is busy */
};

struct rdma_profile {
	char device[64];
	bool software; /* a software provider, whose "adapter" is the host's CPUs */
	struct message_cost sizes[RDMA_PROFILE_MAX_SIZES]; /* at least two, in ascending order */
	size_t nr_sizes;
	double connection_host, connection_adapter; /* nanoseconds to open and close a connection */
};

struct document;
struct json_object;

extern const struct document_kind rdma_profile_kind;

void rdma_profile_write(FILE *out, const struct rdma_profile *profile);
enum status rdma_profile_read(const char *path, struct rdma_profile *profile, struct error *error);
void rdma_profile_take(struct document *document, struct rdma_profile *profile);

/* The file's keys, but for its kind and schema. */
void rdma_profile_describe(struct json_object *to, const struct rdma_profile *profile);

#endif /* LAWS_STORE_RDMA_PROFILE_H */
