/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Everything that core/ uses from probes/ and owners/. Those folders define these symbols, and
 * core/ sees none of their headers or data structures. Add to this list only what must happen when
 * a watch starts, is read or stops.
 */
#ifndef LAWS_UPCALLS_H
#define LAWS_UPCALLS_H

#include <linux/jump_label.h>

#include "core/hooks.h"

struct laws_row_list;
struct socket;

/* The hook tables, one for each file of handlers. Each ends with an empty entry. */
extern struct laws_hook laws_task_hooks[];
extern struct laws_hook laws_softirq_hooks[];
extern struct laws_hook laws_timer_hooks[];
extern struct laws_hook laws_tcp_hooks[];
extern struct laws_hook laws_conn_hooks[];
extern struct laws_hook laws_packet_hooks[];
extern struct laws_hook laws_reader_hooks[];
extern struct laws_hook laws_virt_hooks[];
extern struct laws_hook laws_owner_hooks[];

/* Drills run the real handlers once, around no work. Interrupts are off. */
void laws_drill_event(struct socket *sock);
void laws_drill_pass(struct socket *sock);
void laws_drill_call(struct socket *sock);
void laws_drill_probe(struct socket *sock);
void laws_drill_switch(struct socket *sock);
void laws_drill_own_socket(struct socket *sock);
void laws_drill_own_packet(struct socket *sock);

bool laws_decoy_probe_fires(void);

/* probes/: these tables must exist for as long as the hooks are attached. */
int laws_tasks_alloc(void);
void laws_tasks_free(void);
int laws_flows_alloc(void);
void laws_flows_free(void);

/* owners/: true while some watch has LAWS_DETAIL_OWNERS. */
DECLARE_STATIC_KEY_FALSE(laws_owners_key);
#define laws_owners_watched() static_branch_unlikely(&laws_owners_key)

/*
 * The caller serialises these. Call start after the host's hooks are attached and stop after they
 * are detached, both with the ledger stopped. The rows survive a stop, until they are freed.
 */
int laws_owners_start(void);
void laws_owners_stop(void);
void laws_owners_free(void);

/* Garbage collection may run only while the ledger does: a ledger flush is its grace period. */
void laws_sweep_start(void);
void laws_sweep_stop(void);

/*
 * Call these with interrupts off, in this order. The first empties this CPU's accounts into the
 * rows and the CPU's totals, and the second selects an account for the current task again.
 */
void laws_accounts_close(void);
void laws_own_again(void);

/* Between these two, a CPU that has flushed its accounts adds nothing more to any total. */
void laws_accounts_freeze(void);
void laws_accounts_thaw(void);

/*
 * Returns a list to free with kvfree(), or NULL. It has space for every row if @for_all is set,
 * and otherwise for the rows now in use plus a margin.
 */
struct laws_row_list *laws_row_list_alloc(bool for_all);

/* Call with the accounts frozen. Returns false if the list is too small. */
bool laws_rows_read(struct laws_row_list *list);

#endif /* LAWS_UPCALLS_H */
