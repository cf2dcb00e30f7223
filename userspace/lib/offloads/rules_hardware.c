// SPDX-License-Identifier: GPL-2.0-only
/* What can be bought: cards that take over the protocol, and for contrast plain capacity. */
#include <math.h>

#include "offloads/rules.h"

#define CALLS (BIT(PER_SEND) | BIT(PER_RECEIVE))
#define BELOW_CALLS (~CALLS & ~BIT(PER_CONNECTION))

/* Each call is posted to the card, which costs the driver what a frame does. */
static void keep_driver_for_calls(const struct rule_context *s)
{
	const struct shape *shape = s->shape;
	double posts = fmax(shape->out.calls + shape->in.calls,
			    (shape->out.bytes + shape->in.bytes) / MAX_PACKET_BYTES);

	scale_cost(
		s, BIT(PART_DRIVER), ANY,
		fmin(by_scenario(s, 4, 1, 1) * posts / (shape->out.frames + shape->in.frames), 1));
}

static void take_stack(const struct rule_context *s, unsigned int units)
{
	scale_cost(s,
		   BIT(PART_PROTOCOL) | BIT(PART_FILTERING) | BIT(PART_SEGMENTATION) |
			   BIT(PART_CHECKSUM),
		   units, 0);
	keep_driver_for_calls(s);
}

void rule_toe(const struct rule_context *s)
{
	if (s->report->bytes_from_links)
		return rule_out(s, NOT_APPLICABLE,
				"Most of the traffic does not end in this host's TCP.");
	add_reason(
		s,
		"The card runs TCP/IP. The socket calls stay, with their copies, pages and wake-ups, and the driver posts each to the card. The host's firewall no longer sees the traffic.");
	take_stack(s, s->scenario == SCENARIO_HIGH ? ~CALLS : BELOW_CALLS);
}

void rule_dpu(const struct rule_context *s)
{
	const struct report *r = s->report;

	add_reason(
		s,
		"The card's own CPUs run the stack, filters and ciphers. Copies and wake-ups stay, unless it reaches into the application's memory as the high end supposes.");
	take_stack(s, s->scenario == SCENARIO_LOW ? ~CALLS : ANY);
	scale_cost(s, BIT(PART_CRYPTO), ANY, 0);
	scale_cost(s, BIT(PART_COPY) | BIT(PART_PAGES), ANY,
		   by_scenario(s, 1, !r->bytes_from_links, 0));
	if (what_if_has_nic(s->what_if))
		s->effect->nic_time = laws_nic_time(report_offload(r)->ratios);
	else
		add_reason(
			s,
			"It is taken to be never the limit; give its speed with --nic-rate or --alpha.");
}

/* The report has priced the calls as messages. User-space verbs also spare the way to the kernel. */
void rule_rdma(const struct rule_context *s)
{
	const struct report *r = s->report;
	const struct ratios *ratios = &r->rdma_offload.ratios;

	if (isnan(ratios->share))
		return rule_out(s, APPLICABILITY_UNKNOWN,
				"No socket calls were counted for the links' traffic.");
	if (ratios->share == 0)
		return rule_out(s, ALREADY_IN_USE, "No TCP traffic is left on the links to move.");
	add_reason(
		s,
		"The adapter takes TCP's work, and each call becomes a message, at %s. System calls go too, and at the high end epoll. The application must be rewritten for it.",
		r->rdma_profile ? "the profile's costs" :
				  "assumed costs; 'laws-rdma profile' measures them");
	scale_cost(s, OF_O | BIT(PART_UNCLASSIFIED), ANY,
		   1 - ratios->share / r->wire_share * r->o /
				   time_in(s, OF_O | BIT(PART_UNCLASSIFIED), ANY));
	scale_cost(s, BIT(PART_SYSCALL), ANY, by_scenario(s, 1, 0, 0));
	scale_cost(s, BIT(PART_EPOLL), ANY, by_scenario(s, 1, 1, 0));
	s->effect->added_ns = r->o *
			      by_scenario(s, r->rdma_unbatched, ratios->added, ratios->added);
	s->effect->nic_time = laws_nic_time(*ratios);
}

void rule_faster_link(const struct rule_context *s)
{
	static const double speeds[] = { 1e9, 10e9, 25e9, 100e9, 200e9, 400e9, 800e9, 1600e9 };
	double speed = s->report->limiting->speed, next = 2 * speed;

	if (isnan(speed))
		return rule_out(s, APPLICABILITY_UNKNOWN,
				"The link's speed is unknown; give it with --link-speed.");
	for (size_t i = ARRAY_SIZE(speeds); i-- && speeds[i] >= 2 * speed;)
		next = speeds[i];
	add_reason(s, "The link goes from %s to %s, and the CPUs' work for each byte stays.",
		   format_bit_rate(speed).text, format_bit_rate(next).text);
	s->effect->link_gain = next / speed - 1;
}

void rule_more_cpus(const struct rule_context *s)
{
	add_reason(
		s,
		"The work is taken to spread over the new CPUs, which at the low end add three quarters of their worth.");
	s->effect->cpu_gain = by_scenario(s, 0.75, 1, 1);
}
