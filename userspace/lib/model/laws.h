/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_MODEL_LAWS_H
#define LAWS_MODEL_LAWS_H

/*
 * The LAWS model of Shivam and Chase, extended so that only a share p of the overhead is offloaded.
 * The CPUs, the link and the NIC each need some time per byte, and the slowest of them sets the
 * throughput. Times are in units of o, the network overhead per byte; a is the application's time.
 *
 * Here and in every later layer, a double that is NAN is unknown.
 */

/* The resource that limits peak throughput. */
enum limit {
	LIMIT_UNKNOWN,
	LIMIT_HOST,
	LIMIT_NETWORK,
	LIMIT_NIC,
	LIMIT_QUOTA,
};

struct ratios {
	double gamma; /* a / o */
	double sigma; /* the host's rate with no application, divided by the link's rate */
	double alpha; /* the host's speed divided by the NIC's; 0 is an ideal NIC */
	double beta;  /* the share of the offloaded work that the NIC still has to do */
	double share; /* p, the share of o that is offloaded */

	/* A cgroup's CPU quota. Only laws_predict() and laws_break_even_alpha() use it. */
	double quota;	 /* as a share of the CPUs; 0 if there is none */
	double in_tasks; /* the share of o that counts against the quota */

	/* Other effects of the change. Only laws_predict() and laws_benefit_bounds() use them. */
	double added;		    /* the work that it adds to tasks, as a share of o */
	double link_gain, cpu_gain; /* the capacity that it adds; 1 doubles the capacity */
};

struct laws_result {
	double benefit; /* the gain in peak throughput; 0.5 is 50%, and INFINITY has no limit */
	enum limit before, after;
};

struct range {
	double low, high;
};

struct laws_result laws_predict(struct ratios ratios);

/* The smallest and the largest benefit that any sigma would give. */
struct range laws_benefit_bounds(struct ratios ratios);

/* The gamma at which the benefit is largest, and that benefit. */
double laws_peak_gamma(struct ratios ratios);
double laws_peak_benefit(struct ratios ratios);

/* The gammas that give at least @benefit, which must be above 0. Unknown if there are none. */
struct range laws_gamma_band(struct ratios ratios, double benefit);

/* The alpha above which offload lowers throughput; INFINITY if the NIC is given no work. */
double laws_break_even_alpha(struct ratios ratios);

/* These convert between alpha and the NIC's time per byte, in units of o. */
double laws_alpha_for(struct ratios ratios, double nic_time);
double laws_nic_time(struct ratios ratios);

/* The name that JSON uses; NULL if the limit is unknown. */
const char *limit_name(enum limit limit);

#endif /* LAWS_MODEL_LAWS_H */
