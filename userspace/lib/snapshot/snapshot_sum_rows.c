// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rows of a sum. The module's ids do not outlast it, so here a row is known by what it is of.
 * As in the module, there is a bound: the smaller half of a kind is then folded into its heirs.
 */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "snapshot/rows.h"
#include "snapshot/snapshot_sum.h"

#define MAX_OF_A_KIND 2048

struct tally {
	struct row_sample row;
	struct tally *home; /* a process's cgroup or the overflow row */
	size_t residents;
	bool has_children;
};

struct list {
	struct tally **entries;
	size_t count;
};

static int compare(uint64_t x, uint64_t y)
{
	return (x > y) - (x < y);
}

/* Processes come last, after the rows that they name. */
static int in_order(const void *left, const void *right)
{
	const struct tally *x = left, *y = right;

	if (x->row.kind != y->row.kind)
		return compare(y->row.kind, x->row.kind);
	if (x->row.kind != LAWS_ROW_PROCESS)
		return strcmp(x->row.name, y->row.name);
	return compare(x->row.start_ns, y->row.start_ns) ?:
		       compare(x->row.pid, y->row.pid)	 ?:
							   in_order(x->home, y->home);
}

static struct tally *heir_of(struct snapshot_sum *sum, const struct tally *entry)
{
	struct row_sample parent = { .kind = LAWS_ROW_CGROUP,
				     .name = must(strdup(entry->row.name)) };
	struct tally *heir = entry->home;

	for (char *slash; !heir && (slash = strrchr(parent.name, '/')) && parent.name[1];) {
		struct tally **found;

		slash[slash == parent.name] = '\0';
		found = tfind(&(struct tally){ parent }, &sum->rows, in_order);
		heir = found ? *found : NULL;
	}
	free(parent.name);
	return heir;
}

static struct tally *entry_for(struct snapshot_sum *sum, const struct row_sample *row,
			       struct tally *home)
{
	struct tally key, *entry, *heir, **found;

	key.row.kind = row->kind;
	key.row.name = row->name;
	key.row.pid = row->pid;
	key.row.start_ns = row->start_ns;
	key.home = home;
	found = tfind(&key, &sum->rows, in_order);
	if (found)
		return *found;

	entry = must(calloc(1, sizeof(*entry)));
	entry->row = (struct row_sample){ .id = ++sum->last_id,
					  .kind = row->kind,
					  .name = must(strdup(row->name)),
					  .pid = row->pid,
					  .start_ns = row->start_ns };
	entry->home = home;
	heir = home || row->kind == LAWS_ROW_CGROUP ? heir_of(sum, entry) : NULL;
	entry->row.heir = heir ? heir->row.id : 0;
	must(tsearch(entry, &sum->rows, in_order));
	if (home)
		home->residents++;
	sum->nr_processes += row->kind == LAWS_ROW_PROCESS;
	sum->nr_cgroups += row->kind == LAWS_ROW_CGROUP;
	return entry;
}

static struct tally *update(struct snapshot_sum *sum, const struct row_sample *row,
			    struct tally *home)
{
	struct tally *entry = entry_for(sum, row, home);

	if (strcmp(entry->row.name, row->name) != 0) {
		free(entry->row.name);
		entry->row.name = must(strdup(row->name));
	}
	entry->row.limits = row->limits;
	entry->row.one_thread = row->one_thread;
	return entry;
}

static void visit(const void *node, VISIT order, void *data)
{
	struct list *list = data;

	if (order != postorder && order != leaf)
		return;
	list->entries = grow(list->entries, list->count, sizeof(struct tally *));
	list->entries[list->count++] = *(struct tally *const *)node;
}

static uint64_t time_of(const struct tally *entry)
{
	uint64_t total = 0;

	for (size_t id = 0; id < MAX_STATES; id++)
		total += entry->row.counts.state[id].all;
	return total;
}

static int smallest_first(const void *left, const void *right)
{
	return compare(time_of(*(struct tally *const *)left),
		       time_of(*(struct tally *const *)right));
}

