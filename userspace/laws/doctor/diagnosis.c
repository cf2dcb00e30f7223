// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <errno.h>
#include <math.h>
#include <string.h>

#include "laws/doctor/diagnosis.h"
#include "util/format.h"

/* A good clock source, such as the TSC, takes tens of nanoseconds to read. */
#define SLOW_READ_NS 1000
#define MAX_NAMED_HOOKS 3

const char *const check_status_names[] = {
	[CHECK_UNKNOWN] = "unknown",
	[CHECK_OK] = "ok",
	[CHECK_WARNING] = "warning",
	[CHECK_PROBLEM] = "problem",
};

void check_set(struct check *check, enum check_status status, const char *code, const char *fmt,
	       ...)
{
	check->status = status;
	check->code = code;
	FORMAT_ARGS(check->message, sizeof(check->message), fmt);
}

void check_fix(struct check *check, const char *sentence)
{
	APPEND(check->fix, "%s%s", *check->fix ? " " : "", sentence);
}

void check_command(struct check *check, const char *fmt, ...)
{
	assert(check->nr_commands < MAX_FIX_COMMANDS);
	FORMAT_ARGS(check->commands[check->nr_commands++], sizeof(check->commands[0]), fmt);
}

static void check_namespace(struct check *check, const struct host_facts *facts)
{
	char kinds[32] = "";

	if (facts->other_net_ns)
		append_item(kinds, sizeof(kinds), "network");
	if (facts->other_pid_ns)
		append_item(kinds, sizeof(kinds), "pid");
	if (facts->other_user_ns)
		append_item(kinds, sizeof(kinds), "user");
	if (!*kinds) {
		check_pass(check, "This process is in the host's namespaces.");
		return;
	}
	check_set(
		check, CHECK_PROBLEM, "wrong_namespace",
		"The module answers only processes in the host's namespaces. These namespaces differ here: %s.",
		kinds);
	check_fix(
		check,
		"Run laws on the host. In a container, share the host's network and pid namespaces (--network=host --pid=host, or hostNetwork and hostPID in Kubernetes), and do not use a user namespace.");
}

static void check_permission(struct check *check, const struct host_facts *facts)
{
	if (!facts->has_net_admin) {
		check_set(check, CHECK_PROBLEM, "no_permission",
			  "The module requires CAP_NET_ADMIN, and this process does not have it.");
		check_fix(check,
			  "Run laws as root, or give its service or container CAP_NET_ADMIN.");
		check_command(check, "sudo laws doctor");
	} else if (facts->watch_status == STATUS_NOT_PERMITTED && !facts->other_pid_ns &&
		   !facts->other_user_ns) {
		check_set(
			check, CHECK_PROBLEM, "no_permission",
			"This process has CAP_NET_ADMIN, but was still denied access to the module.");
		check_fix(
			check,
			"Allow generic netlink sockets in the SELinux, AppArmor or seccomp policy that applies to laws.");
	} else {
		check_pass(check, "This process has CAP_NET_ADMIN.");
	}
}

static void suggest_hook_fix(struct check *check, const struct host_facts *facts)
{
	if (facts->ftrace_off) {
		check_fix(check, "The hooks need ftrace, which is turned off. Turn it on.");
		check_command(check, "sudo sysctl kernel.ftrace_enabled=1");
	}
	if (facts->kprobes_off) {
		check_fix(check, "The hooks need kprobes, which are turned off. Turn them on.");
		check_command(check, "echo 1 | sudo tee /sys/kernel/debug/kprobes/enabled");
	}
	if (!check->nr_commands)
		check_fix(
			check,
			"This kernel may have renamed or inlined those functions, or a live patch may have replaced them. See dmesg, or use a kernel that kernels.md in the manual lists.");
}

