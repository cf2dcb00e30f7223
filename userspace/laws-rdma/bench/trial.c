// SPDX-License-Identifier: GPL-2.0-only
/* Times one design, at one size, in one pattern. */
#include "laws-rdma/fit/regress.h"
#include "laws-rdma/channel/channel.h"
#include "laws-rdma/bench/job.h"
#include "laws-rdma/bench/local.h"
#include "laws-rdma/bench/raw.h"
#include "laws-rdma/transport/regcache.h"

/* Each message under way may have a registration of its own, which counts as locked memory. */
#define WINDOW_BYTES ((uint64_t)2 << 20)
#define WARM_UP_SHARE 8

struct trial {
	struct team *team;
	const struct job *job;
	struct raw *raw; /* or else the rest */
	struct poller poller;
	struct channel *channel;
	struct buffer {
		struct span span;
		uint64_t uses;
	} out, in;
	struct span receipt;
	size_t extent;
	uint64_t compute_ns;
};

/* What an end has done so far. On the wire, each is a word. */
struct reading {
	uint64_t cpu_ns, tallies[NR_TALLIES];
};

/* Spreads the misses evenly. */
static struct span use(struct trial *t, struct buffer *buffer)
{
	uint64_t percent = t->job->miss_percent;

	if (++buffer->uses * percent % 100 < percent)
		regcache_forget(t->team->cache, buffer->span.start, t->extent);
	return buffer->span;
}

/* Each end posts its receive before it sends what the peer will answer. */
static void ping_pong(struct trial *t, uint64_t count)
{
	if (t->team->rank) {
		channel_receive(t->channel, use(t, &t->in));
		channel_wait(t->channel, 0);
	}
	while (count--) {
		if (count || !t->team->rank)
			channel_receive(t->channel, use(t, &t->in));
		channel_send(t->channel, use(t, &t->out));
		channel_wait(t->channel, 0);
	}
}

static void stream(struct trial *t, uint64_t count)
{
	uint64_t left = lesser(CHANNEL_WINDOW - 1, 1 + WINDOW_BYTES / 2 / t->job->bytes);
	bool sending = !t->team->rank;

	while (count--) {
		channel_wait(t->channel, left);
		if (sending)
			channel_send(t->channel, use(t, &t->out));
		else
			channel_receive(t->channel, use(t, &t->in));
	}
	/* The clock stops when the receiver has everything. */
	if (sending) {
		channel_receive(t->channel, t->receipt);
	} else {
		channel_wait(t->channel, 0);
		channel_send(t->channel, t->receipt);
	}
	channel_wait(t->channel, 0);
}

/* Goes by the thread's CPU time, so that being preempted does not count as work done. */
static void compute(struct trial *t)
{
	int64_t start = thread_cpu_ns(), spent;

	do
		spent = thread_cpu_ns() - start;
	while (spent < (int64_t)t->job->compute_ns);
	t->compute_ns += spent;
}

static void exchange(struct trial *t, uint64_t count)
{
	while (count--) {
		channel_receive(t->channel, use(t, &t->in));
		channel_send(t->channel, use(t, &t->out));
		if (t->job->compute_ns)
			compute(t);
		channel_wait(t->channel, 0);
	}
}

static void run_batch(struct trial *t, uint64_t count)
{
	static void (*const patterns[NR_PATTERNS])(struct trial *, uint64_t) = { ping_pong, stream,
										 exchange };

	if (t->raw)
		raw_run(t->raw, count);
	else
		patterns[t->job->pattern](t, count);
}

static void open_trial(struct trial *t)
{
	const struct job *job = t->job;
	struct regcache *cache = t->team->cache;
	struct span span = { NULL, job->bytes, job->block, STRIDE_BLOCKS * job->block };
	bool pooled = job->design == DESIGN_GATHER;

	if (design_is_raw(job->design)) {
		t->raw = raw_open(t->team, job);
		return;
	}
	t->extent = job->block ? STRIDE_BLOCKS * job->bytes : job->bytes;
	t->out.span = t->in.span = span;
	t->out.span.start = regcache_alloc(cache, t->extent, pooled);
	t->in.span.start = regcache_alloc(cache, t->extent, pooled);
	t->receipt = (struct span){ regcache_alloc(cache, 1, pooled), 1 };
	poller_open(&t->poller, t->team->adapter, t->team->spin, CHANNEL_COMPLETIONS);
	t->channel = channel_open(t->team, &t->poller, !t->team->rank, job->design);
}

static void close_trial(struct trial *t)
{
	if (t->raw) {
		raw_close(t->raw);
		return;
	}
	channel_close(t->channel);
	poller_close(&t->poller);
	regcache_free(t->team->cache, t->out.span.start);
	regcache_free(t->team->cache, t->in.span.start);
	regcache_free(t->team->cache, t->receipt.start);
}

static struct reading read_since(struct trial *t, struct reading before)
{
	struct reading now = { process_cpu_ns() - before.cpu_ns };

	if (t->raw)
		raw_tally(t->raw, now.tallies);
	else
		channel_tally(t->channel, now.tallies);
	now.tallies[TALLY_REGISTRATIONS] = regcache_registrations(t->team->cache);
	for (int i = 0; i < NR_TALLIES; i++)
		now.tallies[i] -= before.tallies[i];
	return now;
}

static double messages_in_batch(const struct job *job)
{
	bool both_ways = job->pattern == PATTERN_PING_PONG && job->design != DESIGN_RAW_READ;

	return (double)job->count * (both_ways ? 2 : 1);
}

struct trial_result run_trial(struct team *team, const struct job *job)
{
	double ns[MAX_BATCHES], messages = messages_in_batch(job) * (double)job->batches;
	struct reading own = {}, peer = {};
	struct trial t = { team, job };
	struct trial_result result;

	open_trial(&t);
	run_batch(&t, 1 + job->count / WARM_UP_SHARE);
	t.compute_ns = 0;
	own = read_since(&t, own);
	for (uint64_t batch = 0; batch < job->batches; batch++) {
		int64_t start = monotonic_ns();

		run_batch(&t, job->count);
		ns[batch] = (double)(monotonic_ns() - start) / messages_in_batch(job);
	}
	own = read_since(&t, own);
	close_trial(&t);

	if (team->rank)
		control_send(team->controls, &own, sizeof(own));
	else
		control_receive(team->controls, &peer, sizeof(peer));
	result = (struct trial_result){
		.ns = median_of(ns, job->batches),
		.cpu_ns = { (double)own.cpu_ns / messages, (double)peer.cpu_ns / messages },
		.compute_ns = (double)t.compute_ns / messages,
	};
	for (int i = 0; i < NR_TALLIES; i++)
		result.tallies[i] = (double)(own.tallies[i] + peer.tallies[i]) / messages;
	return result;
}
