// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "advice/comparison_report.h"
#include "util/format.h"

static void warn(struct warnings *w, const struct comparison *c)
{
	if (c->directions_differ)
		add_warning(
			w, WARN_directions_differ,
			"Sending made up %s of the bytes before and %s after, so the two runs had different workloads. Record the same workload twice.",
			format_percent(measured_sent_share(c->before)).text,
			format_percent(measured_sent_share(c->after)).text);
	if (c->calls_differ)
		add_warning(
			w, WARN_calls_differ,
			"Socket calls averaged %s before and %s after, which by itself changes network overhead. Record the same workload twice. If the change is what altered the calls, use --same-workload.",
			format_bytes(measured_call_bytes(c->before)).text,
			format_bytes(measured_call_bytes(c->after)).text);
	if (c->a_differs)
		add_warning(
			w, WARN_a_differs,
			"Application time went from %s to %s ns per byte. No recorded setting explains this, so the predicted gain and the profile ignore it. If the change caused it, as sendfile would, use --same-workload.",
			format_number(c->costs[COST_A].before).text,
			format_number(c->costs[COST_A].after).text);
	if (isnan(c->share.margin))
		add_warning(
			w, WARN_too_few_intervals,
			"One run has only a single busy interval, so the margin of error is unknown. Record for longer, or with a shorter interval.");
	if (c->hosts_differ)
		add_warning(
			w, WARN_hosts_differ,
			"The runs were on different processors, which changes every cost. Record both on one host.");
	if (c->loads_differ)
		add_warning(
			w, WARN_loads_differ,
			"The load was %s before and %s after. Network overhead per byte falls as the load rises, even with no change. Record both runs at a similar load.",
			format_percent(measured_load(c->before)).text,
			format_percent(measured_load(c->after)).text);
}

static void conclude(char *text, size_t size, const struct comparison *c)
{
	if (fabs(c->share.value) <= c->share.margin) {
		append(text, size,
		       "The change made no difference to network overhead beyond the margin of error, which is %s.",
		       format_percent(c->share.margin).text);
		return;
	}
	append(text, size, "The change %s network overhead per byte by %s",
	       c->share.value < 0 ? "raised" : "lowered",
	       format_percent(fabs(c->share.value)).text);
	if (!isnan(c->share.margin))
		append(text, size, " (give or take %s of its earlier value)",
		       format_percent(c->share.margin).text);
	append(text, size,
	       ". If the CPUs are the limit, that changes peak throughput by %s. The throughput measured in these runs changed by %s.",
	       format_gain(c->benefit).text, format_gain(c->throughput).text);
}

void comparison_report_advise(struct comparison_report *r)
{
	warn(&r->advice.warnings, &r->measured);
	conclude(r->advice.verdict, sizeof(r->advice.verdict), &r->measured);
}
