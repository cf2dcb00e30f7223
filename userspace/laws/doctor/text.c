// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "laws/doctor/print.h"
#include "util/escape.h"
#include "output/text/text.h"

/* Not wrapped, so that a command can be copied whole. */
static void print_line(FILE *out, const char *lead, const char *text, struct style style)
{
	char *safe = escape(text, style.utf8);

	fprintf(out, "%s%s\n", lead, safe);
	free(safe);
}

static void print_cure(FILE *out, enum subject subject, const struct check *check,
		       struct style style)
{
	fprintf(out, style.color ? "\n\033[1m%s (%s)\033[0m\n" : "\n%s (%s)\n",
		subject_names[subject], check->code);
	print_paragraph(out, "  ", check->cure, style);
	for (size_t i = 0; i < check->nr_commands; i++)
		print_line(out, "      ", check->commands[i], style);
}

void text_diagnosis(FILE *out, const struct diagnosis *d, struct style style)
{
	const struct checkup *facts = d->facts;
	char line[256] = "";
	bool cures = false;

	append(line, sizeof(line), "%s   Linux %s   laws " LAWS_VERSION, facts->host,
	       facts->release);
	print_line(out, "", line, style);
	fputc('\n', out);
	for (enum subject i = 0; i < NR_SUBJECTS; i++) {
		snprintf(line, sizeof(line), "  %-12s%-9s", subject_names[i],
			 health_names[d->checks[i].health]);
		print_paragraph(out, line, d->checks[i].message, style);
	}

	for (enum health health = HEALTH_PROBLEM; health >= HEALTH_WARNING; health--) {
		for (enum subject i = 0; i < NR_SUBJECTS; i++) {
			if (d->checks[i].health != health)
				continue;
			print_cure(out, i, &d->checks[i], style);
			cures = true;
		}
	}

	if (!facts->watch)
		fprintf(out, "\nlaws can measure this host%s.\n",
			cures ? ", but mind the warnings" : "");
	else if (facts->watch == STATUS_NO_MODULE &&
		 d->checks[SUBJECT_SAMPLER].health == HEALTH_OK && !facts->foreign_network)
		fputs("\nMeanwhile, 'laws --no-module' gives a rougher verdict from sampling alone.\n",
		      out);
}
