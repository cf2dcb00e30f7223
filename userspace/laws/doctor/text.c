// SPDX-License-Identifier: GPL-2.0-only

#include "laws/doctor/diagnosis.h"
#include "output/text/text.h"

static void print_fix(FILE *out, const struct check *check, struct style style)
{
	fprintf(out, style.color ? "\n\033[1mTo fix %s (%s):\033[0m\n" : "\nTo fix %s (%s):\n",
		check->name, check->code);
	print_paragraph(out, "  ", check->fix, style);
	for (size_t i = 0; i < check->nr_commands; i++)
		print_line(out, "      ", check->commands[i], style);
}

void diagnosis_print_text(FILE *out, const struct diagnosis *d, struct style style)
{
	const struct host_facts *facts = d->facts;
	char line[256] = "";
	bool has_fixes = false;

	APPEND(line, "%s   Linux %s   laws " LAWS_VERSION, facts->host, facts->release);
	print_line(out, "", line, style);
	fputc('\n', out);
	for_each(check, d->checks, NR_CHECKS) {
		snprintf(line, sizeof(line), "  %-12s%-9s", check->name,
			 check_status_names[check->status]);
		print_paragraph(out, line, check->message, style);
	}

	/* Problems come before warnings. */
	for (enum check_status status = CHECK_PROBLEM; status >= CHECK_WARNING; status--) {
		for_each(check, d->checks, NR_CHECKS) {
			if (check->status != status)
				continue;
			print_fix(out, check, style);
			has_fixes = true;
		}
	}

	if (!facts->watch_status)
		fprintf(out, "\nlaws can measure this host%s.\n",
			has_fixes ? ", but see the warnings above" : "");
	else if (facts->watch_status == STATUS_NO_MODULE &&
		 d->checks[SAMPLER_CHECK].status == CHECK_OK && !facts->other_net_ns)
		fputs("\nUntil this is fixed, 'laws --no-module' gives a rougher estimate by "
		      "sampling.\n",
		      out);
}
