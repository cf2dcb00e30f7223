/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_MODEL_LAWS_H
#define LAWS_MODEL_LAWS_H

/*
 * The LAWS model of Shivam and Chase, with a share p of the overhead offloaded. Each resource's
 * time per byte is taken in units of o, and the slowest one sets the throughput.
 *
 * Here and in the rest of model/, a double that is NAN is unknown.
 */

enum limit {
	LIMIT_UNKNOWN,
	LIMIT_HOST,
	LIMIT_NETWORK,
	LIMIT_NIC,
	LIMIT_QUOTA,
};

struct ratios {
	double gamma; /* application time over overhead */
	double sigma; /* the host's rate with no application, over the link's */
	double alpha; /* host speed over NIC speed; 0 is an ideal NIC */
	double beta;  /* the share of offloaded work that remains on the NIC */
	double share; /* p */

	/* For laws_predict() and the break-even alpha: a limit on the time in tasks, 0 if none. */
	double quota;	 /* as a share of the CPUs */
	double in_tasks; /* the share of o that it covers */

	/* For laws_predict(): the work that the change adds to tasks, as a share of o. */
	double added;
	double link_gain, cpu_gain; /* and what it adds to their capacity; 1 doubles it */
};

struct prediction {
	double benefit; /* 0.5 is half as fast again; INFINITY if nothing limits it */
	enum limit before, after;
};

struct range {
	double low, high;
};

struct prediction laws_predict(struct ratios ratios);

/* The least and the greatest benefit for any sigma. */
struct range laws_benefit_bounds(struct ratios ratios);

/* The gamma at which the benefit is greatest, and that benefit. */
double laws_peak_gamma(struct ratios ratios);
double laws_peak_benefit(struct ratios ratios);

/* The gammas whose benefit is at least @benefit, which is above 0; unknown if there are none. */
struct range laws_gamma_band(struct ratios ratios, double benefit);

/* The alpha above which offload does harm; INFINITY if the NIC is given no work. */
double laws_break_even_alpha(struct ratios ratios);

/* The alpha of a NIC whose time per byte, in units of o, is @nic_time; and the reverse. */
double laws_alpha_for(struct ratios ratios, double nic_time);
double laws_nic_time(struct ratios ratios);

/* The name that JSON uses; NULL if unknown. */
const char *limit_name(enum limit limit);

#endif /* LAWS_MODEL_LAWS_H */
