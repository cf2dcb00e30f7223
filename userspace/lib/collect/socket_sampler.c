// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "collect/cgroups.h"
#include "collect/host.h"
#include "collect/socket_sampler.h"
#include "collect/socket_tally.h"
#include "collect/sysfs.h"

#define MAX_FIRST 2048
#define MAX_HEAVY 256

/* A heavy socket has moved at least this much in its life, and some of it recently. */
#define MIN_HEAVY_BYTES 65536
#define MAX_HEAVY_IDLE_MS 10000

#define SEARCH_PAUSE_NS (10 * NS_PER_S)
#define SOCKETS_PER_CLOCK_CHECK 128

struct socket_sampler {
	struct socket_tally tally;
	struct sock_diag diag, search;
	bool answered; /* sock_diag has worked at least once */
	bool crowded;  /* the latest reading left sockets out */
	int64_t next_search_ns;

	struct tcp_socket first[MAX_FIRST], heavy[MAX_HEAVY];
	size_t nr_heavy;
	uint64_t lightest; /* no heavy socket has moved fewer bytes than this */

	struct peer_group *groups;
	size_t nr_groups;
};

struct socket_sampler *socket_sampler_open(bool on_wire)
{
	struct socket_sampler *s = must(calloc(1, sizeof(*s)));

	s->tally.on_wire = on_wire;
	return s;
}

void socket_sampler_close(struct socket_sampler *s)
{
	if (!s)
		return;
	sock_diag_close(&s->search);
	socket_tally_free(&s->tally);
	free(s->groups);
	free(s);
}

static uint64_t lifetime_bytes(const struct tcp_socket *socket)
{
	return socket->counters.acked + socket->counters.received;
}

static bool may_be_heavy(const struct tcp_socket *socket)
{
	return lifetime_bytes(socket) >= MIN_HEAVY_BYTES && socket->idle_ms <= MAX_HEAVY_IDLE_MS &&
	       !socket_is_local(socket);
}

/* The choice rests only on the past, so it does not bias the estimate of what follows. */
static void consider_heavy(struct socket_sampler *s, const struct tcp_socket *socket)
{
	struct tcp_socket *lightest = s->heavy;

	if (!may_be_heavy(socket) || lifetime_bytes(socket) <= s->lightest ||
	    FIND(h, s->heavy, s->nr_heavy, h->cookie == socket->cookie))
		return;
	if (s->nr_heavy < MAX_HEAVY) {
		s->heavy[s->nr_heavy++] = *socket;
		return;
	}
	for_each(heavy, s->heavy, s->nr_heavy)
		if (lifetime_bytes(heavy) < lifetime_bytes(lightest))
			lightest = heavy;
	s->lightest = lifetime_bytes(lightest);
	if (lifetime_bytes(socket) > s->lightest)
		*lightest = *socket;
}

static void refresh_heavy(struct socket_sampler *s)
{
	size_t kept = 0;

	for_each(socket, s->heavy, s->nr_heavy)
		if (sock_diag_refresh(&s->diag, socket) && may_be_heavy(socket))
			s->heavy[kept++] = *socket;
	sock_diag_close(&s->diag);
	s->nr_heavy = kept;
	s->lightest = 0;
}

/* The first such count in each file is TCP's: "TCP: inuse 12". */
static size_t count_sockets(const char *file)
{
	char text[1024];
	const char *at = read_text(text, sizeof(text), "/proc/net/%s", file) ?
				 strstr(text, "inuse ") :
				 NULL;

	return at ? strtoul(at + strlen("inuse "), NULL, 10) : 0;
}

void socket_sampler_read(struct socket_sampler *s)
{
	struct socket_reading r = { monotonic_ns(), s->first, s->heavy };

	sock_diag_dump(&s->diag);
	while (r.nr_first < MAX_FIRST && sock_diag_next(&s->diag, &s->first[r.nr_first]))
		r.nr_first++;
	sock_diag_close(&s->diag);
	r.complete = s->diag.complete;
	s->crowded = r.nr_first == MAX_FIRST;
	if (!r.complete && !s->crowded)
		return;

	s->answered = true;
	if (s->crowded) {
		refresh_heavy(s);
		r.nr_heavy = s->nr_heavy;
		r.nr_sockets = count_sockets("sockstat") + count_sockets("sockstat6");
	}
	socket_tally_add(&s->tally, &r);
	for (size_t i = 0; s->crowded && i < r.nr_first; i++)
		consider_heavy(s, &s->first[i]);
}

void socket_sampler_search(struct socket_sampler *s, int64_t cpu_ns)
{
	int64_t limit = own_cpu_ns() + cpu_ns;
	struct tcp_socket socket;

	if (!s->crowded || monotonic_ns() < s->next_search_ns)
		return;
	if (!s->search.open)
		sock_diag_dump(&s->search);
	for (size_t count = 1; sock_diag_next(&s->search, &socket); count++) {
		consider_heavy(s, &socket);
		if (count % SOCKETS_PER_CLOCK_CHECK == 0 && own_cpu_ns() >= limit)
			return;
	}
	s->next_search_ns = monotonic_ns() + SEARCH_PAUSE_NS;
}

/* A cgroup's id is the inode number of its directory. */
static void name_cgroups(struct socket_sampler *s, const struct snapshot *snapshot)
{
	struct socket_tally *t = &s->tally;
	char mount[PATH_MAX], path[2 * PATH_MAX];

	if (!t->nr_cgroups || !snapshot->nr_rows || !find_cgroup_mount("", mount))
		return;
	for_each(row, snapshot->rows, snapshot->nr_rows) {
		struct cgroup_tally *cgroup;
		struct stat status;

		if (row->kind != LAWS_ROW_CGROUP || !t->nr_cgroups)
			continue;
		snprintf(path, sizeof(path), "%s%s", mount, row->name);
		if (!*row->name || stat(path, &status))
			continue;
		cgroup = FIND(c, t->cgroups, t->nr_cgroups, c->id == status.st_ino);
		if (!cgroup)
			continue;
		peer_groups_add(&s->groups, &s->nr_groups, row->name, &cgroup->counts);
		*cgroup = t->cgroups[--t->nr_cgroups];
	}
}

void socket_sampler_fill(struct socket_sampler *s, struct snapshot *snapshot)
{
	if (!s->answered)
		return;
	peer_groups_add(&s->groups, &s->nr_groups, "", &s->tally.host);
	name_cgroups(s, snapshot);
	s->tally.host = (struct peer_counts){};
	s->tally.nr_cgroups = 0;
	snapshot->peer_groups = duplicate(s->groups, s->nr_groups, sizeof(*s->groups));
	snapshot->nr_peer_groups = s->nr_groups;
}
