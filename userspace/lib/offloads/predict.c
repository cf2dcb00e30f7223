// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "offloads/plan.h"
#include "offloads/predict.h"
#include "offloads/ranking.h"

static struct ratios measured_ratios(const struct measurements *m)
{
	return (struct ratios){ m->gamma, m->sigma, .quota = m->quota_cpus / m->usable_cpus,
				.in_tasks = m->in_tasks };
}

double predict_nic_benefit(const struct measurements *m, const struct what_if *what_if)
{
	if (m->traffic != TRAFFIC_ENOUGH)
		return NAN;
	return laws_predict(what_if_apply(what_if, measured_ratios(m), m->wire_share,
					  measured_host_bit_rate(m)))
		.benefit;
}

static void add_nics(struct predictions *p, struct ratios measured)
{
	const struct measurements *m = p->measured;
	struct ratios nic = what_if_apply(p->what_if, measured, m->wire_share,
					  measured_host_bit_rate(m));
	struct ratios ideal = nic;

	ideal.alpha = 0;
	ideal.beta = 1;
	predictions_add(p, prediction_make(m, PREDICTION_IDEAL, "ideal", ideal, false));
	if (what_if_has_nic(p->what_if))
		predictions_add(p, prediction_make(m, PREDICTION_CUSTOM, "custom", nic,
						   !isnan(p->what_if->nic_rate)));
	if (m->traffic != TRAFFIC_ENOUGH || nic.share == 0)
		return;
	p->break_even_alpha = nic.alpha = laws_break_even_alpha(nic);
	p->break_even_rate = measured_host_bit_rate(m) / laws_nic_time(nic);
}

/* A profiled change removes the same @share of the links' overhead as it did in the trial. */
static struct prediction predict_profile(const struct predictions *p, struct ratios ratios,
					 double share)
{
	const struct measurements *m = p->measured;

	ratios.beta = 1;
	ratios.share = fmin(share, 1) * m->wire_share;
	/* The change cannot remove more application time than there is. */
	ratios.added = fmax(p->what_if->change_profile->a_change * m->wire_share, -ratios.gamma);
	return prediction_make(m, PREDICTION_PROFILE, "profile", ratios, false);
}

static void add_profile(struct predictions *p, struct ratios measured)
{
	struct estimate share = p->what_if->change_profile->share;
	struct prediction likely = predict_profile(p, measured, share.value);

	if (!isnan(share.margin)) {
		likely.benefit.low =
			predict_profile(p, measured, share.value - share.margin).benefit.low;
		likely.benefit.high =
			predict_profile(p, measured, share.value + share.margin).benefit.high;
	}
	predictions_add(p, likely);
}

void predictions_make(struct predictions *p, const struct measurements *m,
		      const struct what_if *what_if)
{
	struct ratios measured = measured_ratios(m);

	*p = (struct predictions){ m, what_if, .break_even_rate = NAN, .break_even_alpha = NAN };
	add_nics(p, measured);
	if (what_if->change_profile)
		add_profile(p, measured);
	predictions_add(p, predict_rdma(p, measured));
	if (m->breakdown.known && m->limiting)
		ranking_add(p);
	if (m->breakdown.attempted && m->traffic == TRAFFIC_ENOUGH && m->limiting)
		plan_add(p);
}

void predictions_free(struct predictions *p)
{
	free(p->list);
	*p = (struct predictions){};
}
