// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "laws/doctor/diagnosis.h"
#include "util/format.h"

/* Reading a CPU's own counter takes some tens of nanoseconds. */
#define SLOW_READ_NS 1000

const char *const subject_names[NR_SUBJECTS] = {
	[SUBJECT_MODULE] = "module",	   [SUBJECT_SIGNATURE] = "signature",
	[SUBJECT_NAMESPACE] = "namespace", [SUBJECT_PERMISSION] = "permission",
	[SUBJECT_HOOKS] = "hooks",	   [SUBJECT_CLOCK] = "clock",
	[SUBJECT_LINKS] = "links",	   [SUBJECT_RDMA] = "rdma",
	[SUBJECT_SAMPLER] = "sampler",
};

const char *const health_names[] = {
	[HEALTH_UNKNOWN] = "unknown",
	[HEALTH_OK] = "ok",
	[HEALTH_WARNING] = "warning",
	[HEALTH_PROBLEM] = "problem",
};

void check_is(struct check *check, enum health health, const char *code, const char *fmt, ...)
{
	va_list args;

	check->health = health;
	check->code = code;
	va_start(args, fmt);
	vsnprintf(check->message, sizeof(check->message), fmt, args);
	va_end(args);
}

void check_cure(struct check *check, const char *cure)
{
	append(check->cure, sizeof(check->cure), "%s%s", *check->cure ? " " : "", cure);
}

void check_command(struct check *check, const char *fmt, ...)
{
	va_list args;

	assert(check->nr_commands < MAX_CURE_COMMANDS);
	va_start(args, fmt);
	vsnprintf(check->commands[check->nr_commands++], sizeof(check->commands[0]), fmt, args);
	va_end(args);
}

static void list_item(char *list, size_t size, const char *item)
{
	append(list, size, "%s%s", *list ? ", " : "", item);
}

static void check_namespace(struct check *check, const struct checkup *facts)
{
	char kinds[32] = "";

	if (facts->foreign_network)
		list_item(kinds, sizeof(kinds), "network");
	if (facts->foreign_pids)
		list_item(kinds, sizeof(kinds), "pid");
	if (facts->foreign_users)
		list_item(kinds, sizeof(kinds), "user");
	if (!*kinds) {
		check_is(check, HEALTH_OK, NULL, "The host's own.");
		return;
	}
	check_is(check, HEALTH_PROBLEM, "wrong_namespace",
		 "The module answers only in the host's own namespaces, and these differ here: %s.",
		 kinds);
	check_cure(
		check,
		"Run laws on the host. A container needs the host's network and pids and no user namespace: --network=host --pid=host, or hostNetwork and hostPID in Kubernetes.");
}

static void check_permission(struct check *check, const struct checkup *facts)
{
	if (!facts->has_net_admin) {
		check_is(check, HEALTH_PROBLEM, "no_permission",
			 "The module answers only to CAP_NET_ADMIN, which this process lacks.");
		check_cure(check,
			   "Run it as root, or give the service or container that capability.");
		check_command(check, "sudo laws doctor");
	} else if (facts->watch == STATUS_NOT_PERMITTED && !facts->foreign_pids &&
		   !facts->foreign_users) {
		check_is(check, HEALTH_PROBLEM, "no_permission",
			 "This process has CAP_NET_ADMIN, and was refused all the same.");
		check_cure(
			check,
			"Allow it generic netlink sockets in its SELinux, AppArmor or seccomp policy.");
	} else {
		check_is(check, HEALTH_OK, NULL, "This process has CAP_NET_ADMIN.");
	}
}

static void prescribe_tracing(struct check *check, const struct checkup *facts)
{
	if (facts->ftrace_off) {
		check_cure(check, "ftrace is switched off.");
		check_command(check, "sudo sysctl kernel.ftrace_enabled=1");
	}
	if (facts->kprobes_off) {
		check_cure(check, "kprobes are switched off.");
		check_command(check, "echo 1 | sudo tee /sys/kernel/debug/kprobes/enabled");
	}
	check_cure(
		check,
		check->nr_commands ?
			"Switch that back on." :
			"This kernel may have renamed or inlined them, or a live patch may hold them. Use a kernel that the manual's kernels.md lists, or see dmesg.");
}

