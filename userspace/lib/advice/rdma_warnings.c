// SPDX-License-Identifier: GPL-2.0-only
/* What an operator can do about the cost of RDMA, and how far its figures can be trusted. */
#include <math.h>

#include "util/format.h"
#include "analysis/measurements.h"

#define DOMINANT 0.5
#define NOTICEABLE 0.02 /* of the CPU time that was not idle */
#define REPEATED_REGISTRATIONS 50

static void check_sources(struct report *r)
{
	const struct rdma_usage *usage = &r->interval->rdma;
	const struct rdma_device *unknown = NULL, *estimated = NULL, *software = NULL;

	for (size_t i = usage->nr_devices; i--;) {
		const struct rdma_device *device = &usage->devices[i];

		if (device->source == BYTES_UNKNOWN)
			unknown = device;
		else if (device->source != BYTES_KERNEL)
			estimated = device;
		if (device->software)
			software = device;
	}

	if (!usage->counted)
		add_warning(
			&r->warnings, "rdma_not_counted",
			"RDMA is in use, but laws_rdma was not loaded, so its kernel time counts as a. Load it with 'sudo modprobe laws_rdma' and measure again.");
	if (unknown)
		add_warning(&r->warnings, "rdma_bytes_unknown",
			    "The bytes of %s are unknown: the kernel does not see them, and %s.",
			    unknown->verbs.name, unknown->why_unknown);
	if (estimated)
		add_warning(
			&r->warnings, "rdma_bytes_estimated",
			"The kernel does not see all the traffic of %s, so its bytes are an estimate from %s counters, and include some headers. Posting and polling in user space count as a.",
			estimated->verbs.name, byte_source_name(estimated->source));
	if (software)
		add_warning(
			&r->warnings, "rdma_software",
			"%s is a software provider, so its cost says nothing about an adapter's.",
			software->verbs.name);
	if (software && report_state_ns(r, LAWS_STATE_RDMA_SOFT) > 0) {
		struct warning *last = &r->warnings.list[r->warnings.count - 1];
		double soft = report_state_ns(r, LAWS_STATE_RDMA_SOFT);

		append(last->message, sizeof(last->message),
		       " One would take over %s of RDMA's time here, and free %s CPUs.",
		       format_percent(soft / r->rdma.o_ns).text,
		       format_cpus(soft / NS_PER_S / r->interval->watched_s).text);
	}
}

static double total_of(const struct rdma_usage *usage, enum laws_rdma_counter id)
{
	double total = 0;

	for (size_t i = 0; i < usage->nr_devices; i++)
		total += (double)usage->devices[i].verbs.counter[id];
	return total;
}

/* Shares are of the work that an adapter would leave on the CPUs. */
static void check_costs(struct report *r)
{
	const struct interval *in = r->interval;
	double verbs = r->rdma.o_ns - report_state_ns(r, LAWS_STATE_RDMA_SOFT);
	double busy = (r->a_cpus + r->o_cpus) * in->watched_s * NS_PER_S;
	double least = fmax(DOMINANT * verbs, NOTICEABLE * busy);
	double registering = report_state_ns(r, LAWS_STATE_RDMA_MR);
	double completing = report_state_ns(r, LAWS_STATE_RDMA_CQ);
	double regs = total_of(&in->rdma, LAWS_R_REGS);

	if (registering > least && regs >= REPEATED_REGISTRATIONS)
		add_warning(
			&r->warnings, "rdma_registration",
			"Memory registration takes %s of the time in verbs: %s a second, of %s each. Register buffers once and reuse them, or turn on your library's registration cache.",
			format_percent(registering / verbs).text,
			format_number(regs / in->watched_s).text,
			format_bytes(total_of(&in->rdma, LAWS_R_REG_BYTES) / regs).text);
	if (completing > least)
		add_warning(
			&r->warnings, "rdma_completions",
			"Completions take %s of the time in verbs, with the callbacks of their users, such as storage. Signal fewer requests, use larger messages, or moderate the queues ('rdma dev set DEV adaptive-moderation on').",
			format_percent(completing / verbs).text);
}

void add_rdma_findings(struct report *r)
{
	if (!r->interval->rdma.nr_devices)
		return;
	check_sources(r);
	if (r->interval->rdma.counted)
		check_costs(r);
}
