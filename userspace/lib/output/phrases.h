/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_PHRASES_H
#define LAWS_OUTPUT_PHRASES_H

/* The wording that the terminal and the HTML page share. None of it is escaped. */
#include "advice/report.h"
#include "output/style.h"
#include "util/format.h"

/* One part of application time or of network overhead. */
struct slice {
	const char *name;
	double share;
};

/* The cells of one line in a table of predictions. */
struct prediction_row {
	char name[128], freed[48];
	struct formatted benefit;
	char last[320]; /* what the change needs or, for an imagined NIC, the next limit */
};

struct instruction {
	const char *heading;
	struct sentence words;
	const char *command; /* may be empty */
};

/* The first line of a report. */
struct sentence describe_host(const struct measurements *m);

/* Returns one of the notes under the ranking. A note may be empty. */
#define NR_RANKING_NOTES 5
struct sentence describe_ranking_note(const struct predictions *p, size_t note);

/* The CPU time for each call, packet or connection. */
struct formatted microseconds_each(double cpus, double per_second);

/* "+12%", or "<+12%" if that is only an upper bound. */
struct formatted describe_benefit(const struct prediction *prediction);

/* "+12% to +20%". If the link's speed is unknown, it is the gain when the CPUs are the limit. */
struct formatted describe_benefit_range(const struct prediction *prediction);

/* The first table of predictions has the NICs and profiles, and the second has the catalogue. */
const char *const *prediction_headings(bool ranked);
bool prediction_is_listed(const struct prediction *prediction, const struct predictions *p,
			  bool ranked);
struct prediction_row prediction_row(const struct prediction *prediction,
				     const struct predictions *p, struct style style);

/* Whether a prediction is one of the decision's free steps or options. */
bool is_free_change(const struct prediction *change, const struct decision *d);

/* How to apply a change from the catalogue, how to undo it, and its risk. */
#define NR_INSTRUCTIONS 3
void describe_remedy(struct instruction lines[NR_INSTRUCTIONS], const struct prediction *change);

/* The "laws try" command that tests a change. It is empty if there is none. */
struct sentence trial_command(const struct prediction *change);

/* These return the number of slices, which have the largest first. */
size_t slices_by_state(struct slice slices[MAX_STATES], const struct interval *interval);
size_t slices_by_part(struct slice slices[NR_PARTS], const struct measurements *m, bool of_a);
size_t slices_by_share(struct slice slices[NR_PARTS], const double parts[NR_PARTS],
		       const double subparts[NR_SUBPARTS], bool of_a);

/* A word or two for what limits the throughput, or for why that is unknown. */
const char *describe_bottleneck(const struct report *report);

const char *describe_limit(enum limit limit);
const char *describe_state(const struct state_info *state, size_t id);

/* Returns the Greek letter with this name if the style allows it, and otherwise @name. */
const char *greek(const char *name, struct style style);

#endif /* LAWS_OUTPUT_PHRASES_H */
