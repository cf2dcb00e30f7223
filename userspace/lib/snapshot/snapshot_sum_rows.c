// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rows of a snapshot_sum. The module's row ids do not survive a new watch, so rows are matched
 * by name, for a link by its id, and for a process by pid, start time and cgroup. As in the module,
 * their number is bounded: past the limit, the smaller half of the rows of a kind is merged into
 * their heirs.
 */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "snapshot/rows.h"
#include "snapshot/snapshot_sum.h"

#define MAX_ROWS_OF_A_KIND 2048

struct row_total {
	struct row_sample row;
	struct row_total
		*cgroup;     /* for a process, the entry of its cgroup or of the overflow row */
	uint32_t link;	     /* for a device, its id as a link, or 0 if it has none */
	size_t nr_processes; /* the number of entries that have this one as their cgroup */
	bool has_children;
};

struct list {
	struct row_total **entries;
	size_t count;
};

/* Processes sort last, after the rows that they refer to. */
static int compare_keys(const void *left, const void *right)
{
	const struct row_total *x = left, *y = right;

	if (x->row.kind != y->row.kind)
		return ORDER(y->row.kind, x->row.kind);
	if (x->link || y->link)
		return ORDER(x->link, y->link);
	if (x->row.kind != LAWS_ROW_PROCESS)
		return strcmp(x->row.name, y->row.name);
	return ORDER(x->row.start_ns, y->row.start_ns) ?:
		       ORDER(x->row.pid, y->row.pid)   ?:
							 compare_keys(x->cgroup, y->cgroup);
}

static struct row_total *find_entry(const struct snapshot_sum *sum, const struct row_total *key)
{
	struct row_total **found = tfind(key, &sum->rows, compare_keys);

	return found ? *found : NULL;
}

/* Returns a process's cgroup or a cgroup's nearest ancestor, or NULL if there is none. */
static struct row_total *heir_of(struct snapshot_sum *sum, const struct row_total *entry)
{
	struct row_total *heir = entry->cgroup;
	char *path;

	if (entry->row.kind != LAWS_ROW_CGROUP)
		return heir;
	path = must(strdup(entry->row.name));
	for (char *slash; !heir && (slash = strrchr(path, '/')) && path[1];) {
		slash[slash == path] = '\0';
		heir = find_entry(sum,
				  &(struct row_total){ { .kind = LAWS_ROW_CGROUP, .name = path } });
	}
	free(path);
	return heir;
}

static struct row_total *find_or_add(struct snapshot_sum *sum, const struct row_sample *row,
				     struct row_total *cgroup)
{
	const struct tracked_link *link = row->kind == LAWS_ROW_DEVICE ?
						  link_tracker_find(&sum->links, row->name) :
						  NULL;
	struct row_total key = { { .kind = row->kind,
				   .name = row->name,
				   .pid = row->pid,
				   .start_ns = row->start_ns },
				 cgroup,
				 link ? link->id : 0 };
	struct row_total *entry = find_entry(sum, &key), *heir;

	if (entry)
		return entry;
	heir = heir_of(sum, &key);
	entry = duplicate(&key, 1, sizeof(key));
	entry->row.id = ++sum->last_id;
	entry->row.heir = heir ? heir->row.id : 0;
	entry->row.name = must(strdup(row->name));
	must(tsearch(entry, &sum->rows, compare_keys));
	if (cgroup)
		cgroup->nr_processes++;
	sum->nr_processes += row->kind == LAWS_ROW_PROCESS;
	sum->nr_cgroups += row->kind == LAWS_ROW_CGROUP;
	return entry;
}

static void add_row(struct snapshot_sum *sum, const struct row_sample *row,
		    struct row_total *cgroup, const struct counts *counts)
{
	struct row_sample *total = &find_or_add(sum, row, cgroup)->row;

	/* A process or a link can change its name. */
	if (strcmp(total->name, row->name) != 0) {
		free(total->name);
		total->name = must(strdup(row->name));
	}
	total->limits = row->limits;
	total->one_thread = row->one_thread;
	counts_add(&total->counts, counts);
}

static void free_entry(void *entry)
{
	free(((struct row_total *)entry)->row.name);
	free(entry);
}

static void append_entry(const void *node, VISIT order, void *data)
{
	struct list *list = data;

	if (order != postorder && order != leaf)
		return;
	list->entries = grow(list->entries, list->count, sizeof(struct row_total *));
	list->entries[list->count++] = *(struct row_total *const *)node;
}

/* Returns the entries in the order of compare_keys(). The caller frees the list's array. */
static struct list list_entries(const struct snapshot_sum *sum)
{
	struct list list = {};

	twalk_r(sum->rows, append_entry, &list);
	return list;
}

