/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_MODEL_CATALOGUE_H
#define LAWS_MODEL_CATALOGUE_H

/*
 * The changes that a host could make. Each has a rule that says what share of each kind of work
 * would be left, from counts that were measured, and what the change would add. No rule holds a
 * time: those come from the breakdown and the calibration.
 */
#include "model/report.h"
#include "model/shape.h"

/* A rule is run for each of these, where it cannot know. */
enum outlook {
	OUTLOOK_LOW,
	OUTLOOK_LIKELY,
	OUTLOOK_HIGH,
};

enum price {
	PRICE_SETTING,
	PRICE_NETWORK, /* a setting, which switches and peers must share */
	PRICE_APPLICATION,
	PRICE_PURCHASE,
};

enum standing {
	STANDING_OPEN,
	STANDING_IN_PLACE,
	STANDING_NO_USE,  /* it does not apply to this workload */
	STANDING_UNKNOWN, /* something that the rule needs was not measured */
};

struct effect {
	enum standing standing;
	enum price price;
	double left[NR_PARTS][NR_UNITS]; /* 1 unless the rule says otherwise */
	double added_ns;		 /* for each byte */
	double link_gain, cpu_gain;	 /* in capacity */
	double nic_time;		 /* for each byte, in units of o */
	char command[256];		 /* or empty */
	char reason[640];
};

/* What a rule is given, and what it fills in. */
struct supposal {
	const struct report *report;
	const struct shape *shape;
	const struct calibration *calibration;
	const struct what_if *what_if;
	enum outlook outlook;
	struct effect *effect;
};

struct entry {
	const char *name, *words;
	void (*rule)(const struct supposal *s);
	bool validated; /* by "make validate" */
};

/* An entry, as it was judged for one report. */
struct offer {
	const struct entry *entry;
	struct effect effect; /* the likely one */
	struct offload offload;
	struct range cpus_freed;
};

extern const struct entry catalogue[]; /* ends with no name */

/* The entry that someone means, however they spell it; or NULL. */
const struct entry *catalogue_find(const char *name);

const char *price_name(enum price price);
const char *standing_name(enum standing standing);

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

#endif /* LAWS_MODEL_CATALOGUE_H */
