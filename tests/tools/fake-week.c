// SPDX-License-Identifier: GPL-2.0-only
/*
 * fake-week FILE WORD...
 *
 * Records a synthetic host whose setup changes, and prints the truth about each interval as a line
 * of JSON. The words are carried out in order. The host has two ports and up to four services.
 *
 *   run=N	record N intervals
 *   step=S, seed=N, noise=SHARE, job=CPUS (a process without traffic), rows=0
 *   service=N	select the service that the following words describe:
 *		bytes=PEAK_PER_S, a=NS, o=NS, backend=NS (a process without traffic, per byte),
 *		steady=1 (no daily cycle), single=1 (one thread), quota=CPUS, depth=LEVELS,
 *		hidden=1 (the table of cgroups is full)
 *   port=N	move the traffic to that port, which the following words describe:
 *		speed=BITS_PER_S, tso=0 or 1, rename=N (to ensN)
 *   spare=BITS_PER_S	the speed of the other port
 *   cpus=N, swap (the ports' names), clock=S (step it), reload (the module), restart (the recorder),
 *   reboot (which also gives the ports new indexes)
 */
#include <err.h>
#include <math.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

#include "store/recorder.h"

#define MIDNIGHT 1798156800LL /* 2026-12-25, UTC */
#define DAY_S 86400
#define NR_SERVICES 4
#define NR_CPUS 16

static struct service {
	double bytes, a, o, backend, steady, single, quota, depth, hidden;
} services[NR_SERVICES] = { { 1e9, 3, 1.5 } }, *service = services;

static struct port {
	double speed, tso;
	char name[16];
	unsigned int index;
	struct flow flow;
} ports[] = { { 100e9, 1, "eth0", 2 }, { 100e9, 1, "eth1", 3 } }, *port = ports;

static double step = 600, noise, job, cpus = NR_CPUS, with_rows = 1;
static double earlier_cpus, elapsed_s;
static struct recorder recorder = { .max_bytes = 2000000000 };
static struct snapshot now, previous;
static bool watching, following, changing;

/* Returns the row of this kind, name and heir, and adds it if it is new. */
static struct row_sample *row_of(enum laws_row_kind kind, const char *name, uint64_t heir)
{
	struct row_sample *row = FIND(r, now.rows, now.nr_rows,
				      r->kind == kind && r->heir == heir && !strcmp(r->name, name));

	if (row)
		return row;
	row = PUSH(now.rows, now.nr_rows);
	*row = (struct row_sample){ now.nr_rows, heir, kind, must(strdup(name)) };
	row->pid = kind == LAWS_ROW_PROCESS ? (uint32_t)now.nr_rows : 0;
	return row;
}

/* Like the module, this has no rows below the deepest level. */
static uint64_t cgroup_of(const struct service *s)
{
	struct row_sample *row = row_of(LAWS_ROW_CGROUP, "/", 0);
	char path[256] = "";

	if (s->hidden)
		return row_of(LAWS_ROW_OVERFLOW, "", 0)->id;
	for (int level = 0; level < fmin(fmax(s->depth, 1), LAWS_MAX_CGROUP_LEVEL); level++) {
		APPEND(path, level + 1 < s->depth ? "/d" : "/web%td", s - services);
		row = row_of(LAWS_ROW_CGROUP, path, row->id);
	}
	row->limits.quota = s->quota;
	return row->id;
}

static void start_watching(void)
{
	static const char *const states[] = { "", "idle", "app", "kernel", "tcp_send" };
	static uint64_t epoch;
	uint64_t time_ns = now.time_ns, wall_ns = now.wall_ns ?: MIDNIGHT * NS_PER_S;

	snapshot_free(&now);
	now = (struct snapshot){ "invented", true, ++epoch, .time_ns = time_ns,
				 .wall_ns = wall_ns };
	for (size_t id = 1; id < ARRAY_SIZE(states); id++) {
		APPEND(now.states[id].name, "%s", states[id]);
		now.states[id].class = (id > LAWS_STATE_IDLE) + (id > LAWS_STATE_KERNEL);
	}
	for (unsigned int nr = 0; nr < NR_CPUS; nr++)
		*PUSH(now.cpus, now.nr_cpus) = (struct cpu_sample){ nr, nr };
	row_of(LAWS_ROW_OVERFLOW, "", 0);
	row_of(LAWS_ROW_UNOWNED, "", 0);
	row_of(LAWS_ROW_SHARED, "", 0);
	watching = true;
}