static void check_hooks(struct check *check, const struct checkup *facts)
{
	const struct snapshot *snapshot = &facts->snapshot;
	size_t live = 0, broken = 0;
	char names[200] = "";

	for (size_t i = 0; i < snapshot->nr_hooks; i++) {
		live += snapshot->hooks[i].live;
		if (snapshot->hooks[i].error && broken++ < 3)
			list_item(names, sizeof(names), snapshot->hooks[i].name);
	}
	if (broken > 3)
		append(names, sizeof(names), " and %zu more", broken - 3);

	/* A watch that was turned away for another cause shows the errors of an earlier one. */
	if (facts->watch == STATUS_FAILED) {
		check_is(check, HEALTH_PROBLEM, "watch_failed", "The module is not watching.");
		check_cure(check, facts->refusal.message);
	} else if (broken && facts->watch) {
		check_is(check, HEALTH_PROBLEM, "missing_hooks",
			 "The module cannot hook %s, and the figures would be false without that.",
			 names);
		prescribe_tracing(check, facts);
	} else if (broken) {
		check_is(
			check, HEALTH_WARNING, "missing_hooks",
			"The module cannot hook %s. That work will count as the application's, so o will be too low.",
			names);
		prescribe_tracing(check, facts);
	} else if (facts->watch) {
		check_is(check, HEALTH_UNKNOWN, NULL,
			 "Not tried, since the module did not answer.");
	} else {
		check_is(check, HEALTH_OK, NULL, "All %zu attach.", live);
	}
}

static bool has_word(const char *list, const char *word)
{
	char padded[300] = "", wanted[40] = "";

	append(padded, sizeof(padded), " %s ", list);
	append(wanted, sizeof(wanted), " %s ", word);
	return strstr(padded, wanted);
}

static void check_clock(struct check *check, const struct checkup *facts)
{
	static const char *const quick[] = { "tsc", "kvm-clock", "hyperv_clocksource_tsc_page",
					     "arch_sys_counter" };
	const char *name = *facts->clock ? facts->clock : "The clock";

	if (has_word("jiffies refined-jiffies", name)) {
		check_is(check, HEALTH_WARNING, "slow_clock",
			 "%s moves only at each tick, so short intervals will be wrong.", name);
	} else if (has_word("hpet acpi_pm pit", name) || facts->clock_read_ns > SLOW_READ_NS) {
		check_is(
			check, HEALTH_WARNING, "slow_clock",
			"%s takes %s ns to read. TCP reads it for each packet, so o will hold a cost that needs no NIC to cure.",
			name, format_number(facts->clock_read_ns).text);
	} else {
		check_is(check, HEALTH_OK, NULL, "%s takes %s ns to read.", name,
			 format_number(facts->clock_read_ns).text);
		return;
	}

	for (size_t i = 0; i < ARRAY_SIZE(quick); i++) {
		if (!has_word(facts->clocks, quick[i]) || !strcmp(name, quick[i]))
			continue;
		check_cure(check, "A quicker clock source is on offer.");
		check_command(
			check,
			"echo %s | sudo tee /sys/devices/system/clocksource/clocksource0/current_clocksource",
			quick[i]);
		return;
	}
	check_cure(
		check,
		"No quicker clock source is on offer. See why the kernel gave one up, and look to the firmware, the hypervisor or the kernel's command line.");
	check_command(check, "sudo dmesg | grep -iE 'tsc|clocksource'");
}

