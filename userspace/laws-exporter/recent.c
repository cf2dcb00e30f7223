// SPDX-License-Identifier: GPL-2.0-only
#include "laws-exporter/recent.h"

void recent_add(struct recent *r, struct snapshot start, struct snapshot end, uint64_t span_ns)
{
	evaluation_free(&r->evaluation);
	if (r->sums[1].end.watched_ns >= span_ns) {
		snapshot_sum_free(&r->sums[0]);
		r->sums[0] = r->sums[1];
		r->sums[1] = (struct snapshot_sum){};
	}
	start.nr_rows = end.nr_rows = 0;
	snapshot_sum_add(&r->sums[0], &start, &end);
	snapshot_sum_add(&r->sums[1], &start, &end);
}

const struct report *recent_report(struct recent *r, const struct query *query)
{
	struct snapshot_sum *sum = &r->sums[0];

	if (r->evaluation.report || !sum->end.has_ledger)
		return r->evaluation.report;
	/* This sum has no rows, so it can be finished now and still be added to later. */
	snapshot_free(&sum->start);
	snapshot_sum_finish(sum);
	evaluation_make(&r->evaluation, &sum->start, &sum->end, query, NULL);
	return r->evaluation.report;
}

void recent_free(struct recent *r)
{
	evaluation_free(&r->evaluation);
	snapshot_sum_free(&r->sums[0]);
	snapshot_sum_free(&r->sums[1]);
}
