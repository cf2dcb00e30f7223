/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_LIVE_H
#define LAWS_SOURCE_LIVE_H

/* What the three live sources share: taking a snapshot of this host. */
#include "collect/ledger.h"
#include "collect/sampler/sampler.h"
#include "collect/socket_sampler.h"
#include "collect/topology/link_reader.h"
#include "source/self_time.h"
#include "source/source.h"

/* The state of every live source starts with this. */
struct live {
	struct ledger ledger;
	struct link_reader links;
	struct self_time self_time;
	uint64_t epoch;		 /* the module's, at the last snapshot */
	struct sampler *sampler; /* NULL if stacks are not sampled */
	struct calibration calibration;
	struct socket_sampler *sockets; /* NULL if sockets are not sampled */
	int64_t sockets_due_ns;
};

/* These implement struct source_ops in terms of its prepare() and read(). */
enum status live_open(struct source *source, struct scope *scope, struct error *error);
enum status live_next(struct source *source, struct error *error);
void live_close(struct source *source);
int64_t live_poll(struct source *source);

/*
 * Samples sockets between snapshots, so that connections which do not last a whole interval are
 * seen too. On average this uses at most @cpus. Returns the monotonic time when it is next due.
 */
int64_t live_poll_sockets(struct live *live, bool watching, double cpus);

/* Takes a snapshot with the module's counters. If the module fails, it still has the other parts. */
enum status live_read_module(struct source *source, struct snapshot *snapshot, struct error *error);

/* Adds the parts of a snapshot that come from sysfs, procfs and the clocks. */
void live_read_host(struct source *source, struct snapshot *snapshot);

#endif /* LAWS_SOURCE_LIVE_H */
