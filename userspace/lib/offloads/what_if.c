// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "offloads/what_if.h"

static double or_else(double given, double otherwise)
{
	return isnan(given) ? otherwise : given;
}

bool what_if_has_nic(const struct what_if *what_if)
{
	return !isnan(what_if->alpha) || !isnan(what_if->beta) || !isnan(what_if->nic_rate);
}

struct ratios what_if_apply(const struct what_if *what_if, struct ratios ratios, double offloadable,
			    double host_rate)
{
	ratios.share = or_else(what_if->share, 1) * offloadable;
	ratios.beta = or_else(what_if->beta, 1);
	ratios.alpha = or_else(what_if->alpha, what_if_has_nic(what_if) ? 1 : 0);
	if (!isnan(what_if->nic_rate))
		ratios.alpha = laws_alpha_for(ratios, host_rate / what_if->nic_rate);
	return ratios;
}
