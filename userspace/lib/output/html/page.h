/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_HTML_PAGE_H
#define LAWS_OUTPUT_HTML_PAGE_H

/*
 * One self-contained HTML page. Its words and tables are written here, so they show with no
 * script. The script in page/ draws the pictures from the page's data, and moves the sliders.
 */
#include "output/json/json.h"

#define PAGE_STYLE ((struct style){ .utf8 = true })

void page_begin(FILE *out, const char *title);

/* Frees @data. */
void page_end(FILE *out, struct json_object *data);

/* These escape their text. A heading that starts with '>' makes a column of figures. */
void page_element(FILE *out, const char *tag, const char *class, const char *text);
void page_row(FILE *out, const char *const *headings,
	      const char *const *cells); /* NULL for the headings' */

/* The script's data. Each returns or adds to an object that page_end() takes. */
struct json_object *page_data(void);
void page_data_add_model(struct json_object *data, struct ratios ratios,
			 const struct report *report);
void page_data_add_mark(struct json_object *data, const char *name, const struct report *report);
void page_data_add_timeline(struct json_object *data, const struct history *history);

#endif /* LAWS_OUTPUT_HTML_PAGE_H */
