/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_OUTPUT_LAYOUT_H
#define LAWS_RDMA_OUTPUT_LAYOUT_H

/*
 * The headings, paragraphs and tables of a result. They are written once, in layout.c, and
 * rendered by text.c or html.c.
 */
#include "laws-rdma/output/result_output.h"

struct layout {
	void (*heading)(struct layout *layout, const char *text);
	void (*paragraph)(struct layout *layout, const char *text);
	/* The lists end with NULL. A heading that starts with '>' marks a numeric column. */
	void (*table)(struct layout *layout, const char *const *headings);
	void (*row)(struct layout *layout, const char *const *cells);
	void (*table_end)(struct layout *layout);

	FILE *out;
	bool with_charts;

	/* For text. */
	struct style style;
	bool in_section;
	void *text_table;

	/* For HTML. */
	const char *const *headings; /* of the current table; they must last until table_end() */
};

void lay_out_result(struct layout *layout, const struct bench_result *result);

/* The charts of the HTML page, which lay_out_result() places between the tables. */
void charts_lop(FILE *out, const struct bench_result *result);
void charts_barrier(FILE *out, const struct bench_result *result);
void charts_channel(FILE *out, const struct bench_result *result);

#endif /* LAWS_RDMA_OUTPUT_LAYOUT_H */
