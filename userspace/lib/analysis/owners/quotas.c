// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "analysis/owners/quotas.h"

uint64_t quota_time_ns(const struct snapshot *end, const struct counts *counts)
{
	uint64_t ns = 0;

	for (size_t id = 0; id < MAX_STATES; id++)
		if (end->states[id].class == LAWS_CLASS_APP ||
		    end->states[id].class == LAWS_CLASS_OVERHEAD)
			ns += counts->state[id].all;
	return delta(counts_deferred_time(counts).all, ns);
}

/* A row comes after its heir, which is the cgroup that it is in. */
uint64_t *quota_use_of_rows(const struct interval *in)
{
	const struct snapshot *end = in->end;
	uint64_t *ns = must(calloc(end->nr_rows + 1, sizeof(*ns)));

	for (size_t i = end->nr_rows; i--;) {
		const struct row_sample *heir = snapshot_row(end, end->rows[i].heir);

		if (!(end->rows[i].limits.quota > 0))
			continue;
		ns[i] += quota_time_ns(end, &in->deltas[i]);
		if (heir && heir->limits.quota > 0)
			ns[heir - end->rows] += ns[i];
	}
	/* The highest cgroup that has a row's quota is the one that sets it. */
	for (size_t i = 0; i < end->nr_rows; i++) {
		const struct row_sample *heir = snapshot_row(end, end->rows[i].heir);

		if (heir && heir->limits.quota == end->rows[i].limits.quota)
			ns[i] = ns[heir - end->rows];
	}
	return ns;
}