/* A cgroup stays while a process or another cgroup is in it. */
static void fold(struct snapshot_sum *sum, enum laws_row_kind kind, size_t *count)
{
	struct list list = {};

	twalk_r(sum->rows, visit, &list);
	for (size_t i = 0; i < list.count; i++)
		list.entries[i]->has_children = false;
	for (size_t i = 0; i < list.count; i++) {
		struct tally *parent = list.entries[i]->row.kind == LAWS_ROW_CGROUP ?
					       heir_of(sum, list.entries[i]) :
					       NULL;

		if (parent)
			parent->has_children = true;
	}
	qsort(list.entries, list.count, sizeof(struct tally *), smallest_first);
	for (size_t i = 0; i<list.count && * count> MAX_OF_A_KIND / 2; i++) {
		struct tally *entry = list.entries[i];
		struct tally *heir = entry->row.kind == kind && !entry->residents &&
						     !entry->has_children ?
					     heir_of(sum, entry) :
					     NULL;

		if (!heir)
			continue;
		counts_add(&heir->row.counts, &entry->row.counts);
		heir->residents -= !!entry->home;
		tdelete(entry, &sum->rows, in_order);
		free(entry->row.name);
		free(entry);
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
	/* One stretch alone keeps every row, as a live report does. */
	if (sum->nr_processes > MAX_OF_A_KIND)
		fold(sum, LAWS_ROW_PROCESS, &sum->nr_processes);
	if (sum->nr_cgroups > MAX_OF_A_KIND + sum->nr_processes)
		fold(sum, LAWS_ROW_CGROUP, &sum->nr_cgroups);

	for (size_t i = 0; i < end->nr_rows; i++) {
		const struct row_sample *row = &end->rows[i], *home = row_cgroup_row(end, row);

		if (row->kind != LAWS_ROW_PROCESS)
			counts_add(&update(sum, row, NULL)->row.counts, &deltas[i]);
		else if (home->kind != LAWS_ROW_PROCESS && !counts_are_zero(&deltas[i]))
			counts_add(&update(sum, row, entry_for(sum, home, NULL))->row.counts,
				   &deltas[i]);
	}
	free(deltas);
}

void snapshot_sum_finish_rows(struct snapshot_sum *sum)
{
	struct list list = {};

	twalk_r(sum->rows, visit, &list);
	for (size_t i = 0; i < list.count; i++) {
		struct row_sample *row = &list.entries[i]->row;

		row->id = i + 1;
		row->heir = list.entries[i]->home ? list.entries[i]->home->row.id : 0;
		*PUSH(sum->end.rows, sum->end.nr_rows) = *row;
		/* This says that the two have the same tables. */
		if (row->kind == LAWS_ROW_OVERFLOW && !sum->rows_missing)
			*PUSH(sum->start.rows, sum->start.nr_rows) =
				(struct row_sample){ row->id, 0, row->kind, must(strdup("")) };
	}
	free(list.entries);
	tdestroy(sum->rows, free);
	sum->rows = NULL;
}

static int oldest_first(const void *left, const void *right)
{
	return compare((*(struct tally *const *)left)->row.id,
		       (*(struct tally *const *)right)->row.id);
}

void snapshot_sum_copy_rows(const struct snapshot_sum *sum, struct snapshot *snapshot)
{
	struct list list = {};

	twalk_r(sum->rows, visit, &list);
	if (list.count)
		qsort(list.entries, list.count, sizeof(struct tally *), oldest_first);
	for (size_t i = 0; i < list.count; i++) {
		struct row_sample *row = PUSH(snapshot->rows, snapshot->nr_rows);

		*row = list.entries[i]->row;
		row->name = must(strdup(row->name));
	}
	free(list.entries);
}

static void free_tally(void *entry)
{
	free(((struct tally *)entry)->row.name);
	free(entry);
}

void snapshot_sum_free_rows(struct snapshot_sum *sum)
{
	tdestroy(sum->rows, free_tally);
	sum->rows = NULL;
}
