// SPDX-License-Identifier: GPL-2.0-only
/* Warnings about the stack samples, on which the ranking of offloads depends. */
#include <inttypes.h>
#include <math.h>

#include "advice/advice.h"
#include "util/format.h"

#define MUCH_UNCLASSIFIED 0.1

static void warn_about_unknown_parts(struct warnings *w, const struct measurements *m)
{
	char parts[256] = "";

	for (size_t part = 0; part < NR_PARTS; part++)
		if (m->breakdown.unknown_parts & 1U << part)
			APPEND(parts, "%s%s", *parts ? ", " : "", part_labels[part].words);
	if (m->breakdown.libraries_hidden)
		add_warning(
			w, WARN_unknown_parts,
			"laws was not permitted to see which libraries the busy processes use. The time in this work is therefore unknown: %s. Changes that act on it are not judged. Measure as root, or with CAP_SYS_PTRACE.",
			parts);
	else if (*parts)
		add_warning(
			w, WARN_unknown_parts,
			"The stack samples cannot tell how much of this work on the host belongs to the chosen %s: %s. Changes that act on that work are not judged. %s",
			m->interval->owner ? "processes" : "CPUs", parts,
			m->interval->owner ?
				"Measure again with this version of laws, for longer or under more load." :
				"Choose the service with --cgroup or --pid instead.");
}

void warn_about_samples(struct warnings *w, const struct predictions *p)
{
	const struct measurements *m = p->measured;
	const struct snapshot *end = m->interval->end;
	double unclassified = breakdown_part(&m->breakdown, PART_UNCLASSIFIED) / m->o;

	if (!m->breakdown.attempted)
		return;
	if (end->sampled_only)
		add_warning(
			w, WARN_no_module,
			"This is an estimate, made without the kernel module. CPU time is split by stack samples, and the byte count includes all protocols on the links and loopback. Socket calls, RDMA and traffic between containers are not counted.");
	if (m->traffic != TRAFFIC_ENOUGH)
		return;
	if (sampling_problem(end->sampling))
		add_warning(
			w, WARN_no_samples,
			"No offloads are ranked, because kernel stacks could not be sampled: %s.",
			sampling_problem(end->sampling));
	else if (end->sampling && !m->breakdown.known)
		add_warning(
			w, WARN_few_samples,
			"No offloads are ranked, because only %" PRIu64
			" stack samples were in network code. Measure for longer, at the busiest hour.",
			m->breakdown.o_samples);
	warn_about_unknown_parts(w, m);
	if (isnan(m->peers.rdma_ready) && predictions_find(p, PREDICTION_RULE))
		add_warning(
			w, WARN_peers_unknown,
			"This measurement says nothing about the peers, so RDMA is left out of the decision. If the traffic is NVMe, NFS, iSCSI or SMB with nearby peers, add '--allow rdma'.");
	if (p->packets_inferred)
		add_warning(
			w, WARN_packets_inferred,
			"The kernel's TCP/IP counters do not match the links' traffic, as happens with containers or forwarding. The ranking therefore estimates the number of packets from socket calls and the links' frame counts.");
	if (unclassified > MUCH_UNCLASSIFIED)
		add_warning(
			w, WARN_unclassified,
			"%s of the network overhead could not be classified from stack samples, so real offloads may gain more than is shown. Isolated CPUs are not sampled, and some kernels truncate stacks.",
			format_percent(unclassified).text);
}