static void check_hooks(struct check *check, const struct host_facts *facts)
{
	size_t live = 0, failed = 0;
	char names[200] = "";

	for_each(hook, facts->snapshot.hooks, facts->snapshot.nr_hooks) {
		live += hook->live;
		if (hook->error && failed++ < MAX_NAMED_HOOKS)
			append_item(names, sizeof(names), hook->name);
	}
	if (failed > MAX_NAMED_HOOKS)
		APPEND(names, " and %zu more", failed - MAX_NAMED_HOOKS);

	/* If the watch failed for another reason, any hook errors are left from an earlier watch. */
	if (facts->watch_status == STATUS_FAILED) {
		check_set(check, CHECK_PROBLEM, "watch_failed",
			  "The module could not start measuring.");
		check_fix(check, facts->watch_error.message);
	} else if (failed && facts->watch_status) {
		check_set(
			check, CHECK_PROBLEM, "missing_hooks",
			"The module cannot hook %s in this kernel, so it cannot measure correctly.",
			names);
		suggest_hook_fix(check, facts);
	} else if (failed) {
		check_set(
			check, CHECK_WARNING, "missing_hooks",
			"The module cannot hook %s. Time spent there will count as application time, so network overhead will be too low.",
			names);
		suggest_hook_fix(check, facts);
	} else if (facts->watch_status) {
		check_set(check, CHECK_UNKNOWN, NULL,
			  "Not checked, because the module did not answer.");
	} else {
		check_pass(check, "All %zu kernel hooks can be attached.", live);
	}
}

static bool has_word(const char *list, const char *word)
{
	return strstr(format_text(" %s ", list).text, format_text(" %s ", word).text);
}

static void suggest_clock_fix(struct check *check, const struct host_facts *facts)
{
	static const char *const fast[] = { "tsc", "kvm-clock", "hyperv_clocksource_tsc_page",
					    "arch_sys_counter" };

	for_each(name, fast, ARRAY_SIZE(fast)) {
		if (!has_word(facts->clock_sources, *name) || !strcmp(facts->clock_source, *name))
			continue;
		check_fix(check, "Switch to a faster clock source.");
		check_command(check, "echo %s | sudo tee " CLOCK_SOURCE_DIR "current_clocksource",
			      *name);
		return;
	}
	check_fix(
		check,
		"No faster clock source is available. The kernel log may say why one was disabled; the cause is usually in the firmware, the hypervisor or the kernel command line.");
	check_command(check, "sudo dmesg | grep -iE 'tsc|clocksource'");
}

static void check_clock(struct check *check, const struct host_facts *facts)
{
	const char *name = *facts->clock_source ? facts->clock_source : "in use";
	struct formatted read_ns = format_number(facts->clock_read_ns);

	if (has_word("jiffies refined-jiffies", name))
		check_set(
			check, CHECK_WARNING, "slow_clock",
			"The clock source %s advances only at each timer tick, so short intervals will be measured wrongly.",
			name);
	else if (has_word("hpet acpi_pm pit", name) || facts->clock_read_ns > SLOW_READ_NS)
		check_set(
			check, CHECK_WARNING, "slow_clock",
			"The clock source %s is slow: it takes %s ns to read. TCP reads it for every packet, so network overhead will include a cost that you can remove without a new NIC.",
			name, read_ns.text);
	else
		check_pass(check, "The clock source %s takes %s ns to read.", name, read_ns.text);
	if (check->code)
		suggest_clock_fix(check, facts);
}

static void check_links(struct check *check, const struct host_facts *facts)
{
	char known[400] = "", unknown[400] = "";

	for_each(link, facts->snapshot.links, facts->snapshot.nr_links) {
		if (isnan(link->speed)) {
			append_item(unknown, sizeof(unknown), link->name);
		} else {
			append_item(known, sizeof(known), link->name);
			APPEND(known, " %s", format_bit_rate(link->speed).text);
		}
	}

	if (*unknown) {
		check_set(
			check, CHECK_WARNING, "unknown_link_speed",
			"The speed of %s is unknown, as is usual in a virtual machine. Without it, laws cannot tell how much of a gain the link could carry.",
			unknown);
		check_fix(
			check,
			"Give laws the link's speed, or your cloud instance's bandwidth limit. For example:");
		check_command(check, "sudo laws --link-speed 25G");
	} else if (*known) {
		check_pass(check, "%s.", known);
	} else if (facts->other_net_ns) {
		check_set(check, CHECK_UNKNOWN, NULL,
			  "The host's links are not visible in this network namespace.");
	} else {
		check_set(
			check, CHECK_WARNING, "no_link",
			"No physical network port is up, so all traffic will count as local to this host.");
		check_fix(check,
			  "Name a device to treat as the link, and give its speed. For example:");
		check_command(check, "sudo laws --link lo --link-speed 25G");
	}
}

