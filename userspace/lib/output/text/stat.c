// SPDX-License-Identifier: GPL-2.0-only
/* One line an interval. Lines appear one by one, so the widths are fixed. */
#include <math.h>
#include <string.h>

#include "util/format.h"
#include "output/text/text.h"

#define ROW "%5s %5s %10s %7s %7s %7s %7s %7s %6s  %s"

void text_stat_header(FILE *out, bool timed, struct style style)
{
	if (timed)
		fprintf(out, "%-19s ", "ending at");
	/* printf() pads by bytes. */
	fprintf(out, ROW "\n", "cpu", "link", "payload", "a ns/B", "o ns/B",
		style.utf8 ? "      γ" : "gamma", style.utf8 ? "      σ" : "sigma", "benefit",
		"freed", "verdict");
}

static bool affects_counts(const struct warning *warning)
{
	static const char *const codes[] = { "lost_events", "unpaired_calls", "unseen_calls",
					     "missing_hooks" };

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		if (!strcmp(warning->code, codes[i]))
			return true;
	return false;
}

void text_stat_line(FILE *out, const struct report *r, bool timed)
{
	const struct offload *offload = report_offload(r);
	char benefit[48] = "";

	if (isnan(offload->prediction.benefit) && isfinite(offload->benefit.high))
		append(benefit, sizeof(benefit), "<%s", format_gain(offload->benefit.high).text);
	else
		append(benefit, sizeof(benefit), "%s",
		       format_gain(offload->prediction.benefit).text);

	if (timed)
		fprintf(out, "%s ", format_local_time((int64_t)r->interval->end->wall_ns).text);
	fprintf(out, ROW, format_percent(r->busy).text,
		format_percent(r->limiting ? r->limiting->utilization : NAN).text,
		format_bit_rate(8 * r->bytes).text, format_number(r->a).text,
		format_number(r->o).text, format_number(r->gamma).text,
		format_number(r->sigma).text, benefit, format_cpus(offload->cpus_freed).text,
		r->verdict_code);
	for (size_t i = 0; i < r->warnings.count; i++)
		if (affects_counts(&r->warnings.list[i]))
			fprintf(out, " (%s)", r->warnings.list[i].code);
	fputc('\n', out);
}
