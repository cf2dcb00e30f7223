// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/comparison.h"
#include "util/format.h"

#define CALLS_DIFFER 2.0   /* times */
#define A_DIFFERS 0.1	   /* of a */
#define A_MATTERS 0.05	   /* of a and o */
#define SHARES_DIFFER 0.25 /* of the bytes */

static void add_costs(struct batch *batch, const struct report *r)
{
	batch->bytes += r->bytes * r->interval->watched_s;
	for (size_t id = 0; id < MAX_STATES; id++) {
		enum laws_class class = r->interval->end->states[id].class;

		if (class == LAWS_CLASS_IDLE)
			continue;
		batch->ns[id] += report_state_ns(r, id);
		batch->ns[class == LAWS_CLASS_APP ? COST_A : COST_O] += report_state_ns(r, id);
	}
}

void run_add(struct run *run, const struct report *interval, size_t index, size_t count)
{
	add_costs(&run->batches[index * BATCHES / count], interval);
}

/* Student's t at 95%, for n batches. */
static double t_for(size_t n)
{
	static const double t[BATCHES + 1] = { NAN,  NAN,  12.71, 4.30, 3.18, 2.78,
					       2.57, 2.45, 2.36,  2.31, 2.26 };

	return t[n];
}

/* The ratio of two sums, whose error comes from how far each batch lies off it. */
static struct estimate cost_of(const struct run *run, size_t cost)
{
	double ns = 0, bytes = 0, squares = 0;
	size_t n = 0;

	for_each(b, run->batches, BATCHES) {
		ns += b->ns[cost];
		bytes += b->bytes;
		n += b->bytes > 0;
	}
	for_each(b, run->batches, BATCHES)
		squares += pow(b->ns[cost] - ns / bytes * b->bytes, 2);
	return (struct estimate){ ns / bytes,
				  t_for(n) * sqrt(squares * (double)n / ((double)n - 1)) / bytes };
}

double report_sent_share(const struct report *r)
{
	return (double)r->interval->counts.counter[LAWS_C_TCP_TX_BYTES] / r->tcp.bytes;
}

double report_call_bytes(const struct report *r)
{
	const struct counts *c = &r->interval->counts;

	if (report_sent_share(r) >= 0.5)
		return (double)c->counter[LAWS_C_TCP_TX_BYTES] /
		       (double)delta(c->tx_sizes[0], c->counter[LAWS_C_TCP_TX_CALLS]);
	return (double)c->counter[LAWS_C_TCP_RX_BYTES] /
	       (double)delta(c->rx_sizes[0], c->counter[LAWS_C_TCP_RX_CALLS]);
}

/* A link's setting, whose name follows the link's and a space. Any other fact has no space. */
static const char *on_limiting_link(const struct report *r, const char *name)
{
	size_t length = r->limiting ? strlen(r->limiting->usage->name) : 0;

	if (length && !strncmp(name, r->limiting->usage->name, length) && name[length] == ' ')
		return name + length + 1;
	return strchr(name, ' ') ? NULL : name;
}

const char *report_setting(const struct report *r, const char *name)
{
	const struct snapshot *end = r->interval->end;

	for (size_t i = 0; i < end->nr_settings; i++)
		if (!strcmp(on_limiting_link(r, end->settings[i].name) ?: "", name))
			return end->settings[i].value;
	return NULL;
}

double report_size_setting(const struct report *r, const char *name)
{
	const char *value = report_setting(r, name);

	return value ? (double)strtoul(value, NULL, 10) : NAN;
}

enum feature report_feature(const struct report *r, const char *name)
{
	const char *value = report_setting(r, name);

	if (!value)
		return FEATURE_UNKNOWN;
	return !strcmp(value, "on")  ? FEATURE_ON :
	       !strcmp(value, "off") ? FEATURE_OFF :
				       FEATURE_ABSENT;
}

/* The link may have another name afterwards, as a trial card does. */
static void find_settings(struct change_profile *profile, const struct report *before,
			  const struct report *after)
{
	const struct snapshot *end = after->interval->end;

	for (size_t i = 0; i < end->nr_settings && profile->nr_settings < MAX_SETTINGS; i++) {
		const char *name = on_limiting_link(after, end->settings[i].name);
		const char *old = name && *name ? report_setting(before, name) : NULL;
		struct setting_change *setting = &profile->settings[profile->nr_settings];

		if (!old || !strcmp(old, end->settings[i].value))
			continue;
		append(setting->name, sizeof(setting->name), "%s", name);
		append(setting->before, sizeof(setting->before), "%s", old);
		append(setting->after, sizeof(setting->after), "%s", end->settings[i].value);
		profile->nr_settings++;
	}
}

static bool changed(const struct change *c, const char *part_of_name)
{
	for (size_t i = 0; i < c->profile.nr_settings; i++)
		if (strstr(c->profile.settings[i].name, part_of_name))
			return true;
	return false;
}

static bool changed_transport(const struct report *before, const struct report *after)
{
	return fabs(before->tcp.o_ns / (before->tcp.o_ns + fmax(before->rdma.o_ns, 0)) -
		    after->tcp.o_ns / (after->tcp.o_ns + fmax(after->rdma.o_ns, 0))) >
	       SHARES_DIFFER;
}

