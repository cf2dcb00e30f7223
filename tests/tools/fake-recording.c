// SPDX-License-Identifier: GPL-2.0-only
/*
 * fake-recording FILE [NAME=NUMBER...]
 *
 * Records a synthetic host with the real recorder, so that its true costs are known. The load rises
 * and falls like a day's, and the application of service n costs a × (1 + n mod 4) / 2.5 ns per byte.
 * samples=N takes N stack samples in each busy second, and tls is the share of a in a TLS library.
 * owner_samples=1 also stores each process's own samples.
 * bypass=N sends N bytes without a socket for each byte with one; below 0, the link misses some.
 * tier=NAME is the one setting that is not a number.
 */
#include <err.h>
#include <math.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "store/recorder.h"

#define MIDNIGHT 1798156800LL /* 2026-12-25, UTC */
#define STEP_S 10
#define FIRST_SERVICE 6

static struct {
	double intervals, cgroups, cpus, a, o, peak, background, noise, call, tso, speed, max_size,
		reload, samples, tls, owner_samples, bypass;
} given = { 360, 4, 16, 3, 1.5, 2e9, 0, 0, 16384, 1, 25e9, 2e9, -1 };

static const char *tier = "";

static struct snapshot now;

static void take_argument(const char *text)
{
	static const char *const names[] = {
		"intervals=",	  "cgroups=",	 "cpus=",   "a=",	"o=",
		"peak=",	  "background=", "noise=",  "call=",	"tso=",
		"speed=",	  "max_size=",	 "reload=", "samples=", "tls=",
		"owner_samples=", "bypass="
	};

	if (!strncmp(text, "tier=", strlen("tier="))) {
		tier = text + strlen("tier=");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strncmp(text, names[i], strlen(names[i]))) {
			((double *)&given)[i] = strtod(text + strlen(names[i]), NULL);
			return;
		}
	}
	errx(2, "unknown setting: %s", text);
}

static uint64_t add_row(enum laws_row_kind kind, const char *name, uint64_t heir)
{
	struct row_sample *row = PUSH(now.rows, now.nr_rows);

	*row = (struct row_sample){ now.nr_rows, heir, kind, must(strdup(name)) };
	row->pid = kind == LAWS_ROW_PROCESS ? (uint32_t)now.nr_rows : 0;
	return row->id;
}

static void set_up(void)
{
	static const char *const states[] = { "",	  "idle",     "app",	  "kernel",
					      "tcp_send", "tcp_recv", "tcp_conn", "net_rx" };
	static const char *const names[] = { "nginx", "=1+1,\"x", "</script><b>", "\033[2J\n\xce" };

	snapshot_free(&now);
	now = (struct snapshot){ "invented", true, (uint64_t)lrand48() };
	APPEND(now.tier, "%s", tier);
	now.sampling = given.samples ? SAMPLING_CYCLES : SAMPLING_OFF;
	for (size_t id = 1; id < ARRAY_SIZE(states); id++) {
		append(now.states[id].name, LAWS_NAME_SIZE, "%s", states[id]);
		now.states[id].class = (id > LAWS_STATE_IDLE) + (id > LAWS_STATE_KERNEL);
	}
	for (unsigned int nr = 0; nr < given.cpus; nr++)
		*PUSH(now.cpus, now.nr_cpus) = (struct cpu_sample){ nr, nr };
	*PUSH(now.links, now.nr_links) = (struct link_sample){ "eth0", 2, .counted = true,
							       .speed = given.speed ?: NAN };
	*PUSH(now.settings, now.nr_settings) = given.tso ? (struct setting){ "eth0 tso", "on" } :
							   (struct setting){ "eth0 tso", "off" };
	if (given.samples)
		*PUSH(now.settings, now.nr_settings) = (struct setting){ "eth0 tls-hw-tx-offload",
									 "off [fixed]" };

	add_row(LAWS_ROW_OVERFLOW, "", 0);
	add_row(LAWS_ROW_UNOWNED, "", 0);
	add_row(LAWS_ROW_SHARED, "", 0);
	add_row(LAWS_ROW_PROCESS, "batch", add_row(LAWS_ROW_CGROUP, "/", 0));
	for (int n = 0; n < given.cgroups; n++) {
		char path[64] = "";

		append(path, sizeof(path), n == 2 ? "/<b>%d" : "/system.slice/web%d.service", n);
		add_row(LAWS_ROW_PROCESS, names[n % 4], add_row(LAWS_ROW_CGROUP, path, 4));
		add_row(LAWS_ROW_PROCESS, "worker", now.nr_rows - 1);
	}
}

static void spend(struct counts *counts, enum laws_state id, double ns)
{
	counts->state[id].all += llround(ns * (1 + given.noise * (2 * drand48() - 1)));
	counts->state[id].self += id == LAWS_STATE_APP ? 0 : llround(ns * 1e-6);
}

static struct counts work_of(int service, double bytes)
{
	struct counts work = {};
	uint64_t calls = llround(bytes / given.call);

