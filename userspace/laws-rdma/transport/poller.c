// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sched.h>

#include "laws-rdma/transport/pair.h"
#include "laws-rdma/transport/watchdog.h"

#define BATCH 16
/* A spinning process lets others run now and then, since its peer may need the same CPU. */
#define SPINS_PER_YIELD 1024

void poller_open(struct poller *poller, struct adapter *adapter, bool spin, unsigned int depth)
{
	*poller = (struct poller){ .adapter = adapter };
	if (!spin) {
		poller->events = ibv_create_comp_channel(adapter->context);
		if (!poller->events)
			verbs_failed("create a completion channel");
	}
	poller->cq = ibv_create_cq(adapter->context, (int)depth, NULL, poller->events, 0);
	if (!poller->cq)
		verbs_failed("create a completion queue");
}

void poller_close(struct poller *poller)
{
	for (unsigned int i = 0; i < poller->nr_pairs; i++)
		if (poller->pairs[i])
			pair_close(poller->pairs[i]);
	ibv_destroy_cq(poller->cq);
	if (poller->events)
		ibv_destroy_comp_channel(poller->events);
}

static bool deliver(struct poller *poller)
{
	struct ibv_wc done[BATCH];
	int count = ibv_poll_cq(poller->cq, BATCH, done);

	if (count < 0)
		verbs_failed("read completions");
	if (!count)
		return false;
	for (int i = 0; i < count; i++) {
		struct pair *pair = poller->pairs[done[i].wr_id % POLLER_MAX_PAIRS];

		if (pair)
			pair_complete(pair, &done[i]);
	}
	watchdog_feed();
	return true;
}

bool poller_try(struct poller *poller)
{
	if (deliver(poller))
		return true;
	if (poller->armed)
		return false;
	errno = ibv_req_notify_cq(poller->cq, 0);
	if (errno)
		verbs_failed("ask for a completion event");
	poller->armed = true;
	/* A completion may have come just before that. */
	return deliver(poller);
}

void poller_take_event(struct poller *poller)
{
	struct ibv_cq *cq;
	void *context;

	while (ibv_get_cq_event(poller->events, &cq, &context))
		if (errno != EINTR)
			verbs_failed("wait for a completion");
	ibv_ack_cq_events(cq, 1);
	poller->armed = false;
}

void poller_turn(struct poller *poller)
{
	if (poller->events) {
		while (!poller_try(poller))
			poller_take_event(poller);
		return;
	}
	for (unsigned int spins = 1; !deliver(poller); spins++)
		if (!(spins % SPINS_PER_YIELD))
			sched_yield();
}
