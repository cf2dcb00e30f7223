// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "analysis/comparison.h"
#include "analysis/settings.h"
#include "util/statistics.h"

/* Differences between the runs that are too large to ignore. */
#define CALLS_DIFFER 2.0   /* a factor */
#define LOADS_DIFFER 3.0   /* a factor */
#define A_DIFFERS 0.1	   /* a share of a */
#define A_MATTERS 0.05	   /* a share of a + o */
#define SHARES_DIFFER 0.25 /* a difference between two shares */

static void add_costs(struct batch *batch, const struct measurements *m)
{
	batch->bytes += m->bytes * m->interval->watched_s;
	for (size_t id = 0; id < MAX_STATES; id++) {
		enum laws_class class = m->interval->end->states[id].class;

		if (class == LAWS_CLASS_IDLE)
			continue;
		batch->ns[id] += interval_state_ns(m->interval, id);
		batch->ns[class == LAWS_CLASS_APP ? COST_A : COST_O] +=
			interval_state_ns(m->interval, id);
		batch->ns[COST_BUSY] += interval_state_ns(m->interval, id);
	}
}

void run_add(struct run *run, const struct measurements *interval, size_t index, size_t count)
{
	add_costs(&run->batches[index * BATCHES / count], interval);
}

/* A ratio estimate of nanoseconds per byte. Its error comes from the batches' residuals. */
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
	return (struct estimate){
		ns / bytes, student_t(n - 1) * sqrt(squares * (double)n / ((double)n - 1)) / bytes
	};
}

/* The confidence interval of before / after - 1, by Fieller's method, which allows for wide margins. */
static struct range gain_range(struct estimate before, struct estimate after)
{
	double x = before.value, mx = before.margin, y = after.value, my = after.margin;
	double root = x * y + sqrt(fmax(x * x * my * my + y * y * mx * mx - mx * mx * my * my, 0));

	if (isnan(mx + my))
		return (struct range){ NAN, NAN };
	return (struct range){ fmax(x * x - mx * mx, 0) / root - 1,
			       my < y ? root / (y * y - my * my) - 1 : INFINITY };
}

static double cpus_freed_by(const struct comparison *c, double benefit)
{
	return c->costs[COST_BUSY].before * c->before->bytes / NS_PER_S * (1 - 1 / (1 + benefit));
}

/* Settings are matched without the link's name, because a trial card has another name. */
static void find_settings(struct change_profile *profile, const struct measurements *before,
			  const struct measurements *after)
{
	const struct snapshot *end = after->interval->end;

	for (size_t i = 0; i < end->nr_settings && profile->nr_settings < MAX_SETTINGS; i++) {
		const char *name = setting_short_name(after, end->settings[i].name);
		const char *old = name && *name ? setting_text(before, name) : NULL;
		struct setting_change *setting = &profile->settings[profile->nr_settings];

		if (!old || !strcmp(old, end->settings[i].value))
			continue;
		APPEND(setting->name, "%s", name);
		APPEND(setting->before, "%s", old);
		APPEND(setting->after, "%s", end->settings[i].value);
		profile->nr_settings++;
	}
}

static bool changed(const struct comparison *c, const char *part_of_name)
{
	return FIND(s, c->profile.settings, c->profile.nr_settings, strstr(s->name, part_of_name));
}

static double share_of_transport(const struct measurements *m, const struct transport *transport)
{
	return fmax(transport->o_ns, 0) /
	       (m->tcp.o_ns + fmax(m->udp.o_ns, 0) + fmax(m->rdma.o_ns, 0));
}

static bool changed_transport(const struct measurements *before, const struct measurements *after)
{
	return fabs(share_of_transport(before, &before->tcp) -
		    share_of_transport(after, &after->tcp)) > SHARES_DIFFER ||
	       fabs(share_of_transport(before, &before->udp) -
		    share_of_transport(after, &after->udp)) > SHARES_DIFFER;
}

