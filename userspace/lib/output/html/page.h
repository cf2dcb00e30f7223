/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_HTML_PAGE_H
#define LAWS_OUTPUT_HTML_PAGE_H

/*
 * A self-contained HTML page. Its text and tables are plain HTML, so they show without JavaScript.
 * The scripts in assets/ draw the charts from the page's data, and run the prices and the sliders.
 */
#include "advice/fleet.h"
#include "output/html/markup.h"
#include "output/style.h"
#include "util/json.h"

#define PAGE_STYLE ((struct style){ .utf8 = true })

void page_begin(FILE *out, const char *title);

/* Frees @data. */
void page_end(FILE *out, struct json_object *data);

/* These build the scripts' data, for page_end(). @m is NULL for a model that was not measured. */
struct json_object *page_data(void);
void page_data_add_model(struct json_object *data, struct ratios ratios,
			 const struct measurements *m);
void page_data_add_mark(struct json_object *data, const char *name, double gamma, double sigma);
void page_data_add_decision(struct json_object *data, const struct report *report);
void page_data_add_tier(struct json_object *data, const struct tier *tier);
void page_data_add_timeline(struct json_object *data, const struct history *history);

#endif /* LAWS_OUTPUT_HTML_PAGE_H */
