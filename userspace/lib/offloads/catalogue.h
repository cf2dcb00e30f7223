/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_CATALOGUE_H
#define LAWS_OFFLOADS_CATALOGUE_H

/*
 * The changes that a host could make. Each has a rule that says what share of each kind of work
 * would be left, from counts that were measured, and what the change would add. No rule holds a
 * time: those come from the breakdown and the calibration.
 */
#include "analysis/measurements.h"
#include "analysis/shape.h"

/* A rule is run for each of these, where it cannot know. */
enum scenario {
	SCENARIO_LOW,
	SCENARIO_LIKELY,
	SCENARIO_HIGH,
};

enum requirement {
	REQUIRES_SETTING,
	REQUIRES_NETWORK, /* a setting, which switches and peers must share */
	REQUIRES_APPLICATION,
	REQUIRES_PURCHASE,
};

enum applicability {
	APPLICABLE,
	ALREADY_IN_USE,
	NOT_APPLICABLE,	       /* it does not apply to this workload */
	APPLICABILITY_UNKNOWN, /* something that the rule needs was not measured */
};

struct effect {
	enum applicability applicability;
	enum requirement requirement;
	double left[NR_PARTS][NR_UNITS]; /* 1 unless the rule says otherwise */
	double added_ns;		 /* for each byte */
	double link_gain, cpu_gain;	 /* in capacity */
	double nic_time;		 /* for each byte, in units of o */
	char command[256];		 /* or empty */
	char reason[640];
};

/* What a rule is given, and what it fills in. */
struct rule_context {
	const struct report *report;
	const struct shape *shape;
	const struct calibration *calibration;
	const struct what_if *what_if;
	enum scenario scenario;
	struct effect *effect;
};

struct offload_rule {
	const char *name, *words;
	void (*rule)(const struct rule_context *s);
	bool validated; /* by "make validate" */
};

/* An entry, as it was judged for one report. */
struct offer {
	const struct offload_rule *entry;
	struct effect effect; /* the likely one */
	struct offload offload;
	struct range cpus_freed;
};

extern const struct offload_rule catalogue[]; /* ends with no name */

/* The entry that someone means, however they spell it; or NULL. */
const struct offload_rule *catalogue_find(const char *name);

const char *requirement_name(enum requirement requirement);
const char *applicability_name(enum applicability applicability);

/* Fills in the report's offers, best first, and adds to its verdict. It must have a breakdown. */
void rank_offers(struct report *report, const struct report *host, const struct snapshot *start,
		 const struct what_if *what_if);

/* The report's offer for an entry, or NULL if nothing was ranked. */
const struct offer *report_offer(const struct report *report, const char *name);

/* Whether it could move the ceiling or free CPUs by enough to mention. */
bool offer_matters(const struct offer *offer, const struct report *report);

/* What would be left of one kind of work, in nanoseconds a byte. */
double offer_left_ns(const struct effect *effect, const struct report *report, enum work_part part,
		     enum work_unit unit);

#endif /* LAWS_OFFLOADS_CATALOGUE_H */
