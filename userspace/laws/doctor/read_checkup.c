// SPDX-License-Identifier: GPL-2.0-only
/* What this process can learn of its own rights and of the running kernel. */
#include <linux/capability.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "laws/doctor/read_checkup.h"
#include "collect/host.h"
#include "collect/ledger.h"
#include "collect/links.h"
#include "collect/sampler/ring.h"
#include "collect/sysfs.h"

/* The kernel gives its initial namespaces fixed inode numbers. */
#define INITIAL_USERS 0xEFFFFFFD
#define INITIAL_PIDS 0xEFFFFFFC

#define CLOCKS "/sys/devices/system/clocksource/clocksource0/"
#define CLOCK_ROUNDS 200
#define READS_A_ROUND 16

static bool is_foreign(const char *path, ino_t initial)
{
	struct stat status;

	return !stat(path, &status) && status.st_ino != initial;
}

static bool is_off(const char *path)
{
	uint64_t value;

	return read_number(&value, "%s", path) && !value;
}

static void read_rights(struct checkup *facts)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	syscall(SYS_capget, &header, sets);
	facts->has_net_admin = sets[0].effective & CAP_TO_MASK(CAP_NET_ADMIN);
	facts->foreign_users = is_foreign("/proc/self/ns/user", INITIAL_USERS);
	facts->foreign_pids = is_foreign("/proc/self/ns/pid", INITIAL_PIDS);
	/* Every network namespace has the first setting, and only the initial one has the second. */
	facts->foreign_network = path_exists("/proc/sys/net/core/somaxconn") &&
				 !path_exists("/proc/sys/net/core/netdev_max_backlog");
}

static void try_watch(struct checkup *facts)
{
	struct ledger ledger = {};
	struct error ignored;

	facts->watch = ledger_watch(&ledger, &facts->refusal);
	if (ledger.sock)
		ledger_read(&ledger, &facts->snapshot, &ignored);
	ledger_close(&ledger);

	facts->loaded = !facts->watch || path_exists("/sys/module/laws");
	facts->rdma_loaded = path_exists("/sys/module/laws_rdma");
	if (facts->loaded && facts->watch == STATUS_NO_MODULE && !facts->snapshot.nr_hooks)
		facts->foreign_network = true;
	facts->ftrace_off = is_off("/proc/sys/kernel/ftrace_enabled");
	facts->kprobes_off = is_off("/sys/kernel/debug/kprobes/enabled");
}

/* The quickest round counts, since the others were interrupted. */
static void read_clock_source(struct checkup *facts)
{
	read_line(facts->clock, sizeof(facts->clock), CLOCKS "current_clocksource");
	read_line(facts->clocks, sizeof(facts->clocks), CLOCKS "available_clocksource");
	facts->clock_read_ns = INFINITY;
	for (int round = 0; round < CLOCK_ROUNDS; round++) {
		int64_t begun = monotonic_ns(), ended = begun;

		for (int i = 0; i < READS_A_ROUND; i++)
			ended = monotonic_ns();
		facts->clock_read_ns = fmin(facts->clock_read_ns,
					    (double)(ended - begun) / READS_A_ROUND);
	}
}

/* A port with no carrier has no speed, and needs none. */
static void read_working_links(struct snapshot *snapshot, const char *only)
{
	size_t kept = 0;

	read_links("", only, snapshot);
	for (size_t i = 0; i < snapshot->nr_links; i++) {
		const struct link_sample *link = &snapshot->links[i];
		uint64_t carrier = 0;

		if (link->index)
			read_number(&carrier, NETDEV "/carrier", "", link->name);
		if (only || (link->index ? carrier : !isnan(link->speed)))
			snapshot->links[kept++] = *link;
	}
	snapshot->nr_links = kept;
}

/* The event is never enabled. */
static void try_sampling(struct checkup *facts)
{
	char text[4096], *rest = text, *line;
	struct ring ring;

	facts->sampler_errno = ring_open(&ring, sched_getcpu(), false, NS_PER_S);
	if (!facts->sampler_errno)
		ring_close(&ring);
	read_line(text, sizeof(text), "/proc/sys/kernel/perf_event_paranoid");
	facts->perf_paranoia = strtol(text, NULL, 10);

	/* The first symbol may really be at 0. */
	facts->symbols_hidden = true;
	read_text(text, sizeof(text), "/proc/kallsyms");
	while ((line = strsep(&rest, "\n")))
		facts->symbols_hidden &= !strtoull(line, NULL, 16);
}

void read_checkup(struct checkup *facts, const char *link)
{
	struct utsname system;

	*facts = (struct checkup){};
	uname(&system);
	append(facts->host, sizeof(facts->host), "%s", system.nodename);
	append(facts->release, sizeof(facts->release), "%s", system.release);
	read_rights(facts);
	try_watch(facts);
	if (!facts->loaded)
		read_module_file(facts->release, &facts->file);
	read_clock_source(facts);
	read_working_links(&facts->snapshot, link);
	try_sampling(facts);
}
