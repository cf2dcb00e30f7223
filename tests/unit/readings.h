/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_READINGS_H
#define LAWS_READINGS_H

/* Readings of a made-up host with one CPU, one link, and services that each have a cgroup. */
#include <stdlib.h>
#include <string.h>

#include "snapshot/snapshot.h"

#define MS 1000000ULL

static inline struct row_sample *new_row(struct snapshot *s, enum laws_row_kind kind,
					 const char *name, uint64_t heir)
{
	uint64_t id = s->nr_rows ? s->rows[s->nr_rows - 1].id + 1 : s->watched_ns + 1;
	struct row_sample *row = PUSH(s->rows, s->nr_rows);

	*row = (struct row_sample){ id, heir, kind, must(strdup(name)) };
	return row;
}

/* As when a watch begins: the rows are new, and have new ids. */
static inline void begin_watch(struct snapshot *s)
{
	while (s->nr_rows)
		free(s->rows[--s->nr_rows].name);
	new_row(s, LAWS_ROW_OVERFLOW, "", 0);
	new_row(s, LAWS_ROW_UNOWNED, "", 0);
	new_row(s, LAWS_ROW_SHARED, "", 0);
	new_row(s, LAWS_ROW_CGROUP, "/", 0);
}

static inline struct snapshot first_reading(void)
{
	struct snapshot s = { "made-up", true, 1, 1, .reader_ns = 1 };

	s.states[LAWS_STATE_IDLE] = (struct state_info){ "idle", LAWS_CLASS_IDLE };
	s.states[LAWS_STATE_APP] = (struct state_info){ "app", LAWS_CLASS_APP };
	s.states[LAWS_STATE_TCP_SEND] = (struct state_info){ "tcp_send", LAWS_CLASS_OVERHEAD };
	*PUSH(s.cpus, s.nr_cpus) = (struct cpu_sample){};
	*PUSH(s.links, s.nr_links) = (struct link_sample){ "eth0", 2, .counted = true,
							   .speed = 1e9 };
	begin_watch(&s);
	return s;
}

/* A service sends 100 bytes for each microsecond of o, and the hooks add a tenth to that time. */
static inline void serve(struct snapshot *s, const char *cgroup, uint64_t a_ns, uint64_t o_ns)
{
	struct row_sample *row = s->rows;
	struct counts work = {};

	while (row < s->rows + s->nr_rows && strcmp(row->name, cgroup) != 0)
		row++;
	if (row == s->rows + s->nr_rows)
		row = new_row(s, LAWS_ROW_CGROUP, cgroup, s->rows[3].id);
	work.state[LAWS_STATE_APP].all = a_ns;
	work.state[LAWS_STATE_TCP_SEND] = (struct state_time){ o_ns + o_ns / 10, o_ns / 10 };
	work.counter[LAWS_C_TCP_TX_BYTES] = o_ns / 10;
	counts_add(&row->counts, &work);
	counts_add(&s->cpus->counts, &work);
	s->links->flow.tx_bytes += o_ns / 10;
}

/* Whatever the services have not used of the watched time is idle. */
static inline void pass(struct snapshot *s, uint64_t ns)
{
	struct state_time *state = s->cpus->counts.state;

	s->time_ns += ns;
	s->links_time_ns += ns;
	s->cpus->watched_ns = s->watched_ns += ns;
	state[LAWS_STATE_IDLE].all = s->watched_ns - state[LAWS_STATE_APP].all -
				     state[LAWS_STATE_TCP_SEND].all;
}

#endif /* LAWS_READINGS_H */
