/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_OUTPUT_RESULT_OUTPUT_H
#define LAWS_RDMA_OUTPUT_RESULT_OUTPUT_H

/* laws-rdma's results. Each part of a survey is shown if it was measured. */
#include "laws-rdma/model/bench_result.h"
#include "output/output.h"

struct json_object;

void text_result(FILE *out, const struct bench_result *result, struct style style);
void json_result(FILE *out, const struct bench_result *result);
void html_result(FILE *out, const struct bench_result *result);

/* The device, and how it was measured. */
void json_add_conditions(struct json_object *to, const struct bench_result *result);

/* A survey is laid out once, in these, for the terminal and for the page. */
struct layout {
	void (*heading)(struct layout *layout, const char *text);
	void (*paragraph)(struct layout *layout, const char *text);
	/* The lists are as table_new() and table_add() take them. */
	void (*table)(struct layout *layout, const char *const *headings);
	void (*row)(struct layout *layout, const char *const *cells);
	void (*table_end)(struct layout *layout);
	/* These may be NULL. */
	void (*lop_plots)(struct layout *layout, const struct bench_result *result);
	void (*barrier_plots)(struct layout *layout, const struct bench_result *result);
	void (*channel_plots)(struct layout *layout, const struct bench_result *result);

	FILE *out;
	struct style style;
	void *state;
};

void lay_out_result(struct layout *layout, const struct bench_result *result);

/* "rc_send inline", "zero_copy_read, 90% hits" */
struct row_label {
	char text[48];
};

struct row_label series_label(const struct lop_series *series);
struct row_label sample_label(const struct sample *sample);

#endif /* LAWS_RDMA_OUTPUT_RESULT_OUTPUT_H */
