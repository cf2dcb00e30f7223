// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counters for each RDMA device. They live in laws.ko and are keyed by name, so they never decrease
 * when a device, its driver or laws_rdma.ko is removed and comes back. They are freed only when
 * laws.ko is unloaded, so a hook can never find one freed.
 */
#include <linux/export.h>
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/overflow.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "core/rdma_stats.h"

/* This leaf lock protects rows[] and nr_rows, but not the per-CPU counts. */
static DEFINE_MUTEX(rows_mutex);
static struct laws_rdma_stats rows[1 + LAWS_MAX_RDMA_DEVICES];
static unsigned int nr_rows;

static struct laws_rdma_stats *find_or_add(const char *name)
{
	struct laws_rdma_stats *row;

	for (row = rows; row < rows + nr_rows; row++)
		if (!strcmp(row->name, name))
			return row;
	if (nr_rows == ARRAY_SIZE(rows))
		return NULL;

	row->counts = alloc_percpu(struct laws_rdma_counts);
	if (!row->counts)
		return NULL;
	strscpy(row->name, name, sizeof(row->name));
	nr_rows++;
	return row;
}

struct laws_rdma_stats *laws_rdma_stats_get(const char *name)
{
	struct laws_rdma_stats *row;

	mutex_lock(&rows_mutex);
	row = find_or_add(name);
	mutex_unlock(&rows_mutex);
	return row;
}
EXPORT_SYMBOL_GPL(laws_rdma_stats_get);

static void sum_cpus(struct laws_rdma_counts *sum, const struct laws_rdma_stats *row)
{
	unsigned int nr, i;

	for_each_possible_cpu(nr) {
		const struct laws_rdma_counts *counts = per_cpu_ptr(row->counts, nr);

		for (i = 0; i < ARRAY_SIZE(sum->counter); i++)
			sum->counter[i] += READ_ONCE(counts->counter[i]);
		for (i = 0; i < ARRAY_SIZE(sum->sizes); i++)
			sum->sizes[i] += READ_ONCE(counts->sizes[i]);
	}
}

struct laws_rdma_stats_list *laws_rdma_stats_read(void)
{
	struct laws_rdma_stats_list *list;
	unsigned int i;

	mutex_lock(&rows_mutex);
	list = kvzalloc(struct_size(list, row, nr_rows), GFP_KERNEL);
	for (i = 0; list && i < nr_rows; i++) {
		memcpy(list->row[i].name, rows[i].name, sizeof(rows[i].name));
		sum_cpus(&list->row[i].counts, &rows[i]);
		list->count++;
		cond_resched();
	}
	mutex_unlock(&rows_mutex);
	return list;
}

void laws_rdma_stats_exit(void)
{
	while (nr_rows)
		free_percpu(rows[--nr_rows].counts);
}