#define NO_RANKING ", so reports cannot rank individual offloads."

static void check_sampler(struct check *check, const struct host_facts *facts)
{
	if (facts->sampler_errno == EACCES || facts->sampler_errno == EPERM) {
		check_set(check, CHECK_WARNING, "sampler_denied",
			  "This process is not permitted to sample kernel stacks" NO_RANKING);
		/* Only Debian's and Ubuntu's kernels have levels above 2. */
		if (facts->perf_event_paranoid > 2)
			check_fix(
				check,
				"Run laws as root. CAP_PERFMON is enough only if kernel.perf_event_paranoid is 2 or less.");
		else
			check_fix(
				check,
				"Run laws as root, or with CAP_PERFMON and a seccomp policy that allows perf_event_open.");
	} else if (facts->sampler_errno) {
		check_set(check, CHECK_WARNING, "sampler_unavailable",
			  "This kernel cannot sample stacks (%s)" NO_RANKING,
			  strerror(facts->sampler_errno));
		check_fix(check, "Use a kernel built with CONFIG_PERF_EVENTS.");
	} else if (facts->symbols_hidden) {
		check_set(check, CHECK_WARNING, "symbols_hidden",
			  "/proc/kallsyms hides kernel addresses from this process" NO_RANKING);
		check_fix(
			check,
			"Run laws as root or with CAP_SYSLOG, and set kernel.kptr_restrict to 0 or 1.");
	} else {
		check_pass(check, "Kernel stacks can be sampled, and kernel symbols are visible.");
	}
}

static void check_trial(struct check *check, const struct host_facts *facts)
{
	if (facts->trial == JOURNAL_NONE) {
		check_pass(check, "No trial has left a setting changed.");
	} else if (facts->trial == JOURNAL_IN_USE) {
		check_set(check, CHECK_WARNING, "trial_running",
			  "'laws try' is running, so a report may mix two settings.");
		check_fix(check, "Wait for the trial to end.");
	} else {
		check_set(check, CHECK_WARNING, "trial_not_restored",
			  "'laws try' %s without restoring the network settings that it changed.",
			  facts->trial == JOURNAL_LEFT ? "has ended" : "is running, or has ended");
		check_fix(check, "Restore them.");
		check_command(check, "sudo laws try --restore");
	}
}

void diagnose(struct diagnosis *diagnosis, const struct host_facts *facts)
{
	static const struct {
		const char *name;
		void (*run)(struct check *check, const struct host_facts *facts);
	} checks[NR_CHECKS] = {
		[MODULE_CHECK] = { "module", check_module },
		[SIGNATURE_CHECK] = { "signature", check_signature },
		[NAMESPACE_CHECK] = { "namespace", check_namespace },
		[PERMISSION_CHECK] = { "permission", check_permission },
		[HOOKS_CHECK] = { "hooks", check_hooks },
		[CLOCK_CHECK] = { "clock", check_clock },
		[LINKS_CHECK] = { "links", check_links },
		[RDMA_CHECK] = { "rdma", check_rdma },
		[SAMPLER_CHECK] = { "sampler", check_sampler },
		[TRIAL_CHECK] = { "trial", check_trial },
	};

	diagnosis->facts = facts;
	for (enum check_id id = 0; id < NR_CHECKS; id++) {
		diagnosis->checks[id] = (struct check){ checks[id].name };
		checks[id].run(&diagnosis->checks[id], facts);
	}
}
