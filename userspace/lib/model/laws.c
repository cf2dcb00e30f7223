// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "model/laws.h"

/* Unlike fmax(), this returns NAN if either value is NAN. */
static double larger(double x, double y)
{
	return isnan(x) || x > y ? x : y;
}

double laws_nic_time(struct ratios r)
{
	return r.share * r.alpha * r.beta;
}

double laws_alpha_for(struct ratios r, double nic_time)
{
	return r.share * r.beta == 0 ? 0 : nic_time / (r.share * r.beta);
}

static double quota_time(struct ratios r, bool after)
{
	double overhead = after ? r.in_tasks * (1 - r.share) + r.added : r.in_tasks;

	return r.quota > 0 ? (r.gamma + overhead) / r.quota : 0;
}

struct laws_result laws_predict(struct ratios r)
{
	double host_before = r.gamma + 1;
	double host_after = (r.gamma + (1 - r.share) + r.added) / (1 + r.cpu_gain);
	double link_after = r.sigma / (1 + r.link_gain);
	double nic = laws_nic_time(r);
	double before = larger(r.sigma, larger(host_before, quota_time(r, false)));
	double after = larger(larger(link_after, nic), larger(host_after, quota_time(r, true)));
	struct laws_result result = { .benefit = before / after - 1 };

	if (isnan(result.benefit))
		return result;

	if (before == r.sigma)
		result.before = LIMIT_NETWORK;
	else
		result.before = before == host_before ? LIMIT_HOST : LIMIT_QUOTA;
	if (after == link_after)
		result.after = LIMIT_NETWORK;
	else if (after == host_after)
		result.after = LIMIT_HOST;
	else
		result.after = after == nic ? LIMIT_NIC : LIMIT_QUOTA;
	return result;
}

/* The extremes are a link that never limits, and one that always does. */
struct range laws_benefit_bounds(struct ratios r)
{
	double unlimited;

	r.sigma = 0;
	unlimited = laws_predict(r).benefit;
	return (struct range){ .low = 0 - larger(-unlimited, -r.link_gain),
			       .high = larger(unlimited, r.link_gain) };
}

static double floor_after(struct ratios r)
{
	return larger(larger(r.sigma, laws_nic_time(r)), 1 - r.share);
}

double laws_peak_gamma(struct ratios r)
{
	return floor_after(r) - (1 - r.share);
}

double laws_peak_benefit(struct ratios r)
{
	return r.share / floor_after(r);
}

struct range laws_gamma_band(struct ratios r, double benefit)
{
	double low = larger((1 + benefit) * larger(r.sigma, laws_nic_time(r)) - 1, 0);
	double high = r.share / benefit - (1 - r.share);

	/* Where the peak just reaches @benefit, rounding must not empty the band. */
	if (!(low <= high + 1e-12 * (1 + low)))
		return (struct range){ NAN, NAN };
	return (struct range){ low, larger(low, high) };
}

double laws_break_even_alpha(struct ratios r)
{
	return larger(r.sigma, larger(r.gamma + 1, quota_time(r, false))) / (r.share * r.beta);
}

const char *limit_name(enum limit limit)
{
	static const char *const names[] = {
		[LIMIT_UNKNOWN] = NULL, [LIMIT_HOST] = "host",	 [LIMIT_NETWORK] = "network",
		[LIMIT_NIC] = "nic",	[LIMIT_QUOTA] = "quota",
	};

	return names[limit];
}
