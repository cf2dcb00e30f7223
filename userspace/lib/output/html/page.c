// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "output/html/page.h"
#include "util/embed.h"

#define FILE_OF(name) EMBEDDED_FILE("lib/output/html/assets/" name)

EMBED(page_style, FILE_OF("page.css"));
EMBED(page_script, FILE_OF("model.js") FILE_OF("chart.js") FILE_OF("pictures.js")
			   FILE_OF("decision.js") FILE_OF("prices.js") FILE_OF("main.js"));

void page_begin(FILE *out, const char *title)
{
	fputs("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	      "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
	      out);
	page_element(out, "title", NULL, title);
	fprintf(out,
		"<style>\n%s</style><noscript><style>.scripted, figure { display: none }</style></noscript></head><body>\n",
		page_style);
	page_element(out, "h1", NULL, title);
}

void page_end(FILE *out, struct json_object *data)
{
	fputs("<noscript><p>The charts, and changing the prices, need JavaScript. Everything else is shown.</p></noscript>\n"
	      "<footer>Made by laws " LAWS_VERSION ", after the LAWS model of Shivam and Chase. "
	      "It predicts peak throughput, not latency.</footer>\n"
	      "<script type=\"application/json\" id=\"data\">",
	      out);
	/* Escape markup, so that a process name cannot close the script element. */
	for (const char *c = must((void *)json_object_to_json_string_ext(data, 0)); *c; c++)
		fprintf(out, strchr("<>&", *c) ? "\\u%04x" : "%c", *c);
	fprintf(out, "</script>\n<script>\n'use strict';\n%s</script></body></html>\n",
		page_script);
	json_object_put(data);
}
