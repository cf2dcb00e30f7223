/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_REPORT_H
#define LAWS_ADVICE_REPORT_H

/*
 * A report on the host or on one owner. Each stage is made from the one before it, which it only
 * reads. The stages point to each other, so a report must not be moved.
 */
#include "advice/advice.h"
#include "analysis/owners/owners.h"

struct report {
	struct interval interval;
	struct measurements measured;
	struct predictions predicted;
	struct advice advice;
};

/*
 * Makes the three stages from the report's interval, which must be filled in. @host is NULL unless
 * that is an owner's. Without @use_samples the catalogue is not ranked, which is much quicker.
 * @host and @what_if must outlive the report.
 */
void report_make(struct report *report, const struct measurements *host,
		 const struct what_if *what_if, bool use_samples);

/* Makes the interval as well. @host and @owner must outlive the report. */
void report_make_for_owner(struct report *report, const struct report *host,
			   const struct owner *owner, bool use_samples);

/* What the differences between a recording's busy intervals allow, at 95% confidence. */
struct uncertainty {
	struct range gamma, sigma, benefit;
};

/* It is all unknown for a live report, and for fewer than MIN_BUSY_INTERVALS. */
struct uncertainty report_uncertainty(const struct report *report);

/* Frees the interval too. */
void report_free(struct report *report);

#endif /* LAWS_ADVICE_REPORT_H */
