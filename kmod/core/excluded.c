// SPDX-License-Identifier: GPL-2.0-only
#include "core/excluded.h"

/* A free entry cannot be 0, because that is the tgid of the idle tasks. */
#define FREE (-1)

/* Every softirq reads the first table, so the sums are kept out of its cache lines. */
pid_t laws_excluded_tgids[] __read_mostly = { [0 ... LAWS_EXCLUDED_ENTRIES - 1] = FREE };
atomic64_t laws_excluded_softirq_ns[LAWS_EXCLUDED_ENTRIES];

void laws_excluded_add(pid_t tgid)
{
	unsigned int index = laws_excluded_index(tgid);

	if (laws_excluded_tgids[index] != FREE)
		return;
	atomic64_set(&laws_excluded_softirq_ns[index], 0);
	WRITE_ONCE(laws_excluded_tgids[index], tgid);
}

void laws_excluded_remove(pid_t tgid)
{
	if (laws_is_excluded(tgid))
		WRITE_ONCE(laws_excluded_tgids[laws_excluded_index(tgid)], FREE);
}

u64 laws_excluded_take_softirq_ns(pid_t tgid)
{
	if (!laws_is_excluded(tgid))
		return 0;
	return atomic64_xchg(&laws_excluded_softirq_ns[laws_excluded_index(tgid)], 0);
}
