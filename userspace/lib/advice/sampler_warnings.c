// SPDX-License-Identifier: GPL-2.0-only
/* What a reader should know of the samples behind a report. */
#include <inttypes.h>

#include "util/format.h"
#include "analysis/measurements.h"

#define MUCH_UNCLASSIFIED 0.1

void add_sample_findings(struct report *r)
{
	const struct snapshot *end = r->interval->end;
	double unclassified = breakdown_part(&r->breakdown, PART_UNCLASSIFIED) / r->o;

	if (end->sampled_only)
		add_warning(
			&r->warnings, "no_module",
			"This is an estimate, made without the module. Time is split by samples, and bytes are those of the links and loopback, whatever their protocol. Calls, RDMA and traffic between containers are not counted.");
	if (r->traffic != TRAFFIC_ENOUGH)
		return;
	if (sampling_problem(end->sampling))
		add_warning(&r->warnings, "no_samples",
			    "No offloads are ranked, since stacks could not be sampled: %s.",
			    sampling_problem(end->sampling));
	else if (end->sampling && !r->breakdown.known)
		add_warning(
			&r->warnings, "few_samples",
			"No offloads are ranked, since only %" PRIu64
			" samples fell in network work. Measure for longer, at the busiest hour.",
			r->breakdown.o_samples);
	if (r->packets_inferred)
		add_warning(
			&r->warnings, "packets_inferred",
			"The stack's counters are not of the links' traffic, as with containers or forwarding, so the ranking infers packets from the calls and the links' frames.");
	if (unclassified > MUCH_UNCLASSIFIED)
		add_warning(
			&r->warnings, "unclassified",
			"The samples do not explain %s of o, so real offloads may gain more than is shown. Isolated CPUs are not sampled, and some kernels cut stacks short.",
			format_percent(unclassified).text);
}