static void add_setting(const struct port *p, const char *name, const char *value)
{
	struct setting *setting = PUSH(now.settings, now.nr_settings);

	*setting = (struct setting){};
	APPEND(setting->name, "%s %s", p->name, name);
	APPEND(setting->value, "%s", value);
}

static void write_snapshot(void)
{
	struct snapshot shown;
	struct error error;

	now.nr_links = now.nr_settings = 0;
	for_each(p, ports, ARRAY_SIZE(ports)) {
		struct link_sample *link = PUSH(now.links, now.nr_links);

		*link = (struct link_sample){ .index = p->index, .counted = true, .flow = p->flow };
		link->speed = p->speed ?: NAN;
		APPEND(link->name, "%s", p->name);
		add_setting(p, "driver", "invented");
		add_setting(p, "tso", p->tso ? "on" : "off");
	}
	now.links_time_ns = now.time_ns;
	snapshot_copy(&shown, &now);
	if (!with_rows)
		snapshot_free_rows(&shown);
	if (recorder_add(&recorder, following ? &previous : NULL, &shown, &error))
		errx(1, "%s", error.message);
	sqlite3_exec(recorder.db, "PRAGMA synchronous = OFF", NULL, NULL, NULL);
	snapshot_move(&previous, &shown);
	following = true;
}

static void pass_time(double seconds)
{
	now.time_ns += llround(seconds * NS_PER_S);
	now.wall_ns += llround(seconds * NS_PER_S);
	elapsed_s += seconds;
}

static double vary(double value)
{
	return value * (1 + noise * (2 * drand48() - 1));
}

/* The times are in CPUs, and the bytes per second. */
static void charge(struct counts *all, struct row_sample *row, double a, double o, double bytes)
{
	struct counts work = {};

	work.state[LAWS_STATE_APP].all = llround(a * step * NS_PER_S);
	work.state[LAWS_STATE_TCP_SEND].all = llround(o * step * NS_PER_S);
	work.counter[LAWS_C_TCP_TX_BYTES] = llround(bytes * step);
	work.counter[LAWS_C_TCP_TX_CALLS] = work.tx_sizes[15] = llround(bytes * step / 16384);
	counts_add(&row->counts, &work);
	counts_add(all, &work);
}

static void run_services(struct counts *all)
{
	double cycle = 0.55 - 0.45 * cos(2 * M_PI * elapsed_s / DAY_S);

	for_each(s, services, NR_SERVICES) {
		double bytes = vary(s->bytes * (s->steady ? 1 : cycle));
		char name[16] = "";
		struct row_sample *row;

		if (s->bytes == 0)
			continue;
		APPEND(name, "server%td", s - services);
		row = row_of(LAWS_ROW_PROCESS, name, cgroup_of(s));
		row->one_thread = s->single > 0;
		charge(all, row, vary(bytes * s->a / 1e9), vary(bytes * s->o / 1e9), bytes);
		if (s->backend)
			charge(all, row_of(LAWS_ROW_PROCESS, "backend", cgroup_of(s)),
			       bytes * s->backend / 1e9, 0, 0);
	}
	charge(all, row_of(LAWS_ROW_PROCESS, "job", row_of(LAWS_ROW_CGROUP, "/", 0)->id), job, 0,
	       0);
}

/* A CPU goes on or off in the middle of an interval. */
static void spread_over_cpus(const struct counts *all)
{
	for_each(cpu, now.cpus, now.nr_cpus) {
		double online = ((cpu->nr < cpus) + (cpu->nr < earlier_cpus)) / 2.0;
		uint64_t watched = llround(online * step * NS_PER_S);
		struct counts part = *all;

		for (uint64_t *word = (uint64_t *)&part; word < (uint64_t *)(&part + 1); word++)
			*word = llround((double)*word * online * 2 / (cpus + earlier_cpus));
		part.state[LAWS_STATE_IDLE].all =
			delta(part.state[LAWS_STATE_APP].all + part.state[LAWS_STATE_TCP_SEND].all,
			      watched);
		counts_add(&cpu->counts, &part);
		cpu->watched_ns += watched;
	}
	earlier_cpus = cpus;
}

