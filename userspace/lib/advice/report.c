// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "advice/report.h"
#include "analysis/owners/owner_interval.h"
#include "offloads/predict.h"

static void advise(struct advice *advice, const struct predictions *p)
{
	struct warnings *w = &advice->warnings;

	w->count = 0;
	warn_about_history(w, p);
	warn_about_host(w, p);
	warn_about_rdma(w, p->measured);
	warn_about_scope(w, p);
	warn_about_profiles(w, p);
	warn_about_samples(w, p);
	second_opinions_make(&advice->second_opinions, p, w);
	verdict_make(advice, p);
}

void report_make(struct report *r, const struct measurements *host, const struct what_if *what_if,
		 bool use_samples)
{
	measurements_make(&r->measured, &r->interval, host, what_if->link_speed);
	if (use_samples)
		measurements_add_breakdown(&r->measured);
	predictions_make(&r->predicted, &r->measured, what_if);
	advise(&r->advice, &r->predicted);
}

void report_make_for_owner(struct report *r, const struct report *host, const struct owner *owner,
			   bool use_samples)
{
	owner_interval_make(&r->interval, &host->measured, owner);
	report_make(r, &host->measured, host->predicted.what_if, use_samples);
}

struct uncertainty report_uncertainty(const struct report *r)
{
	const struct history *h = interval_recording(&r->interval);
	const struct measurements *m = &r->measured;

	if (!h || m->traffic != TRAFFIC_ENOUGH || h->nr_busy < MIN_BUSY_INTERVALS)
		return (struct uncertainty){ { NAN, NAN }, { NAN, NAN }, { NAN, NAN } };
	return (struct uncertainty){
		{ m->gamma / h->margins.gamma, m->gamma * h->margins.gamma },
		{ m->sigma / h->margins.sigma, m->sigma * h->margins.sigma },
		prediction_with_margins(predictions_nic(&r->predicted), h->margins),
	};
}

void report_free(struct report *r)
{
	second_opinions_free(&r->advice.second_opinions);
	predictions_free(&r->predicted);
	measurements_free(&r->measured);
	interval_free(&r->interval);
}
