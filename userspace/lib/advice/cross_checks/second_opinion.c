// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "advice/cross_checks/second_opinion.h"
#include "offloads/predict.h"

static const struct {
	const struct cross_check *check;
	enum warning_id warning;
} table[] = {
#define CROSS_CHECK(code) { &check_##code, WARN_##code },
#include "advice/cross_checks/cross_checks.def"
};

static void believe(const struct cross_check *check, struct second_opinion *o,
		    struct measurements *m, struct interval *in,
		    const struct measurements *original)
{
	*in = *original->interval;
	in->host = &o->host.interval;
	*m = *original;
	m->interval = in;
	m->host = &o->host.measured;
	check->believe_other(m, in, original);
	if (original->breakdown.attempted)
		measurements_add_breakdown(m);
}

static void form_opinion(struct second_opinion *o, const struct cross_check *check,
			 const struct predictions *p, const struct warnings *w)
{
	bool is_host = p->measured == p->measured->host;

	believe(check, o, &o->host.measured, &o->host.interval, p->measured->host);
	if (!is_host)
		believe(check, o, &o->owner.measured, &o->owner.interval, p->measured);
	predictions_make(&o->predicted, is_host ? &o->host.measured : &o->owner.measured,
			 p->what_if);
	decision_make(&o->decision, &o->predicted, w);
}

void second_opinions_make(struct second_opinions *all, const struct predictions *p,
			  struct warnings *w)
{
	*all = (struct second_opinions){};
	for (size_t id = 0; id < NR_CROSS_CHECKS; id++) {
		struct disagreement found = {};

		if (p->measured->traffic == TRAFFIC_UNKNOWN || !table[id].check->find(p, &found))
			continue;
		add_warning(w, table[id].warning, "%s %s", found.finding, found.next_step);
		all->of[id] = must(calloc(1, sizeof(*all->of[id])));
		all->of[id]->disagreement = found;
		form_opinion(all->of[id], table[id].check, p, w);
	}
}

void second_opinions_free(struct second_opinions *all)
{
	for (size_t id = 0; id < NR_CROSS_CHECKS; id++) {
		if (all->of[id])
			predictions_free(&all->of[id]->predicted);
		free(all->of[id]);
		all->of[id] = NULL;
	}
}

const struct second_opinion *second_opinions_find_dissent(const struct second_opinions *all,
							  const struct decision *d,
							  const struct warnings *w)
{
	for (size_t id = 0; id < NR_CROSS_CHECKS; id++) {
		const struct second_opinion *other = all->of[id];

		if (other && !decision_is_confirmed(d, &other->decision, &other->predicted, w))
			return other;
	}
	return NULL;
}