/* Aggregation and larger frames change how much each receive call finds, and so a too. */
static bool changed_reads(const struct change *c)
{
	return report_sent_share(c->before->report) < 0.5 &&
	       (changed(c, "gro") || changed(c, "lro") || changed(c, "mtu") ||
		changed(c, "driver"));
}

static void check_calls(struct change *c)
{
	const struct report *before = c->before->report, *after = c->after->report;
	double old = report_call_bytes(before), new = report_call_bytes(after);

	if (fabs(report_sent_share(before) - report_sent_share(after)) > SHARES_DIFFER)
		add_warning(
			&c->warnings, "directions_differ",
			"%s of the bytes were sent before, and %s after, so these are not one workload. Record the same load twice.",
			format_percent(report_sent_share(before)).text,
			format_percent(report_sent_share(after)).text);
	else if (fabs(log(new / old)) > log(CALLS_DIFFER) && !changed_reads(c))
		add_warning(
			&c->warnings, "calls_differ",
			"Calls averaged %s before and %s after, and that alone changes o. Record the same load twice; if the change itself does this, give --same-workload.",
			format_bytes(old).text, format_bytes(new).text);
}

/* Returns whether a's change may be put down to the change. */
static bool check_a(struct change *c)
{
	const struct cost_change *a = &c->costs[COST_A];
	double size = fabs(a->difference.value);

	if (size < A_DIFFERS * a->before ||
	    size < A_MATTERS * (a->before + c->costs[COST_O].before) || changed(c, "tls") ||
	    (changed_reads(c) && a->difference.value < 0))
		return true;
	if (!(size < a->difference.margin))
		add_warning(
			&c->warnings, "a_differs",
			"a went from %s to %s ns a byte, which no recorded setting explains, so a profile leaves that out. If the change does this, as sendfile would, give --same-workload.",
			format_number(a->before).text, format_number(a->after).text);
	return false;
}

static void check_runs(struct change *c)
{
	const struct report *before = c->before->report, *after = c->after->report;

	if (isnan(c->share.margin))
		add_warning(
			&c->warnings, "too_few_intervals",
			"A run has only one busy interval, so the uncertainty is unknown. Record for longer, or with a shorter interval.");
	if (changed(c, "cpu") || changed(c, "machine"))
		add_warning(
			&c->warnings, "hosts_differ",
			"The runs were on different processors, which changes every cost. Record both on one host.");
	if (fabs(log(report_load(after) / report_load(before))) > log(3))
		add_warning(
			&c->warnings, "loads_differ",
			"The load was %s before and %s after, and o falls by itself as load rises. Record both at a like load.",
			format_percent(report_load(before)).text,
			format_percent(report_load(after)).text);
}

static void add_conclusion(struct change *c)
{
	char *text = c->verdict;
	size_t size = sizeof(c->verdict);

	if (fabs(c->share.value) <= c->share.margin) {
		append(text, size,
		       "The change made no difference to o that can be told from noise, which is %s of it.",
		       format_percent(c->share.margin).text);
		return;
	}
	append(text, size, "The change %s %s", c->share.value < 0 ? "added" : "removed",
	       format_percent(fabs(c->share.value)).text);
	if (!isnan(c->share.margin))
		append(text, size, " (give or take %s)", format_percent(c->share.margin).text);
	append(text, size,
	       " %s o. That moves the CPUs' ceiling by %s; the throughput in these runs moved by %s.",
	       c->share.value < 0 ? "to" : "of", format_gain(c->ceiling).text,
	       format_gain(c->throughput).text);
}

void change_make(struct change *c, const struct run *before, const struct run *after,
		 bool same_workload)
{
	struct estimate old = cost_of(before, COST_O), new = cost_of(after, COST_O);
	const struct cost_change *a = &c->costs[COST_A];
	/* A change to local traffic alone is still a share of something. */
	double on_links = before->report->wire_share >= 0.01 ? before->report->wire_share : 1;
	double a_change;

	*c = (struct change){ before, after };
	for (size_t cost = 0; cost < NR_COSTS; cost++) {
		struct estimate x = cost_of(before, cost), y = cost_of(after, cost);

		c->costs[cost] = (struct cost_change){
			x.value, y.value, { y.value - x.value, hypot(x.margin, y.margin) }
		};
	}
	c->share = (struct estimate){ 1 - new.value / old.value,
				      hypot(new.margin, old.margin * new.value / old.value) /
					      old.value };
	find_settings(&c->profile, before->report, after->report);

	same_workload |= changed_transport(before->report, after->report);
	if (!same_workload)
		check_calls(c);
	a_change = same_workload || check_a(c) ? a->difference.value : 0;
	check_runs(c);

	c->ceiling = (a->before + old.value) / (a->before + a_change + new.value) - 1;
	c->throughput = after->report->bytes / before->report->bytes - 1;
	c->profile.share = (struct estimate){ fmin(c->share.value / on_links, 1),
					      c->share.margin / on_links };
	c->profile.a_change = a_change / old.value / on_links;
	c->profile.call_bytes = report_call_bytes(before->report);
	c->profile.sent_share = report_sent_share(before->report);
	add_conclusion(c);
}