static void record_interval(void)
{
	struct counts all = {};
	double ns = step * NS_PER_S;

	if (!watching || !following) {
		if (!watching)
			start_watching();
		pass_time(elapsed_s ? step : 0);
		write_snapshot();
		earlier_cpus = cpus;
		changing = false;
	}
	pass_time(step);
	run_services(&all);
	spread_over_cpus(&all);
	port->flow.tx_bytes += all.counter[LAWS_C_TCP_TX_BYTES];
	now.watched_ns += llround(ns);
	write_snapshot();
	printf("{\"changing\":%s,\"cpus\":%g,\"speed\":%g,\"tso\":%g,\"job\":%g,\"a\":%.9g,\"o\":%.9g,\"bytes\":%.9g}\n",
	       changing ? "true" : "false", cpus, port->speed, port->tso, job,
	       (double)all.state[LAWS_STATE_APP].all / ns,
	       (double)all.state[LAWS_STATE_TCP_SEND].all / ns,
	       (double)all.counter[LAWS_C_TCP_TX_BYTES] / step);
	changing = false;
}

static bool set_number(const char *word, double value)
{
	const struct {
		const char *name;
		double *value;
		bool is_setup;
	} numbers[] = {
		{ "step", &step },
		{ "noise", &noise },
		{ "job", &job },
		{ "rows", &with_rows },
		{ "bytes", &service->bytes },
		{ "a", &service->a },
		{ "o", &service->o },
		{ "backend", &service->backend },
		{ "steady", &service->steady },
		{ "single", &service->single },
		{ "quota", &service->quota },
		{ "depth", &service->depth },
		{ "hidden", &service->hidden },
		{ "spare", &ports[port == ports].speed },
		{ "cpus", &cpus, true },
		{ "speed", &port->speed, true },
		{ "tso", &port->tso, true },
	};
	typeof(*numbers) *number = FIND(n, numbers, ARRAY_SIZE(numbers), !strcmp(n->name, word));

	if (number) {
		changing |= number->is_setup && *number->value != value;
		*number->value = value;
	}
	return number;
}

static void swap_names(void)
{
	struct port first = ports[0];

	memcpy(ports[0].name, ports[1].name, sizeof(first.name));
	memcpy(ports[1].name, first.name, sizeof(first.name));
}

static void reboot(void)
{
	now.time_ns = 0;
	for_each(p, ports, ARRAY_SIZE(ports)) {
		p->flow = (struct flow){};
		p->index += ARRAY_SIZE(ports);
	}
	watching = following = false;
}

static void carry_out(char *argument)
{
	const char *word = strsep(&argument, "=");
	double value = argument ? strtod(argument, NULL) : 0;

	if (!strcmp(word, "run"))
		for (int i = 0; i < value; i++)
			record_interval();
	else if (!strcmp(word, "seed"))
		srand48((long)value);
	else if (!strcmp(word, "service"))
		service = &services[(size_t)value % NR_SERVICES];
	else if (!strcmp(word, "port"))
		port = &ports[value > 0];
	else if (!strcmp(word, "rename"))
		snprintf(port->name, sizeof(port->name), "ens%d", (int)value);
	else if (!strcmp(word, "swap"))
		swap_names();
	else if (!strcmp(word, "clock"))
		now.wall_ns += (int64_t)value * NS_PER_S;
	else if (!strcmp(word, "reload"))
		watching = false;
	else if (!strcmp(word, "restart"))
		watching = following = false;
	else if (!strcmp(word, "reboot"))
		reboot();
	else if (!set_number(word, value))
		errx(2, "unknown word: %s", word);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "usage: fake-week FILE WORD...");
	recorder.path = argv[1];
	srand48(1);
	for (int i = 2; i < argc; i++)
		carry_out(argv[i]);
	recorder_close(&recorder);
	snapshot_free(&previous);
	snapshot_free(&now);
	return 0;
}
