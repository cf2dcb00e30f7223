// SPDX-License-Identifier: GPL-2.0-only
/* The channel test: times one design at one message size in one traffic pattern. */
#include <string.h>

#include "laws-rdma/bench/raw_verbs.h"
#include "laws-rdma/bench/test_spec.h"
#include "laws-rdma/channel/channel.h"

/* Limits the bytes in flight. Each message may have its own registration, which locks memory. */
#define WINDOW_BYTES ((uint64_t)2 << 20)
#define WARM_UP_DIVISOR 8 /* the warm-up is an eighth of a batch */

struct channel_test {
	struct comm *comm;
	const struct test_spec *test;
	struct raw *raw; /* NULL if the test uses a channel */
	struct cq cq;
	struct channel *channel;
	struct buffer {
		struct span span;
		uint64_t uses;
	} out, in;
	struct span ack;
	size_t extent;
	uint64_t compute_ns;
};

/* The resources that one end has used. It is sent as 64-bit words. */
struct usage {
	uint64_t cpu_ns, op_counts[NR_OP_COUNTERS];
};

/* Returns the buffer, after forcing a cache miss in miss_percent of the calls, evenly spaced. */
static struct span next_use(struct channel_test *t, struct buffer *buffer)
{
	uint64_t percent = t->test->miss_percent;

	if (++buffer->uses * percent % 100 < percent)
		regcache_invalidate(t->comm->cache, buffer->span.start, t->extent);
	return buffer->span;
}

/* Each end posts the receive for a reply before it sends. */
static void ping_pong(struct channel_test *t, uint64_t count)
{
	if (t->comm->rank) {
		channel_receive(t->channel, next_use(t, &t->in));
		channel_wait(t->channel, 0);
	}
	while (count--) {
		if (count || !t->comm->rank)
			channel_receive(t->channel, next_use(t, &t->in));
		channel_send(t->channel, next_use(t, &t->out));
		channel_wait(t->channel, 0);
	}
}

static void stream(struct channel_test *t, uint64_t count)
{
	uint64_t max_pending = min_u64(CHANNEL_WINDOW - 1, 1 + WINDOW_BYTES / 2 / t->test->bytes);
	bool sending = !t->comm->rank;

	while (count--) {
		channel_wait(t->channel, max_pending);
		if (sending)
			channel_send(t->channel, next_use(t, &t->out));
		else
			channel_receive(t->channel, next_use(t, &t->in));
	}
	/* The receiver acknowledges the last message, so that the time includes its delivery. */
	if (sending) {
		channel_receive(t->channel, t->ack);
	} else {
		channel_wait(t->channel, 0);
		channel_send(t->channel, t->ack);
	}
	channel_wait(t->channel, 0);
}

/* Spins for an amount of CPU time, so that time spent preempted does not count as computation. */
static void compute(struct channel_test *t)
{
	int64_t start = read_clock(CLOCK_THREAD_CPUTIME_ID), spent;

	do
		spent = read_clock(CLOCK_THREAD_CPUTIME_ID) - start;
	while (spent < (int64_t)t->test->compute_ns);
	t->compute_ns += spent;
}

static void exchange(struct channel_test *t, uint64_t count)
{
	while (count--) {
		channel_receive(t->channel, next_use(t, &t->in));
		channel_send(t->channel, next_use(t, &t->out));
		if (t->test->compute_ns)
			compute(t);
		channel_wait(t->channel, 0);
	}
}

static void run_batch(struct channel_test *t, uint64_t count)
{
	if (t->raw)
		raw_run(t->raw, count);
	else if (t->test->pattern == PATTERN_PING_PONG)
		ping_pong(t, count);
	else if (t->test->pattern == PATTERN_STREAM)
		stream(t, count);
	else
		exchange(t, count);
}

static void open_test(struct channel_test *t)
{
	const struct test_spec *test = t->test;
	struct regcache *cache = t->comm->cache;
	struct span span = { NULL, test->bytes, test->block, STRIDE_BLOCKS * test->block };
	bool pooled = test->design == DESIGN_GATHER;

	if (design_is_raw(test->design)) {
		t->raw = raw_open(t->comm, test);
		return;
	}
	t->extent = test->block ? STRIDE_BLOCKS * test->bytes : test->bytes;
	t->out.span = t->in.span = span;
	t->out.span.start = regcache_alloc(cache, t->extent, pooled);
	t->in.span.start = regcache_alloc(cache, t->extent, pooled);
	t->ack = (struct span){ regcache_alloc(cache, 1, pooled), 1 };
	cq_open(&t->cq, t->comm->adapter, t->comm->busy_poll, CHANNEL_COMPLETIONS);
	t->channel = channel_open(t->comm, &t->cq, !t->comm->rank, test->design);
}

static void close_test(struct channel_test *t)
{
	if (t->raw) {
		raw_close(t->raw);
		return;
	}
	channel_close(t->channel);
	cq_close(&t->cq);
	regcache_free(t->comm->cache, t->out.span.start);
	regcache_free(t->comm->cache, t->in.span.start);
	regcache_free(t->comm->cache, t->ack.start);
}

static struct usage usage_since(struct channel_test *t, struct usage before)
{
	struct usage now = { own_cpu_ns() - before.cpu_ns };

	if (t->raw)
		memcpy(now.op_counts, raw_op_counts(t->raw), sizeof(now.op_counts));
	else
		channel_add_op_counts(t->channel, now.op_counts);
	now.op_counts[OP_REGISTRATIONS] = regcache_registrations(t->comm->cache);
	for (int i = 0; i < NR_OP_COUNTERS; i++)
		now.op_counts[i] -= before.op_counts[i];
	return now;
}

static double messages_in_batch(const struct test_spec *test)
{
	bool both_ways = test->pattern == PATTERN_PING_PONG && test->design != DESIGN_RAW_READ;

	return (double)test->iterations * (both_ways ? 2 : 1);
}

struct channel_timing channel_test_run(struct comm *comm, const struct test_spec *test)
{
	double ns[MAX_BATCHES], messages = messages_in_batch(test) * (double)test->batches;
	struct usage own = {}, peer = {};
	struct channel_test t = { comm, test };
	struct channel_timing result;

	open_test(&t);
	run_batch(&t, 1 + test->iterations / WARM_UP_DIVISOR);
	t.compute_ns = 0;
	own = usage_since(&t, own);
	for (uint64_t batch = 0; batch < test->batches; batch++) {
		int64_t start = monotonic_ns();

		run_batch(&t, test->iterations);
		ns[batch] = (double)(monotonic_ns() - start) / messages_in_batch(test);
	}
	own = usage_since(&t, own);
	close_test(&t);

	if (comm->rank)
		control_send(comm->controls, &own, sizeof(own));
	else
		control_receive(comm->controls, &peer, sizeof(peer));
	result = (struct channel_timing){
		.ns = median_of(ns, test->batches),
		.cpu_ns = { (double)own.cpu_ns / messages, (double)peer.cpu_ns / messages },
		.compute_ns = (double)t.compute_ns / messages,
	};
	for (int i = 0; i < NR_OP_COUNTERS; i++)
		result.op_counts[i] = (double)(own.op_counts[i] + peer.op_counts[i]) / messages;
	return result;
}
