/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_CQ_H
#define LAWS_RDMA_TRANSPORT_CQ_H

/* A completion queue, and waiting on it: by spinning, or asleep until the adapter's event. */
#include "laws-rdma/base/limits.h"
#include "laws-rdma/transport/adapter.h"

#define MAX_QPS_PER_CQ MAX_PEERS

struct qp;

struct cq {
	struct adapter *adapter;
	struct ibv_cq *ibv_cq;
	struct ibv_comp_channel *events; /* NULL when spinning */
	bool armed;
	struct qp *qps[MAX_QPS_PER_CQ]; /* NULL once closed */
	unsigned int nr_qps;
};

/* @depth is the most completions that its pairs can leave unread. */
void cq_open(struct cq *cq, struct adapter *adapter, bool busy_poll, unsigned int depth);

/* Closes its pairs too. */
void cq_close(struct cq *cq);

/* Hands at least one completion to its pair. */
void cq_wait(struct cq *cq);

/* The same in steps: false means that the next completion will raise an event, to be taken. */
bool cq_poll_or_arm(struct cq *cq);
void cq_wait_event(struct cq *cq);

#endif /* LAWS_RDMA_TRANSPORT_CQ_H */
