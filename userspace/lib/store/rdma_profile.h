/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_RDMA_PROFILE_H
#define LAWS_STORE_RDMA_PROFILE_H

/* The file that "laws-rdma profile" writes and "laws report --profile" reads. */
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

/* Reads the profile from an open document. Programs call profile_read(). */
void rdma_profile_parse(struct document *document, struct rdma_profile *profile);

/* Adds the profile's keys, without "kind" and "schema", to a JSON object. */
void rdma_profile_describe(struct json_object *to, const struct rdma_profile *profile);

#endif /* LAWS_STORE_RDMA_PROFILE_H */
