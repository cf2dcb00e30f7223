/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_CLIENTS_H
#define LAWS_CLIENTS_H

#include <linux/types.h>

/* Counts the current process's CPU time until the socket that has @portid closes. */
int laws_client_add(u32 portid);
void laws_client_drop(u32 portid);

struct laws_client_times {
	u64 others_ns; /* the CPU time that has been counted, except for the current process's */
	u64 own_softirq_ns; /* the softirqs in the current process's CPU time */
};

struct laws_client_times laws_clients_read(void);

/* Call this when no more requests can arrive. */
void laws_clients_exit(void);

#endif /* LAWS_CLIENTS_H */
