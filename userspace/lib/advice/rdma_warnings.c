// SPDX-License-Identifier: GPL-2.0-only
/* Warnings about how far RDMA's figures can be trusted, and about costs that can be avoided. */
#include <math.h>

#include "advice/advice.h"
#include "util/format.h"

#define DOMINANT 0.5	/* of the time in verbs */
#define NOTICEABLE 0.02 /* of the CPU time that was not idle */
#define REPEATED_REGISTRATIONS 50

static void check_sources(struct warnings *w, const struct measurements *m)
{
	const struct rdma_usage *usage = &m->interval->rdma;
	const struct rdma_device *unknown = FIND(d, usage->devices, usage->nr_devices,
						 d->source == BYTES_UNKNOWN);
	const struct rdma_device *estimated = FIND(d, usage->devices, usage->nr_devices,
						   d->source > BYTES_KERNEL);
	const struct rdma_device *software = FIND(d, usage->devices, usage->nr_devices,
						  d->software);
	double soft_ns = interval_state_ns(m->interval, LAWS_STATE_RDMA_SOFT);

	if (!usage->counted)
		add_warning(
			w, WARN_rdma_not_counted,
			"RDMA is in use, but laws_rdma was not loaded, so RDMA's kernel time is counted as application time. Load it with 'sudo modprobe laws_rdma' and measure again.");
	if (unknown)
		add_warning(
			w, WARN_rdma_bytes_unknown,
			"The byte count of %s is unknown. Its traffic bypasses the kernel, and %s.",
			unknown->verbs.name, unknown->why_unknown);
	if (estimated)
		add_warning(
			w, WARN_rdma_bytes_estimated,
			"Some traffic of %s bypasses the kernel, so its byte count is estimated from %s counters and includes some headers. Posting and polling in user space are counted as application time.",
			estimated->verbs.name, byte_source_name(estimated->source));
	if (software)
		add_warning(
			w, WARN_rdma_software,
			"%s implements RDMA in software, so its cost says nothing about a hardware adapter.",
			software->verbs.name);
	if (software && soft_ns > 0)
		APPEND(w->list[w->count - 1].message,
		       " An adapter would take over %s of RDMA's CPU time here, and free %s CPUs.",
		       format_percent(soft_ns / m->rdma.o_ns).text,
		       format_cpus(soft_ns / NS_PER_S / m->interval->watched_s).text);
}

static double total_of(const struct rdma_usage *usage, enum laws_rdma_counter id)
{
	double total = 0;

	for (size_t i = 0; i < usage->nr_devices; i++)
		total += (double)usage->devices[i].verbs.counter[id];
	return total;
}

/* Shares are of the work that an adapter would leave on the CPUs. */
static void check_costs(struct warnings *w, const struct measurements *m)
{
	const struct interval *in = m->interval;
	double verbs = m->rdma.o_ns - interval_state_ns(m->interval, LAWS_STATE_RDMA_SOFT);
	double busy = (m->a_cpus + m->o_cpus) * in->watched_s * NS_PER_S;
	double min_ns = fmax(DOMINANT * verbs, NOTICEABLE * busy);
	double registering = interval_state_ns(m->interval, LAWS_STATE_RDMA_MR);
	double completing = interval_state_ns(m->interval, LAWS_STATE_RDMA_CQ);
	double regs = total_of(&in->rdma, LAWS_R_REGS);

	if (registering > min_ns && regs >= REPEATED_REGISTRATIONS)
		add_warning(
			w, WARN_rdma_registration,
			"Memory registration takes %s of the time in RDMA verbs, with %s registrations per second of %s each. Register buffers once and reuse them, or turn on your library's registration cache.",
			format_percent(registering / verbs).text,
			format_number(regs / in->watched_s).text,
			format_bytes(total_of(&in->rdma, LAWS_R_REG_BYTES) / regs).text);
	if (completing > min_ns)
		add_warning(
			w, WARN_rdma_completions,
			"Handling completions takes %s of the time in RDMA verbs, including the callbacks of kernel users such as storage drivers. Request fewer completions, use larger messages, or turn on completion moderation ('rdma dev set DEV adaptive-moderation on').",
			format_percent(completing / verbs).text);
}

void warn_about_rdma(struct warnings *w, const struct measurements *m)
{
	if (!m->interval->rdma.nr_devices)
		return;
	check_sources(w, m);
	if (m->interval->rdma.counted)
		check_costs(w, m);
}
