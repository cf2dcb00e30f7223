// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "collect/socket_tally.h"

/* Losses are too rare to judge from one reading, so older bytes fade out over this time. */
#define LOSS_MEMORY_S 5.0

struct known_socket {
	uint64_t cookie;
	int64_t time_ns;
	struct socket_counters counters;
	double recent_sent, recent_retransmitted;
	bool has_unsent_data;
	bool in_dump; /* the latest dump had it */
	bool missing; /* the latest reading did not have it */
};

struct sighting {
	uint64_t cookie;
	const struct tcp_socket *socket;
	double weight;
	bool heavy;
};

/* The cookie is the first member of both structs. */
static int by_cookie(const void *left, const void *right)
{
	return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

static int heavy_first(const void *left, const void *right)
{
	const struct sighting *x = left, *y = right;

	return by_cookie(x, y) ?: ORDER(y->heavy, x->heavy);
}

static struct known_socket *find_known(const struct socket_tally *t, uint64_t cookie)
{
	return t->nr_known ? bsearch(&cookie, t->known, t->nr_known, sizeof(*t->known), by_cookie) :
			     NULL;
}

/*
 * Returns how many of the first sockets lie in the part of the table that the previous dump covered.
 * An unknown socket in that part is new. Beyond it, an unknown socket may be of any age.
 */
static size_t count_comparable(const struct socket_tally *t, const struct socket_reading *r)
{
	size_t count = r->nr_first;

	for (; count && !t->was_complete; count--) {
		const struct known_socket *known = find_known(t, r->first[count - 1].cookie);

		if (known && known->in_dump)
			break;
	}
	return count;
}

static void add_counts(struct socket_tally *t, uint64_t cgroup_id, struct peer_counts counts)
{
	struct cgroup_tally *cgroup = FIND(c, t->cgroups, t->nr_cgroups, c->id == cgroup_id);

	add_deltas(&t->host, NULL, &counts, sizeof(counts));
	if (!cgroup && t->nr_cgroups < MAX_PEER_GROUPS) {
		cgroup = PUSH(t->cgroups, t->nr_cgroups);
		cgroup->id = cgroup_id;
	}
	if (cgroup)
		add_deltas(&cgroup->counts, NULL, &counts, sizeof(counts));
}

/* Counts what a socket has done since @old, which is NULL if it was unknown, and fills in @now. */
static void count_socket(struct socket_tally *t, const struct sighting *seen,
			 const struct known_socket *old, struct known_socket *now)
{
	const struct tcp_socket *socket = seen->socket;
	uint64_t elapsed_us = old ? (uint64_t)(now->time_ns - old->time_ns) / 1000 : 0;
	double kept = exp(-(double)elapsed_us / 1e6 / LOSS_MEMORY_S);
	struct socket_counters more = {};
	struct socket_activity activity;
	uint64_t bytes;

	now->counters = socket->counters;
	now->has_unsent_data = socket->has_unsent_data;
	if (!old && (seen->heavy || !seen->weight))
		return;
	add_deltas(&more, old ? &old->counters : NULL, &now->counters, sizeof(more));
	now->recent_sent = (old ? kept * old->recent_sent : 0) + (double)more.sent;
	now->recent_retransmitted = (old ? kept * old->recent_retransmitted : 0) +
				    (double)more.retransmitted;

	bytes = t->on_wire ? more.acked + more.received : more.written + more.read;
	activity = (struct socket_activity){
		.bytes = (uint64_t)round((double)bytes * seen->weight),
		.elapsed_us = elapsed_us,
		.busy_us = more.busy_us,
		.rwnd_limited_us = more.rwnd_limited_us,
		.had_unsent_data = now->has_unsent_data || (old && old->has_unsent_data),
		.loss = now->recent_retransmitted / fmax(now->recent_sent, 1),
	};
	if (activity.bytes && !socket_is_local(socket))
		add_counts(t, socket->cgroup, socket_classify(socket, &activity));
}

/* Returns the reading's sockets in the order of heavy_first(). The caller frees the array. */
static struct sighting *list_sightings(const struct socket_tally *t, const struct socket_reading *r)
{
	struct sighting *list = must(calloc(r->nr_first + r->nr_heavy + 1, sizeof(*list)));
	size_t comparable = count_comparable(t, r), count = 0;
	size_t total = r->complete ? r->nr_first : MAX(r->nr_sockets, r->nr_first);

	for_each(socket, r->first, r->nr_first) {
		double weight = count < comparable ? (double)total / (double)comparable : 0;

		list[count++] = (struct sighting){ socket->cookie, socket, weight };
	}
	for_each(socket, r->heavy, r->nr_heavy)
		list[count++] = (struct sighting){ socket->cookie, socket, 1, true };
	qsort(list, count, sizeof(*list), heavy_first);
	return list;
}

void socket_tally_add(struct socket_tally *t, const struct socket_reading *r)
{
	size_t nr_seen = r->nr_first + r->nr_heavy, count = 0;
	struct sighting *sightings = list_sightings(t, r);
	struct known_socket *known = must(calloc(nr_seen + t->nr_known + 1, sizeof(*known)));

	for_each(seen, sightings, nr_seen) {
		if (!count || known[count - 1].cookie != seen->cookie) {
			struct known_socket *old = find_known(t, seen->cookie);

			known[count] = (struct known_socket){ seen->cookie, r->time_ns };
			count_socket(t, seen, old, &known[count++]);
			if (old)
				old->missing = true;
		}
		known[count - 1].in_dump |= !seen->heavy;
	}
	/* A dump can skip a socket while the table changes. It must not then be taken for new. */
	for_each(old, t->known, t->nr_known) {
		if (old->missing)
			continue;
		old->missing = true;
		old->in_dump = false;
		known[count++] = *old;
	}
	qsort(known, count, sizeof(*known), by_cookie);
	free(sightings);
	free(t->known);
	t->known = known;
	t->nr_known = count;
	t->was_complete = r->complete;
}

void socket_tally_free(struct socket_tally *t)
{
	free(t->cgroups);
	free(t->known);
}
