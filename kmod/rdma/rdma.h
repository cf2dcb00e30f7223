/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_H
#define LAWS_RDMA_H

#include <linux/kprobes.h>
#include <rdma/ib_verbs.h>

#include "core/hooks.h"
#include "core/rdma_stats.h"

/* main.c. This works in any context and never returns NULL. */
struct laws_rdma_stats *laws_rdma_device_stats(struct ib_device *device);

/* targets.c. These are the indices of the entries of laws_rdma_hooks[] that handlers read. */
enum {
	LAWS_PROVIDER_HOOKS = 48, /* the first entries: six ops for each of eight providers */
	LAWS_HOOK_CQ_POLL = LAWS_PROVIDER_HOOKS,
	LAWS_HOOK_CQ_WORK,
	LAWS_HOOK_RXE_TASK,
	LAWS_HOOK_RXE_WORK,
};

extern struct laws_hook laws_rdma_hooks[];
int laws_rdma_targets_init(void);
void laws_rdma_targets_exit(void);
void laws_rdma_hook_provider(const struct ib_device *device);

typedef int laws_handler_t(struct kretprobe_instance *instance, struct pt_regs *regs);

/* verbs.c */
laws_handler_t laws_on_post_send, laws_on_post_recv, laws_on_post_srq_recv, laws_on_posted;
laws_handler_t laws_on_poll, laws_on_polled, laws_on_user_event;
laws_handler_t laws_on_register, laws_on_registered, laws_on_deregister, laws_on_control;
void laws_on_cq_polled(void *data, const struct ib_cq *cq, int requested, int count);

/* deferred.c */
laws_handler_t laws_on_process_cq, laws_on_soft_iwarp;
void laws_on_soft_work(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		       struct ftrace_regs *regs);
void laws_on_soft_packet(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			 struct ftrace_regs *regs);
void laws_on_work(void *data, struct work_struct *work);

#endif /* LAWS_RDMA_H */
