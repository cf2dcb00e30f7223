/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_LEDGER_H
#define LAWS_COLLECT_LEDGER_H

/*
 * The netlink client of the module's ledger. The module counts only while some socket holds
 * a watch on it.
 */
#include "snapshot/snapshot.h"

struct nl_sock;

/* Zero-initialise it. The socket is opened on first use, and closing it ends the watch. */
struct ledger {
	struct nl_sock *sock;
	bool owners; /* also count by process, cgroup and device */

	/* The module's CPU time for attaching and detaching hooks, as last read. */
	uint64_t attach_ns;
};

/* Starts a watch unless this socket has one. Calling it again recovers from a module reload. */
enum status ledger_watch(struct ledger *ledger, struct error *error);

/* Reads the counters, and the descriptions of the states and hooks. */
enum status ledger_read(struct ledger *ledger, struct snapshot *snapshot, struct error *error);

/* Reads only the counters. This neither needs a watch nor starts one. */
enum status ledger_read_counters(struct ledger *ledger, struct snapshot *snapshot,
				 struct error *error);
void ledger_close(struct ledger *ledger);

#endif /* LAWS_COLLECT_LEDGER_H */