/* Aggregation and larger frames change how much each receive call returns, which changes a. */
static bool changed_reads(const struct comparison *c)
{
	return measured_sent_share(c->before) < 0.5 && (changed(c, "gro") || changed(c, "lro") ||
							changed(c, "mtu") || changed(c, "driver"));
}

static void check_calls(struct comparison *c, enum attribution attribution)
{
	c->directions_differ = fabs(measured_sent_share(c->before) -
				    measured_sent_share(c->after)) > SHARES_DIFFER;
	c->calls_differ =
		attribution == ATTRIBUTE_OVERHEAD && !c->directions_differ && !changed_reads(c) &&
		fabs(log(measured_call_bytes(c->after) / measured_call_bytes(c->before))) >
			log(CALLS_DIFFER);
}

/* Whether the difference in application time is small, or is explained by a changed setting. */
static bool a_is_explained(const struct comparison *c)
{
	const struct cost_change *a = &c->costs[COST_A];
	double size = fabs(a->difference.value);

	return size < A_DIFFERS * a->before ||
	       size < A_MATTERS * (a->before + c->costs[COST_O].before) || changed(c, "tls") ||
	       (changed_reads(c) && a->difference.value < 0);
}

void comparison_make(struct comparison *c, const struct run *before, const struct run *after,
		     enum attribution attribution)
{
	struct estimate old = cost_of(before, COST_O), new = cost_of(after, COST_O);
	const struct cost_change *a = &c->costs[COST_A];
	/* If almost all traffic is local, the profile is relative to all of the overhead. */
	double on_links = before->total->wire_share >= 0.01 ? before->total->wire_share : 1;
	double a_change = 0;

	*c = (struct comparison){ before->total, after->total };
	for (size_t cost = 0; cost < NR_COSTS; cost++) {
		struct estimate x = cost_of(before, cost), y = cost_of(after, cost);

		c->costs[cost] = (struct cost_change){
			x.value, y.value, { y.value - x.value, hypot(x.margin, y.margin) }
		};
	}
	c->share = (struct estimate){ 1 - new.value / old.value,
				      hypot(new.margin, old.margin * new.value / old.value) /
					      old.value };
	find_settings(&c->profile, before->total, after->total);

	if (changed_transport(before->total, after->total))
		attribution = ATTRIBUTE_ALL;
	if (attribution != ATTRIBUTE_ALL)
		check_calls(c, attribution);
	c->whole_benefit_range = gain_range(cost_of(before, COST_BUSY), cost_of(after, COST_BUSY));
	if (attribution != ATTRIBUTE_OVERHEAD || a_is_explained(c)) {
		a_change = a->difference.value;
		c->benefit_range = c->whole_benefit_range;
	} else {
		c->a_differs = !(fabs(a->difference.value) < a->difference.margin);
		c->benefit_range =
			gain_range((struct estimate){ a->before + old.value, old.margin },
				   (struct estimate){ a->before + new.value, new.margin });
	}
	c->hosts_differ = changed(c, "cpu") || changed(c, "machine");
	c->loads_differ = fabs(log(measured_load(c->after) / measured_load(c->before))) >
			  log(LOADS_DIFFER);

	c->benefit = (a->before + old.value) / (a->before + a_change + new.value) - 1;
	c->cpus_freed = cpus_freed_by(c, c->benefit);
	c->cpus_freed_range = (struct range){ cpus_freed_by(c, c->benefit_range.low),
					      cpus_freed_by(c, c->benefit_range.high) };
	c->throughput = after->total->bytes / before->total->bytes - 1;
	c->profile.share = (struct estimate){ fmin(c->share.value / on_links, 1),
					      c->share.margin / on_links };
	c->profile.a_change = a_change / old.value / on_links;
	c->profile.call_bytes = measured_call_bytes(before->total);
	c->profile.sent_share = measured_sent_share(before->total);
}

const struct state_info *comparison_state(const struct comparison *c, size_t id)
{
	const struct state_info *after = &c->after->interval->end->states[id];

	return *after->name ? after : &c->before->interval->end->states[id];
}