	spend(&work, LAWS_STATE_APP, bytes * given.a * (1 + service % 4) / 2.5);
	spend(&work, LAWS_STATE_TCP_SEND, bytes * given.o * 0.6);
	spend(&work, LAWS_STATE_TCP_RECV, bytes * given.o * 0.08);
	spend(&work, LAWS_STATE_TCP_CONN, bytes * given.o * 0.02);
	spend(&work, LAWS_STATE_NET_RX, bytes * given.o * 0.3);
	work.counter[LAWS_C_TCP_TX_BYTES] = llround(bytes);
	work.counter[LAWS_C_TCP_TX_CALLS] = work.tx_sizes[ilogb(given.call) + 1] = calls;
	work.counter[LAWS_C_TCP_RX_CALLS] = work.counter[LAWS_C_TCP_EMPTY_CALLS] =
		work.rx_sizes[0] = calls;
	work.counter[LAWS_C_PACKETS] = llround(bytes / 1500);
	return work;
}

/* The samples go to @owner or, if that is NULL, to the host. */
static void sample(const struct counts *all, struct counts *owner, struct work work, double share)
{
	double count = (double)all->state[work.state].all * share * given.samples / NS_PER_S;

	if (!owner)
		*sample_count_of(&now.samples, &now.nr_samples, work) += llround(count);
	else if (task_sample_index(work) >= 0)
		owner->samples[task_sample_index(work)] += (uint64_t)(count + drand48());
}

static void take_samples(const struct counts *all, struct counts *owner)
{
	sample(all, owner, (struct work){ LAWS_STATE_APP, PART_TLS_LIBRARY }, given.tls);
	sample(all, owner, (struct work){ LAWS_STATE_APP }, 1 - given.tls);
	sample(all, owner, (struct work){ LAWS_STATE_TCP_SEND, PART_PROTOCOL, PER_SEND },
	       given.tso ? 1 : 0.5);
	sample(all, owner, (struct work){ LAWS_STATE_TCP_SEND, PART_SEGMENTATION, PER_FRAME_OUT },
	       given.tso ? 0 : 0.5);
	sample(all, owner, (struct work){ LAWS_STATE_TCP_RECV, PART_PROTOCOL, PER_RECEIVE }, 1);
	sample(all, owner, (struct work){ LAWS_STATE_TCP_CONN, PART_PROTOCOL, PER_CONNECTION }, 1);
	sample(all, owner, (struct work){ LAWS_STATE_NET_RX, PART_PROTOCOL, PER_ACK }, 1);
}

static void pass_interval(double load)
{
	struct counts all = {};
	uint64_t idle = STEP_S * NS_PER_S;

	spend(&all, LAWS_STATE_APP, given.background * STEP_S * NS_PER_S);
	counts_add(&now.rows[FIRST_SERVICE - 2].counts, &all);
	for (size_t i = FIRST_SERVICE - 1; i < now.nr_rows; i++) {
		struct counts work;

		if (now.rows[i].kind != LAWS_ROW_PROCESS)
			continue;
		work = work_of((int)(i - FIRST_SERVICE + 1) / 3,
			       load * given.peak * STEP_S / given.cgroups / 2);
		counts_add(&now.rows[i].counts, &work);
		counts_add(&all, &work);
		if (given.owner_samples)
			take_samples(&work, &now.rows[i].counts);
	}
	now.links[0].flow.tx_bytes +=
		llround((double)all.counter[LAWS_C_TCP_TX_BYTES] * (1 + given.bypass));
	if (given.samples) {
		now.links[0].flow.tx_packets += all.counter[LAWS_C_PACKETS];
		take_samples(&all, NULL);
	}

	for (uint64_t *word = (uint64_t *)&all; word < (uint64_t *)(&all + 1); word++)
		*word /= now.nr_cpus;
	for (size_t id = 0; id < MAX_STATES; id++)
		idle = delta(all.state[id].all, idle);
	all.state[LAWS_STATE_IDLE].all = idle;
	for (size_t i = 0; i < now.nr_cpus; i++) {
		counts_add(&now.cpus[i].counts, &all);
		now.cpus[i].watched_ns += STEP_S * NS_PER_S;
	}
	now.rows[1].counts.state[LAWS_STATE_IDLE].all += idle * now.nr_cpus;
	now.watched_ns += STEP_S * NS_PER_S;
}

int main(int argc, char **argv)
{
	struct recorder recorder = { argv[1] };
	struct snapshot previous = {};
	struct error error;

	if (argc < 2)
		errx(2, "usage: fake-recording FILE [NAME=NUMBER...]");
	for (int i = 2; i < argc; i++)
		take_argument(argv[i]);
	recorder.max_bytes = (int64_t)given.max_size;
	srand48(1);

	for (long i = 0; i <= (long)given.intervals; i++) {
		double day = fmin(given.intervals, 86400.0 / STEP_S);

		if (!i || i == (long)given.reload)
			set_up();
		else
			pass_interval(0.55 - 0.45 * cos(2 * M_PI * (double)i / day));
		now.time_ns = now.links_time_ns = (i + 1) * STEP_S * NS_PER_S;
		now.wall_ns = (MIDNIGHT + i * STEP_S) * NS_PER_S;
		if (recorder_add(&recorder, i ? &previous : NULL, &now, &error) ||
		    (recorder.lost && recorder_finish(&recorder, &error)))
			errx(1, "%s", error.message);
		sqlite3_exec(recorder.db, "PRAGMA synchronous = OFF", NULL, NULL, NULL);
		snapshot_free(&previous);
		snapshot_copy(&previous, &now);
	}
	recorder_close(&recorder);
	snapshot_free(&previous);
	snapshot_free(&now);
	return 0;
}
