/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_PHRASES_H
#define LAWS_OUTPUT_PHRASES_H

/* The parts of a report in words, for the terminal and the page alike. None is escaped yet. */
#include "offloads/catalogue.h"
#include "output/output.h"

#define MAX_OFFLOAD_ROWS 4
#define FLEET_COLUMNS 10

struct offload_row {
	char name[128], ceiling[96];
	const struct offload *offload;
};

struct offer_row {
	char ceiling[96], freed[40];
	const char *needs, *rule;
};

struct slice {
	const char *name;
	double share;
};

/* These add to @line. */
void describe_host(char *line, size_t size, const struct report *report);
void describe_history(char *line, size_t size, const struct report *report);
void describe_other_offers(char *line, size_t size, const struct report *report);

/* These return how many there are. The slices are the states of o, the largest first. */
size_t offload_rows(struct offload_row rows[MAX_OFFLOAD_ROWS], const struct report *report,
		    struct style style);
size_t overhead_slices(struct slice slices[MAX_STATES], const struct interval *interval);
size_t part_slices(struct slice slices[NR_PARTS], const struct report *report, bool of_a);

struct offer_row offer_row(const struct offer *offer);

const char *state_words(const struct snapshot *snapshot, size_t id);

/* A heading that starts with '>' is a figure's. */
struct fleet_row {
	char cell[FLEET_COLUMNS][128];
};

/* The headings if @report is NULL. */
struct fleet_row fleet_row(const struct report *report, struct style style);

#endif /* LAWS_OUTPUT_PHRASES_H */
