/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_OUTPUT_OUTPUT_H
#define LAWS_RDMA_OUTPUT_OUTPUT_H

/* laws-rdma's results. Each part of a survey is shown if it was measured. */
#include "laws-rdma/fit/bench_result.h"
#include "output/output.h"

struct json_object;

void text_survey(FILE *out, const struct bench_result *survey, struct style style);
void json_survey(FILE *out, const struct bench_result *survey);
void html_survey(FILE *out, const struct bench_result *survey);

/* The device, and how it was measured. */
void json_add_conditions(struct json_object *to, const struct bench_result *survey);

/* A survey is laid out once, in these, for the terminal and for the page. */
struct layout {
	void (*heading)(struct layout *layout, const char *text);
	void (*paragraph)(struct layout *layout, const char *text);
	/* The lists are as table_new() and table_add() take them. */
	void (*table)(struct layout *layout, const char *const *headings);
	void (*row)(struct layout *layout, const char *const *cells);
	void (*table_end)(struct layout *layout);
	/* These may be NULL. */
	void (*lop_plots)(struct layout *layout, const struct bench_result *survey);
	void (*barrier_plots)(struct layout *layout, const struct bench_result *survey);
	void (*channel_plots)(struct layout *layout, const struct bench_result *survey);

	FILE *out;
	struct style style;
	void *state;
};

void lay_out_survey(struct layout *layout, const struct bench_result *survey);

/* "rc_send inline", "zero_copy_read, 90% hits" */
struct survey_label {
	char text[48];
};

struct survey_label series_label(const struct lop_series *series);
struct survey_label sample_label(const struct sample *sample);

#endif /* LAWS_RDMA_OUTPUT_OUTPUT_H */
