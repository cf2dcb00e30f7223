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

struct laws_counts;
struct laws_row_list;
struct socket;

/* The hook tables, one for each file of handlers. Each ends with an empty entry. */
extern struct laws_hook laws_sched_hooks[];
extern struct laws_hook laws_softirq_hooks[];
extern struct laws_hook laws_interrupt_hooks[];
extern struct laws_hook laws_timer_hooks[];
extern struct laws_hook laws_worker_hooks[];
extern struct laws_hook laws_call_hooks[];
extern struct laws_hook laws_connection_hooks[];
extern struct laws_hook laws_packet_hooks[];
extern struct laws_hook laws_tcp_read_hooks[];
extern struct laws_hook laws_sockmap_hooks[];
extern struct laws_hook laws_virt_hooks[];
extern struct laws_hook laws_owner_packet_hooks[];
extern struct laws_hook laws_owner_hooks[];

/* Calibration benchmarks. Each runs the real handlers once around no work, with interrupts off. */
void laws_bench_event(struct socket *sock);
void laws_bench_hit(struct socket *sock);
void laws_bench_call(struct socket *sock);
void laws_bench_probe(struct socket *sock);
void laws_bench_switch(struct socket *sock);
void laws_bench_callback_lookup(struct socket *sock);
void laws_bench_irq_lookup(struct socket *sock);
void laws_bench_owner_socket(struct socket *sock);
void laws_bench_owner_packet(struct socket *sock);
void laws_bench_eviction(struct socket *sock); /* only between the next two */
int laws_bench_eviction_alloc(void);
void laws_bench_eviction_free(void);

/* Calls a dummy function that has a kretprobe on it, and returns whether the probe fired. */
bool laws_kretprobes_work(void);

/* probes/: these tables must exist for as long as the hooks are attached. */
int laws_sched_alloc(void);
void laws_sched_free(void);
int laws_flows_alloc(void);
void laws_flows_free(void);

/* probes/: call this before a new module runs, because it may reuse the addresses of an old one. */
void laws_callbacks_forget(void);

/* owners/: true while some watch has LAWS_DETAIL_OWNERS. */
DECLARE_STATIC_KEY_FALSE(laws_owners_key);
#define laws_owners_watched() static_branch_unlikely(&laws_owners_key)

/*
 * The caller serialises these. Call start before the owners' hooks are attached, and stop after they
 * are detached. The ledger may be running, and loses nothing. The rows survive a stop, until they
 * are freed.
 */
int laws_owners_start(void);
void laws_owners_stop(void);
void laws_owners_free(void);

/* Rows may be collected only while the ledger runs, because flushing it is the grace period. */
void laws_gc_start(void);
void laws_gc_stop(void);

/*
 * These are the steps of a flush. The first is called once. Each CPU then calls the next two with
 * interrupts off, to retire its accounts and to select one for its current task again. The last
 * empties a CPU's retired accounts into the rows and @totals, and may sleep.
 */
void laws_accounts_end_period(void);
void laws_accounts_swap(void);
void laws_owner_refresh(void);
void laws_accounts_collect(unsigned int cpu, struct laws_counts *totals);

/*
 * Returns a list to free with kvfree(), or NULL. It has space for every row if @for_all is set,
 * and otherwise for the rows now in use plus a margin.
 */
struct laws_row_list *laws_row_list_alloc(bool for_all);

/* Copies the rows as of the latest flush. Returns false if the list is too small. */
bool laws_rows_read(struct laws_row_list *list);

#endif /* LAWS_UPCALLS_H */
