// SPDX-License-Identifier: GPL-2.0-only
/* The summary of one interval, for "laws top". */
#include "output/output.h"
#include "output/text/report.h"

struct sentence describe_costs(const struct measurements *m, struct style style)
{
	return format_text("app (a) %s  net (o) %s ns/byte   %s %s  %s %s   payload %s",
			   format_number(m->a).text, format_number(m->o).text,
			   greek("gamma", style), format_number(m->gamma).text,
			   greek("sigma", style), format_number(m->sigma).text,
			   format_bit_rate(8 * m->bytes).text);
}

static const char *describe_finding(const struct report *r)
{
	const struct measurements *m = &r->measured;

	switch (r->advice.decision.obstacle) {
	case OBSTACLE_DISAGREEMENT:
		return "Two measurements disagree, so these figures are in doubt.";
	case OBSTACLE_IDLE:
		return "The load is very light.";
	case OBSTACLE_LOCAL_TRAFFIC:
		return "This traffic never leaves the host.";
	case OBSTACLE_POLLING:
		return "An application appears to busy-poll, which hides its real cost.";
	case OBSTACLE_ONE_THREAD:
		return measured_one_cpu_full(m) ? "One CPU is saturated while others are idle." :
						  "One thread is saturated while CPUs are idle.";
	case OBSTACLE_PEER:
		return "The peers are the limit.";
	case OBSTACLE_LOSS:
		return "Packet loss is the limit.";
	case OBSTACLE_CONNECTIONS:
		return "The work is in opening connections.";
	default:
		break;
	}
	if (m->traffic != TRAFFIC_ENOUGH)
		return m->traffic == TRAFFIC_UNKNOWN ? "Nothing is known about this interval." :
		       m->traffic == TRAFFIC_NONE    ? "There was no traffic." :
						       "There was too little traffic to judge.";
	switch (r->predicted.list->likely.before) {
	case LIMIT_HOST:
		return "The CPUs fill first.";
	case LIMIT_NETWORK:
		return "The link fills first.";
	case LIMIT_QUOTA:
		return "The CPU quota runs out first.";
	default:
		return "The link's speed is unknown.";
	}
}

struct sentence describe_interval(const struct report *r)
{
	const struct prediction *nic = predictions_nic(&r->predicted);
	struct sentence line = format_text("%s", describe_finding(r));

	if (r->measured.traffic == TRAFFIC_ENOUGH && nic->ratios.share > 0)
		APPEND(line.text, " %s would free %s CPUs and change peak throughput by %s%s.",
		       nic->kind == PREDICTION_IDEAL ? "An ideal NIC" : "Your NIC",
		       format_cpus(nic->cpus_freed).text,
		       prediction_is_bound(nic) ? "at most " : "",
		       format_gain(prediction_is_bound(nic) ? nic->benefit.high :
							      nic->likely.benefit)
			       .text);
	APPEND(line.text, " To decide what to fix or buy, run 'laws report'.");
	return line;
}

void text_batch(FILE *out, const struct report *r, const struct owner_table *table,
		struct style style)
{
	fprintf(out, "%s\n", format_local_time((int64_t)r->interval.end->wall_ns).text);
	print_paragraph(out, "", describe_host(&r->measured).text, style);
	print_paragraph(out, "", describe_costs(&r->measured, style).text, style);
	print_paragraph(out, "", describe_interval(r).text, style);
	if (*r->advice.notes)
		print_paragraph(out, "", r->advice.notes + 1, style);
	for_each(warning, r->advice.warnings.list, r->advice.warnings.count)
		if (!(warning->flags & MINOR))
			print_paragraph(out, "  - ", warning->summary, style);
	fputc('\n', out);
	text_table(out, table, SIZE_MAX, style);
}
