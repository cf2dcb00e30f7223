// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sched.h>

#include "laws-rdma/transport/qp.h"
#include "laws-rdma/transport/watchdog.h"

#define BATCH 16
/* A spinning process lets others run now and then, since its peer may need the same CPU. */
#define SPINS_PER_YIELD 1024

void cq_open(struct cq *cq, struct adapter *adapter, bool busy_poll, unsigned int depth)
{
	*cq = (struct cq){ .adapter = adapter };
	if (!busy_poll) {
		cq->events = ibv_create_comp_channel(adapter->context);
		if (!cq->events)
			fatal_verbs_error("create a completion channel");
	}
	cq->ibv_cq = ibv_create_cq(adapter->context, (int)depth, NULL, cq->events, 0);
	if (!cq->ibv_cq)
		fatal_verbs_error("create a completion queue");
}

void cq_close(struct cq *cq)
{
	for (unsigned int i = 0; i < cq->nr_qps; i++)
		if (cq->qps[i])
			qp_close(cq->qps[i]);
	ibv_destroy_cq(cq->ibv_cq);
	if (cq->events)
		ibv_destroy_comp_channel(cq->events);
}

static bool dispatch_completions(struct cq *cq)
{
	struct ibv_wc done[BATCH];
	int count = ibv_poll_cq(cq->ibv_cq, BATCH, done);

	if (count < 0)
		fatal_verbs_error("read completions");
	if (!count)
		return false;
	for (int i = 0; i < count; i++) {
		struct qp *qp = cq->qps[done[i].wr_id % MAX_QPS_PER_CQ];

		if (qp)
			qp_handle_completion(qp, &done[i]);
	}
	watchdog_feed();
	return true;
}

bool cq_poll_or_arm(struct cq *cq)
{
	if (dispatch_completions(cq))
		return true;
	if (cq->armed)
		return false;
	errno = ibv_req_notify_cq(cq->ibv_cq, 0);
	if (errno)
		fatal_verbs_error("ask for a completion event");
	cq->armed = true;
	/* A completion may have come just before that. */
	return dispatch_completions(cq);
}

void cq_wait_event(struct cq *cq)
{
	struct ibv_cq *ibv_cq;
	void *context;

	while (ibv_get_cq_event(cq->events, &ibv_cq, &context))
		if (errno != EINTR)
			fatal_verbs_error("wait for a completion");
	ibv_ack_cq_events(ibv_cq, 1);
	cq->armed = false;
}

void cq_wait(struct cq *cq)
{
	if (cq->events) {
		while (!cq_poll_or_arm(cq))
			cq_wait_event(cq);
		return;
	}
	for (unsigned int spins = 1; !dispatch_completions(cq); spins++)
		if (!(spins % SPINS_PER_YIELD))
			sched_yield();
}
