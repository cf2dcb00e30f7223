// SPDX-License-Identifier: GPL-2.0-only
/* Rules for settings of the host that need no new NIC: the IOMMU, the firewall, and interrupts. */
#include <math.h>

#include "offloads/rules.h"

/* Fewer packets than this change CPUs on a host that has nothing to steer. */
#define MIN_CROSSING_SHARE 0.1

static struct formatted share_of_busy(const struct rule_context *ctx, double ns)
{
	return format_percent(ns / (ctx->measured->a + ctx->measured->o));
}

/* Returns false if the host is not known to have this cost, and then rules the change out. */
static bool require_subpart(const struct rule_context *ctx, enum work_subpart subpart,
			    const char *subject)
{
	double ns = breakdown_subpart(&ctx->measured->breakdown, subpart);

	ctx->effect->requirement = REQUIRES_SETTING;
	if (isnan(ns))
		rule_out(
			ctx, APPLICABILITY_UNKNOWN,
			"These samples do not tell that work apart. Measure again with this version of laws.");
	else if (!is_noticeable(ctx, ns))
		rule_out(ctx, NOT_APPLICABLE,
			 format_text("%s takes next to no time on this host.", subject).text);
	else
		add_reason(ctx, "%s takes %s of the busy time.", subject,
			   share_of_busy(ctx, ns).text);
	return !ctx->effect->applicability;
}

/*
 * The CPU clock cannot sample inside interrupt handlers, where some drivers unmap what they have
 * sent. At most, the IOMMU has the same share of the handlers as of the driver's work for sending.
 */
static void save_in_handlers(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;
	struct state_time o = interval_class(m->interval, LAWS_CLASS_OVERHEAD);
	double handlers = m->o * interval_state_ns(m->interval, LAWS_STATE_NET_IRQ) /
			  (double)delta(o.self, o.all);
	double hidden = fmin(handlers / time_in(ctx, BIT(PART_DRIVER), BIT(PER_INTERRUPT)), 1);
	double share = m->breakdown.subpart_share[PART_DRIVER][PER_FRAME_OUT][SUBPART_IOMMU];

	if (m->interval->end->sampling == SAMPLING_CLOCK)
		scale_cost(ctx, BIT(PART_DRIVER), BIT(PER_INTERRUPT),
			   1 - hidden * share * by_scenario(ctx, 0, 0.5, 1));
}

void rule_iommu_passthrough(const struct rule_context *ctx)
{
	if (!require_subpart(ctx, SUBPART_IOMMU, "The IOMMU"))
		return;
	add_reason(
		ctx,
		"In passthrough mode the NIC uses physical addresses, so buffers need no mapping. If the IOMMU is in strict mode, iommu.strict=0 saves a part of this and keeps most of the protection.");
	scale_subpart(ctx, SUBPART_IOMMU, by_scenario(ctx, 0.25, 0, 0));
	save_in_handlers(ctx);
}

void rule_notrack(const struct rule_context *ctx)
{
	if (!require_subpart(ctx, SUBPART_CONNTRACK, "Connection tracking"))
		return;
	add_reason(
		ctx,
		"Packets that a notrack rule matches skip it, but that rule has a cost too. The samples cannot tell whether NAT or the firewall needs the state.");
	scale_subpart(ctx, SUBPART_CONNTRACK, by_scenario(ctx, 0.75, 0.25, 0));
}

/*
 * A delay lengthens the gap between a CPU's interrupts. If the NIC times it from the last interrupt,
 * only shorter gaps grow. If it times it from the next packet, they all do.
 */
void rule_coalescing(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;
	const struct interval *in = m->host->interval;
	const char *usecs = setting_text(m, "rx-usecs");
	double ns = time_in(ctx, OF_O, BIT(PER_INTERRUPT)), delay = COALESCING_USECS / 1e6;
	double polls = (double)in->stack.polls / in->links_s;
	double gap = interval_receiving_cpus(in) / polls;

	if (!is_noticeable(ctx, ns))
		return rule_out(ctx, NOT_APPLICABLE,
				"The NIC's interrupts take next to no time on this host.");
	if (usecs && strcmp(usecs, "0") != 0)
		return rule_out(ctx, ALREADY_IN_USE, "The NIC already delays its interrupts.");
	if (!in->has_stack || !isfinite(gap))
		return rule_out(
			ctx, APPLICABILITY_UNKNOWN,
			"The rate of interrupts was not measured. Measure again with this version of laws.");
	if (!usecs)
		return rule_out(ctx, NOT_APPLICABLE, "This NIC's driver has no such setting.");
	ctx->effect->requirement = REQUIRES_SETTING;
	set_port_command(ctx, "ethtool -C", format_text("rx-usecs %d", COALESCING_USECS).text,
			 "rx-usecs 0");
	add_reason(
		ctx,
		"Interrupts take %s of the busy time. The host polls for packets %s times a second, and a delay of %d microseconds would make that rarer. The low estimate is no gain, because a driver may refuse the delay, and waiting clients slow down.",
		share_of_busy(ctx, ns).text, format_count(polls).text, COALESCING_USECS);
	scale_cost(ctx, OF_O, BIT(PER_INTERRUPT),
		   gap / by_scenario(ctx, gap, fmax(gap, delay), gap + delay));
}

/*
 * Samples show lock contention, but not cache misses. Memory that another CPU wrote is taken to make
 * receiving up to a third dearer, or up to twice as dear if that CPU may be on another NUMA node.
 */
void rule_flow_steering(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;
	const char *nodes = setting_text(m, "numa_nodes");
	double crossing = interval_crossing_share(m->host->interval);
	double locks = breakdown_subpart(&m->breakdown, SUBPART_LOCKS);
	double misses = nodes && !strpbrk(nodes, ",-") ? 0.25 : 0.5;
	double flows = device_number(m, main_port(m), "rps_flow_cnt");

	if (m->bytes_from_links || !(crossing >= MIN_CROSSING_SHARE))
		return rule_out(
			ctx, NOT_APPLICABLE,
			"Packets do not pass from one CPU to sockets that are used on another.");
	if (!is_noticeable(ctx, time_in(ctx, OF_O, RECEIVING) + fmax(locks, 0)))
		return rule_out(ctx, NOT_APPLICABLE,
				"Receiving and lock contention take next to no time on this host.");
	if (isnan(flows + locks))
		return rule_out(ctx, APPLICABILITY_UNKNOWN,
				"These measurements do not say whether flows are already steered.");
	if (flows > 0 && strcmp(setting_text(m, "rps_sock_flow_entries") ?: "", "0") != 0)
		return rule_out(ctx, ALREADY_IN_USE, "Receive flow steering (RFS) is already on.");
	ctx->effect->requirement = REQUIRES_SETTING;
	add_reason(
		ctx,
		"Unless the application follows its packets, %s of them are received on another CPU than their socket is used on. Lock contention takes %s of the busy time, and receiving %s. The samples cannot show how much of receiving is cache misses, so the range is wide. Its low end is no gain, because steering has a cost of its own.",
		format_percent(crossing).text, share_of_busy(ctx, locks).text,
		share_of_busy(ctx, time_in(ctx, OF_O, RECEIVING)).text);
	scale_subpart(ctx, SUBPART_LOCKS, 1 - crossing * by_scenario(ctx, 0, 0.5, 1));
	scale_cost(ctx, OF_O, RECEIVING, 1 - crossing * misses * by_scenario(ctx, 0, 0.5, 1));
}
