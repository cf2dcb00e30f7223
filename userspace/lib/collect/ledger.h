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

	/* As last read; see <laws/laws.h>. An older module leaves the last four at 0. */
	uint64_t attach_ns, standby_ns, interrupts, others_ns, own_softirq_ns;
};

/* Starts a watch unless this socket has one. Calling it again recovers from a module reload. */
enum status ledger_watch(struct ledger *ledger, struct error *error);

/* Ends the watch, but keeps the next one cheap. If the module cannot do that, closes the ledger. */
void ledger_standby(struct ledger *ledger);

/*
 * Asks the module to keep this process's CPU time out of other programs' measurements, until it
 * exits or the module is unloaded. A failure affects only those programs, so it is not reported.
 */
void ledger_exclude_process(void);

/* Reads the counters, and the descriptions of the states and hooks. */
enum status ledger_read(struct ledger *ledger, struct snapshot *snapshot, struct error *error);

/* Reads only the counters. This neither needs a watch nor starts one. */
enum status ledger_read_counters(struct ledger *ledger, struct snapshot *snapshot,
				 struct error *error);
void ledger_close(struct ledger *ledger);

#endif /* LAWS_COLLECT_LEDGER_H */
