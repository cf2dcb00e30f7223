/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_RDMA_H
#define LAWS_ANALYSIS_RDMA_H

/* What each RDMA device did between two snapshots, with its bytes from the best single source. */
#include "snapshot/snapshot.h"

enum byte_source {
	BYTES_UNKNOWN,
	BYTES_KERNEL, /* work requests and completions: exact */
	BYTES_PORT,   /* the port's counters, with headers */
	BYTES_LINK,   /* the network device beneath a software provider, less fixed headers */
};

struct rdma_device {
	struct verbs_sample verbs; /* all zero unless the module was counting */
	bool software;
	enum byte_source source;
	const char *why_unknown;
	double tx_bytes, rx_bytes, messages;
};

struct rdma_usage {
	bool counted;		     /* the module counted RDMA at both ends of the interval */
	struct rdma_device *devices; /* only those that were active */
	size_t nr_devices;

	double tx_bytes, rx_bytes, messages;
	bool bypassed; /* all traffic of some device bypassed the kernel */
	double user_events;
};

void rdma_usage_make(struct rdma_usage *usage, const struct snapshot *start,
		     const struct snapshot *end);
void rdma_usage_free(struct rdma_usage *usage);

/* NULL if unknown. */
const char *byte_source_name(enum byte_source source);

#endif /* LAWS_ANALYSIS_RDMA_H */
