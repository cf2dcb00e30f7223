// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "advice/stacks/stack_advice.h"
#include "util/format.h"

#define MIN_LEAD_SHARE 0.03
#define MIN_SAMPLES 500
#define MAX_UNNAMED_SHARE 0.02
#define MAX_TRUNCATED_SHARE 0.02

/* The usual assumption is that a card costs this share of a server. */
#define CARD_COST_SHARE 0.1

static void add_lead(struct stack_advice *a, struct label label, double share, const char *remedy)
{
	if (share >= MIN_LEAD_SHARE)
		a->leads[a->nr_leads++] = (struct lead){ label.key, label.words, remedy, share };
}

static int largest_first(const void *left, const void *right)
{
	const struct lead *x = left, *y = right;

	return ORDER(y->share, x->share) ?: strcmp(x->name, y->name);
}

static void find_leads(struct stack_advice *a, const struct stack_shares *s)
{
	double o = s->o_share;

	add_lead(a, (struct label){ "segmentation", "segmentation" }, o * s->segmenting,
		 "Check that TSO is on, with 'ethtool -k'.");
	add_lead(a, part_labels[PART_CHECKSUM], o * s->part[PART_CHECKSUM],
		 "Check checksum offload, with 'ethtool -k'.");
	add_lead(a, part_labels[PART_COPY], o * s->part[PART_COPY],
		 "Sendfile or zero-copy calls can avoid it.");
	add_lead(a, part_labels[PART_CRYPTO], o * s->part[PART_CRYPTO],
		 "A NIC can take over kTLS or IPsec, but not WireGuard.");
	add_lead(a, subpart_labels[SUBPART_IOMMU], o * s->subpart[SUBPART_IOMMU],
		 "iommu=pt avoids it, but lets devices reach all memory.");
	add_lead(a, subpart_labels[SUBPART_ZEROING], o * s->subpart[SUBPART_ZEROING],
		 "init_on_alloc=0 avoids it, but weakens hardening.");
	add_lead(a, subpart_labels[SUBPART_LOCKS], o * s->subpart[SUBPART_LOCKS],
		 "Try keeping each flow on one CPU, with RFS or aRFS.");
	add_lead(a, subpart_labels[SUBPART_CONNTRACK], o * s->subpart[SUBPART_CONNTRACK],
		 "A notrack rule avoids it, if no NAT or rule needs the state.");
	add_lead(a, part_labels[PART_FILE_COPY], (1 - o) * s->part[PART_FILE_COPY],
		 "Sendfile avoids them, if the files are sent unchanged.");
	add_lead(a, part_labels[PART_TLS_LIBRARY], (1 - o) * s->part[PART_TLS_LIBRARY],
		 "A TLS NIC can take over records, but not handshakes.");
	qsort(a->leads, a->nr_leads, sizeof(*a->leads), largest_first);
}

static bool could_pay(double share)
{
	return share >= CARD_COST_SHARE * (1 - share);
}

static bool is_truncated(const struct stack_shares *s)
{
	return s->profile->truncated > MAX_TRUNCATED_SHARE * s->busy;
}

/* A card is ruled out only if it could not pay even with all the time that the profile hides. */
static const char *conclusion(const struct stack_shares *s)
{
	const struct folded_profile *p = s->profile;
	double tls = (1 - s->o_share) * s->part[PART_TLS_LIBRARY];
	double known = s->o_share + fmax(tls, 0);
	double with_kernel = known + (p->unnamed_kernel + p->truncated) / s->busy;

	if (could_pay(known))
		return "To decide, run 'laws' or 'laws --no-module' on the server.";
	if (could_pay(with_kernel) || is_truncated(s))
		return "The real share may be larger, because some kernel stacks lack names or callers. To decide, run 'laws' or 'laws --no-module' on the server.";
	if (isnan(tls) || could_pay(with_kernel + p->unnamed_user / s->busy))
		return "That is too little to pay for a card, unless the application spends its time on TLS, which this profile cannot show.";
	return "That is too little to pay for a card that costs a tenth of a server.";
}

static void write_message(struct stack_advice *a, const struct stack_shares *s)
{
	if (s->o_share == 0 && !could_pay(s->profile->unnamed_kernel / s->busy) &&
	    !is_truncated(s)) {
		APPEND(a->message,
		       "This profile shows no network overhead. Check that it covers all CPUs, at a time when the server had traffic.");
		return;
	}
	APPEND(a->message, "Network overhead takes %s of the busy CPU time.",
	       format_percent(s->o_share).text);
	if (s->benefit > 0)
		APPEND(a->message,
		       " If the CPUs are the limit, a NIC that took all of it would give %s peak throughput. Real cards take only a part.",
		       format_gain(s->benefit).text);
	APPEND(a->message, " %s", conclusion(s));
}

static void find_warnings(struct warnings *w, const struct stack_shares *s)
{
	const struct folded_profile *p = s->profile;

	if (s->busy / p->period < MIN_SAMPLES)
		add_warning(
			w, WARN_short_profile,
			"The profile %s %.0f busy samples, so its shares are rough. Record for longer, at the busiest hour.",
			p->period > 1 ? "seems to have only about" : "has only",
			ceil(s->busy / p->period));
	if (s->lacks_user)
		add_warning(
			w, WARN_no_user_stacks,
			"Few or no samples are in user space. If the profiler left those out, network overhead is a smaller share than is shown.");
	if (p->unnamed_kernel > MAX_UNNAMED_SHARE * s->busy)
		add_warning(
			w, WARN_unnamed_kernel_stacks,
			"%s of the busy time is in kernel stacks without function names. It counts as application time, so network overhead may be a larger share than is shown.",
			format_percent(p->unnamed_kernel / s->busy).text);
	if (is_truncated(s))
		add_warning(
			w, WARN_truncated_stacks,
			"%s of the busy time is in kernel stacks that are cut short, so network overhead may be a larger share than is shown. Record and fold whole stacks, without --max-stack.",
			format_percent(p->truncated / s->busy).text);
	if (p->nr_skipped)
		add_warning(
			w, WARN_skipped_lines,
			"Text that is not a stack with a weight was skipped, on %zu line%s from line %zu.",
			p->nr_skipped, p->nr_skipped > 1 ? "s" : "", p->first_skipped);
}

void stack_advice_make(struct stack_advice *a, const struct stack_shares *s)
{
	*a = (struct stack_advice){
		s,
		.limits =
			"A profile cannot tell whether the link is already full, which offloads are on, or how much of the traffic stays on the host. A profile of one process misses most receive and interrupt work.",
	};
	write_message(a, s);
	find_leads(a, s);
	find_warnings(&a->warnings, s);
}