static void check_links(struct check *check, const struct checkup *facts)
{
	char known[400] = "", unknown[400] = "";

	for (size_t i = 0; i < facts->snapshot.nr_links; i++) {
		const struct link_sample *link = &facts->snapshot.links[i];

		if (isnan(link->speed)) {
			list_item(unknown, sizeof(unknown), link->name);
		} else {
			list_item(known, sizeof(known), link->name);
			append(known, sizeof(known), " %s", format_bit_rate(link->speed).text);
		}
	}

	if (*unknown) {
		check_is(
			check, HEALTH_WARNING, "unknown_link_speed",
			"The speed of %s is unknown, as is usual in a virtual machine. Without it, sigma and the benefit are unknown too.",
			unknown);
		check_cure(check, "Give the real speed, or your instance's allowance, as in:");
		check_command(check, "sudo laws --link-speed 25G");
	} else if (*known) {
		check_is(check, HEALTH_OK, NULL, "%s.", known);
	} else if (facts->foreign_network) {
		check_is(check, HEALTH_UNKNOWN, NULL, "The host's cannot be seen from here.");
	} else {
		check_is(check, HEALTH_WARNING, "no_link",
			 "No physical port is up, so all traffic will count as local.");
		check_cure(check, "Name the device to treat as the link, and its speed, as in:");
		check_command(check, "sudo laws --link lo --link-speed 25G");
	}
}

static void check_rdma(struct check *check, const struct checkup *facts)
{
	if (facts->rdma_loaded) {
		check_is(check, HEALTH_OK, NULL, "laws_rdma is loaded.");
	} else if (!facts->snapshot.nr_ports) {
		check_is(check, HEALTH_OK, NULL, "There is no RDMA device.");
	} else {
		check_is(
			check, HEALTH_WARNING, "rdma_not_counted",
			"%s is an RDMA device, and without laws_rdma its work will count as the application's.",
			facts->snapshot.ports[0].device);
		check_cure(check, "If this host uses RDMA, load that too.");
		check_command(check, "sudo modprobe laws_rdma");
	}
}

static void check_sampler(struct check *check, const struct checkup *facts)
{
	static const char loss[] = "Reports will rank no offloads.";

	if (facts->sampler_errno == EACCES || facts->sampler_errno == EPERM) {
		check_is(check, HEALTH_WARNING, "sampler_denied",
			 "This process may not sample stacks. %s", loss);
		/* Levels above 2 are Debian's and Ubuntu's own. */
		check_cure(
			check,
			facts->perf_paranoia > 2 ?
				"Run it as root. For CAP_PERFMON to be enough, kernel.perf_event_paranoid must be 2 or less." :
				"Run it as root, or with CAP_PERFMON and a seccomp policy that allows perf_event_open.");
	} else if (facts->sampler_errno) {
		check_is(check, HEALTH_WARNING, "sampler_unavailable",
			 "This kernel does not sample stacks (%s). %s",
			 strerror(facts->sampler_errno), loss);
		check_cure(check, "Use a kernel with CONFIG_PERF_EVENTS.");
	} else if (facts->symbols_hidden) {
		check_is(check, HEALTH_WARNING, "symbols_hidden",
			 "/proc/kallsyms shows this process no addresses. %s", loss);
		check_cure(
			check,
			"Run it as root or with CAP_SYSLOG, and with kernel.kptr_restrict below 2.");
	} else {
		check_is(check, HEALTH_OK, NULL, "Stacks can be sampled and named.");
	}
}

void diagnose(struct diagnosis *d, const struct checkup *facts)
{
	*d = (struct diagnosis){ facts };
	diagnose_module(d);
	check_namespace(&d->checks[SUBJECT_NAMESPACE], facts);
	check_permission(&d->checks[SUBJECT_PERMISSION], facts);
	check_hooks(&d->checks[SUBJECT_HOOKS], facts);
	check_clock(&d->checks[SUBJECT_CLOCK], facts);
	check_links(&d->checks[SUBJECT_LINKS], facts);
	check_rdma(&d->checks[SUBJECT_RDMA], facts);
	check_sampler(&d->checks[SUBJECT_SAMPLER], facts);
}
