// SPDX-License-Identifier: GPL-2.0-only
/* Reads this process's privileges and the state of the running kernel. */
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "collect/host.h"
#include "collect/ledger.h"
#include "collect/links.h"
#include "collect/sampler/privileges.h"
#include "collect/sampler/ring.h"
#include "collect/sysfs.h"
#include "laws/doctor/facts.h"

/* The kernel gives its initial namespaces fixed inode numbers. */
#define INITIAL_USER_NS_INODE 0xEFFFFFFD
#define INITIAL_PID_NS_INODE 0xEFFFFFFC

#define CLOCK_ROUNDS 200
#define READS_PER_ROUND 16

static bool is_other_namespace(const char *path, ino_t initial)
{
	struct stat status;

	return !stat(path, &status) && status.st_ino != initial;
}

static bool is_off(const char *path)
{
	uint64_t value;

	return read_number(&value, "%s", path) && !value;
}

static void read_privileges(struct host_facts *facts)
{
	facts->has_net_admin = has_net_admin();
	facts->other_user_ns = is_other_namespace("/proc/self/ns/user", INITIAL_USER_NS_INODE);
	facts->other_pid_ns = is_other_namespace("/proc/self/ns/pid", INITIAL_PID_NS_INODE);
	/* Every network namespace has somaxconn, but only the initial one has netdev_max_backlog. */
	facts->other_net_ns = path_exists("/proc/sys/net/core/somaxconn") &&
			      !path_exists("/proc/sys/net/core/netdev_max_backlog");
}

static void try_watch(struct host_facts *facts)
{
	struct ledger ledger = {};
	struct error ignored;

	facts->watch_status = ledger_watch(&ledger, &facts->watch_error);
	if (ledger.sock)
		ledger_read(&ledger, &facts->snapshot, &ignored);
	ledger_close(&ledger);

	facts->loaded = !facts->watch_status || path_exists("/sys/module/laws");
	facts->rdma_loaded = path_exists("/sys/module/laws_rdma");
	/* A loaded module that does not answer at all is in another network namespace. */
	if (facts->loaded && facts->watch_status == STATUS_NO_MODULE && !facts->snapshot.nr_hooks)
		facts->other_net_ns = true;
	facts->ftrace_off = is_off("/proc/sys/kernel/ftrace_enabled");
	facts->kprobes_off = is_off("/sys/kernel/debug/kprobes/enabled");
}

/* Takes the fastest round, because the slower ones were interrupted. */
static void read_clock_source(struct host_facts *facts)
{
	read_line(facts->clock_source, sizeof(facts->clock_source),
		  CLOCK_SOURCE_DIR "current_clocksource");
	read_line(facts->clock_sources, sizeof(facts->clock_sources),
		  CLOCK_SOURCE_DIR "available_clocksource");
	facts->clock_read_ns = INFINITY;
	for (int round = 0; round < CLOCK_ROUNDS; round++) {
		int64_t start = monotonic_ns(), end = start;

		for (int i = 0; i < READS_PER_ROUND; i++)
			end = monotonic_ns();
		facts->clock_read_ns = fmin(facts->clock_read_ns,
					    (double)(end - start) / READS_PER_ROUND);
	}
}

/* Leaves out the ports that have no carrier: their unknown speed does not matter. */
static void read_active_links(struct snapshot *snapshot, const char *only)
{
	size_t kept = 0;

	read_links("", only, snapshot);
	for_each(link, snapshot->links, snapshot->nr_links) {
		/* The carrier of a port in another namespace cannot be read here. */
		uint64_t carrier = strchr(link->name, '/') && link->flow.rx_packets;

		if (link->index)
			read_number(&carrier, NETDEV "/carrier", "", link->name);
		if (only || (link->index ? carrier : !isnan(link->speed)))
			snapshot->links[kept++] = *link;
	}
	snapshot->nr_links = kept;
}

/* Opens a perf event, but never enables it. */
static void try_sampling(struct host_facts *facts)
{
	char text[4096], *rest = text, *line;
	struct ring ring;

	facts->sampler_errno = ring_open(&ring, sched_getcpu(), false, NS_PER_S);
	if (!facts->sampler_errno)
		ring_close(&ring);
	read_line(text, sizeof(text), "/proc/sys/kernel/perf_event_paranoid");
	facts->perf_event_paranoid = strtol(text, NULL, 10);

	/* Hidden addresses read as 0. Some real ones are 0 too, so look at a page of them. */
	facts->symbols_hidden = true;
	read_text(text, sizeof(text), "/proc/kallsyms");
	while ((line = strsep(&rest, "\n")))
		facts->symbols_hidden &= !strtoull(line, NULL, 16);
}

void host_facts_read(struct host_facts *facts, const char *link)
{
	struct utsname system;

	*facts = (struct host_facts){};
	uname(&system);
	APPEND(facts->host, "%s", system.nodename);
	APPEND(facts->release, "%s", system.release);
	read_privileges(facts);
	try_watch(facts);
	module_files_read(facts);
	read_clock_source(facts);
	read_active_links(&facts->snapshot, link);
	try_sampling(facts);
	facts->trial = journal_state();
}