static uint64_t total_time(const struct row_total *entry)
{
	uint64_t total = 0;

	for (size_t id = 0; id < MAX_STATES; id++)
		total += entry->row.counts.state[id].all;
	return total;
}

static int smallest_first(const void *left, const void *right)
{
	uint64_t x = total_time(*(struct row_total *const *)left),
		 y = total_time(*(struct row_total *const *)right);

	return ORDER(x, y);
}

/* A cgroup is kept as long as it contains a process or another cgroup. */
static void merge_smallest(struct snapshot_sum *sum, enum laws_row_kind kind, size_t *count)
{
	struct list list = list_entries(sum);

	for_each(entry, list.entries, list.count)
		(*entry)->has_children = false;
	for_each(entry, list.entries, list.count) {
		struct row_total *parent = (*entry)->cgroup ? NULL : heir_of(sum, *entry);

		if (parent)
			parent->has_children = true;
	}
	qsort(list.entries, list.count, sizeof(struct row_total *), smallest_first);
	for (size_t i = 0; *count > MAX_ROWS_OF_A_KIND / 2 && i < list.count; i++) {
		struct row_total *entry = list.entries[i];
		bool is_empty = !entry->nr_processes && !entry->has_children;
		struct row_total *heir = entry->row.kind == kind && is_empty ? heir_of(sum, entry) :
									       NULL;

		if (!heir)
			continue;
		counts_add(&heir->row.counts, &entry->row.counts);
		heir->nr_processes -= !!entry->cgroup;
		tdelete(entry, &sum->rows, compare_keys);
		free_entry(entry);
		--*count;
	}
	free(list.entries);
}

void snapshot_sum_add_rows(struct snapshot_sum *sum, const struct snapshot *start,
			   const struct snapshot *end)
{
	struct counts *deltas = row_deltas(start, end);

	sum->rows_missing |= !deltas;
	if (!deltas)
		return;
	/* Merge before adding, so that a sum of one interval has every row, like a live report. */
	if (sum->nr_processes > MAX_ROWS_OF_A_KIND)
		merge_smallest(sum, LAWS_ROW_PROCESS, &sum->nr_processes);
	if (sum->nr_cgroups > MAX_ROWS_OF_A_KIND + sum->nr_processes)
		merge_smallest(sum, LAWS_ROW_CGROUP, &sum->nr_cgroups);

	for (size_t i = 0; i < end->nr_rows; i++) {
		const struct row_sample *row = &end->rows[i], *cgroup = row_cgroup_row(end, row);

		if (row->kind != LAWS_ROW_PROCESS)
			add_row(sum, row, NULL, &deltas[i]);
		else if (cgroup->kind != LAWS_ROW_PROCESS && !counts_are_zero(&deltas[i]))
			add_row(sum, row, find_or_add(sum, cgroup, NULL), &deltas[i]);
	}
	free(deltas);
}

void snapshot_sum_finish_rows(struct snapshot_sum *sum)
{
	struct list list = list_entries(sum);

	for (size_t i = 0; i < list.count; i++) {
		struct row_sample *row = &list.entries[i]->row;

		row->id = i + 1;
		row->heir = list.entries[i]->cgroup ? list.entries[i]->cgroup->row.id : 0;
		*PUSH(sum->end.rows, sum->end.nr_rows) = *row;
		/* row_deltas() subtracts two snapshots only if they share the overflow row. */
		if (row->kind == LAWS_ROW_OVERFLOW && !sum->rows_missing)
			*PUSH(sum->start.rows, sum->start.nr_rows) =
				(struct row_sample){ row->id, 0, row->kind, must(strdup("")) };
	}
	free(list.entries);
	tdestroy(sum->rows, free); /* The names now belong to sum->end. */
	sum->rows = NULL;
}

static int by_id(const void *left, const void *right)
{
	const struct row_total *const *x = left, *const *y = right;

	return ORDER((*x)->row.id, (*y)->row.id);
}

void snapshot_sum_copy_rows(const struct snapshot_sum *sum, struct snapshot *snapshot)
{
	struct list list = list_entries(sum);

	if (list.count)
		qsort(list.entries, list.count, sizeof(struct row_total *), by_id);
	for_each(entry, list.entries, list.count) {
		struct row_sample *row = PUSH(snapshot->rows, snapshot->nr_rows);

		*row = (*entry)->row;
		row->name = must(strdup(row->name));
	}
	free(list.entries);
}

void snapshot_sum_free(struct snapshot_sum *sum)
{
	snapshot_free(&sum->start);
	snapshot_free(&sum->end);
	link_tracker_free(&sum->links);
	tdestroy(sum->rows, free_entry);
	*sum = (struct snapshot_sum){};
}
