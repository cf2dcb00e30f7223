/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_LEDGER_H
#define LAWS_COLLECT_LEDGER_H

/* The netlink client. */
#include "snapshot/snapshot.h"

struct nl_sock;

/* Zero it to begin. Closing it ends its watch. */
struct ledger {
	struct nl_sock *sock;
	bool owners;	    /* whether to watch them too */
	uint64_t attach_ns; /* the module's CPU time for attaching and detaching, when last read */
};

/* Starts a watch if the module has none from us, which also recovers from a reload. */
enum status ledger_watch(struct ledger *ledger, struct error *error);
enum status ledger_read(struct ledger *ledger, struct snapshot *snapshot, struct error *error);

/* Reads only the counters. It needs no watch, and starts none. */
enum status ledger_read_counters(struct ledger *ledger, struct snapshot *snapshot,
				 struct error *error);
void ledger_close(struct ledger *ledger);

#endif /* LAWS_COLLECT_LEDGER_H */
