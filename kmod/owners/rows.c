// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rows of processes, cgroups and network devices: one array, made when owners are first
 * watched. Hooks find a row without a lock, and take table_lock only to make one.
 *
 * Both that and a row's own lock are taken under the runqueue lock, so they are raw and leaves.
 * Lookups have interrupts off, which makes an IPI to every CPU their grace period. Rows hold no
 * reference to what they describe.
 */
#include <linux/cgroup.h>
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/rculist.h>
#include <linux/slab.h>

#include "core/params.h"
#include "core/upcalls.h"
#include "owners/rows.h"

/* A deeper cgroup counts with its ancestor at this level. */
#define MAX_LEVEL 32

/* The array starts with a row for each kind. Those of the kinds that have a pool go unused. */
#define NR_FIXED (LAWS_ROW_DEVICE_OVERFLOW + 1)

struct laws_row *laws_rows __read_mostly;
unsigned int laws_nr_rows __read_mostly;
static struct hlist_head *buckets __read_mostly;
static unsigned int bucket_bits __read_mostly;
static char *names;

static DEFINE_RAW_SPINLOCK(table_lock);
static struct pool {
	struct hlist_head rows;
	unsigned int vacant;
} pools[NR_FIXED];
static unsigned int nr_used;
static u64 last_id;

static __always_inline struct hlist_head *bucket_of(const struct laws_row_key *key)
{
	return &buckets[hash_64(key->object ^ (u64)key->pid << 32, bucket_bits)];
}

static __always_inline struct laws_row *find(const struct laws_row_key *key)
{
	struct laws_row *row;

	hlist_for_each_entry_rcu_notrace(row, bucket_of(key), link)
		if (row->key.object == key->object && row->key.start == key->start &&
		    row->key.pid == key->pid && row->key.kind == key->kind)
			return row;
	return NULL;
}

unsigned int laws_rows_vacant(enum laws_row_kind kind)
{
	return READ_ONCE(pools[kind].vacant);
}

static void give_id(struct laws_row *row)
{
	last_id++;
	WRITE_ONCE(row->ref, (u32)last_id << LAWS_REF_INDEX_BITS | (row - laws_rows));
	/* Readers and the sweep look at the rest of a row once it has an id. */
	smp_store_release(&row->id, last_id);
	nr_used++;
}

static size_t name_size(enum laws_row_kind kind)
{
	if (kind == LAWS_ROW_CGROUP)
		return LAWS_ROW_NAME_SIZE;
	return kind == LAWS_ROW_PROCESS ? TASK_COMM_LEN : 1;
}

/* Under table_lock. Returns NULL if there is no room. */
static struct laws_row *make(const struct laws_row_key *key, struct laws_row *heir,
			     const char *name)
{
	struct pool *pool = &pools[key->kind];
	struct laws_row *row = hlist_entry_safe(pool->rows.first, struct laws_row, link);

	if (!row)
		return NULL;
	hlist_del(&row->link);
	WRITE_ONCE(pool->vacant, pool->vacant - 1);

	row->key = *key;
	row->heir = heir;
	row->removed = false;
	strscpy(row->name, name, name_size(key->kind));
	give_id(row);
	hlist_add_head_rcu(&row->link, bucket_of(key));
	return row;
}

static struct laws_row *find_cgroup(struct cgroup *cgroup)
{
	return find(&(struct laws_row_key){ .object = cgroup_id(cgroup), .kind = LAWS_ROW_CGROUP });
}

/* Under table_lock. Makes rows for a cgroup and its ancestors, whose names never change in v2. */
static struct laws_row *make_cgroup(struct cgroup *cgroup)
{
	struct laws_row *row = NULL, *parent = NULL;
	int level;

	for (level = 0; level <= cgroup->level; level++, parent = row) {
		struct cgroup *at = cgroup_ancestor(cgroup, level);
		struct laws_row_key key = { .object = cgroup_id(at), .kind = LAWS_ROW_CGROUP };

		/* A task that is exiting can outlast its cgroup, whose end we would never hear of. */
		if (level && !(READ_ONCE(at->self.flags) & CSS_ONLINE))
			return parent;
		row = find(&key) ?: make(&key, parent, (const char __force *)at->kn->name);
		if (!row)
			return laws_fixed_row(LAWS_ROW_OVERFLOW);
	}
	return row;
}

/* With no @name, this only finds the cgroup's row. */
static noinline struct laws_row *make_process(u32 pid, u64 start, struct cgroup *cgroup,
					      const char *name)
{
	const struct laws_row_key key = { cgroup_id(cgroup), start, pid, LAWS_ROW_PROCESS };
	bool room = name && laws_rows_vacant(LAWS_ROW_PROCESS);
	struct laws_row *row = NULL, *heir;

	/* A host whose tables are full must not take the lock at every switch. */
	heir = find_cgroup(cgroup);
	if (room || (!heir && laws_rows_vacant(LAWS_ROW_CGROUP))) {
		raw_spin_lock(&table_lock);
		heir = make_cgroup(cgroup);
		if (room)
			row = find(&key) ?: make(&key, heir, name);
		raw_spin_unlock(&table_lock);
	}
	if (name && !row)
		laws_count(LAWS_C_ROWLESS, 1);
	return row ?: heir ?: laws_fixed_row(LAWS_ROW_OVERFLOW);
}

struct laws_row *laws_task_row(struct task_struct *task)
{
	struct cgroup *cgroup = rcu_dereference_raw(task->cgroups)->dfl_cgrp;
	struct laws_row_key key = { .kind = LAWS_ROW_PROCESS };
	const char *name = "";

	if (unlikely(cgroup->level > MAX_LEVEL))
		cgroup = cgroup_ancestor(cgroup, MAX_LEVEL);
	key.object = cgroup_id(cgroup);

	/* A thread that has been reaped may still run, after its leader is freed. */
	if (unlikely(!pid_alive(task)))
		return make_process(0, 0, cgroup, NULL);

	/* Workers and per-CPU threads are many, and serve everyone: they share pid 0. */
	if ((task->flags & (PF_KTHREAD | PF_NO_SETAFFINITY)) != (PF_KTHREAD | PF_NO_SETAFFINITY)) {
		const struct task_struct *leader = READ_ONCE(task->group_leader);

		key.pid = task->tgid;
		key.start = leader->start_time;
		name = leader->comm;
	}
	return find(&key) ?: make_process(key.pid, key.start, cgroup, name);
}

/* There is no lock, so a reader can see a mix of two names. The last byte stays zero. */
void laws_process_rename(struct laws_row *row, const char *name)
{
	size_t length = strnlen(name, TASK_COMM_LEN - 1);

	memcpy(row->name, name, length);
	memset(row->name + length, 0, TASK_COMM_LEN - length);
}

struct laws_row *laws_device_row_of(u32 device)
{
	struct laws_row_key key = { .object = device, .kind = LAWS_ROW_DEVICE };
	struct laws_row *row, *heir = laws_fixed_row(LAWS_ROW_DEVICE_OVERFLOW);

	if (device == LAWS_DEVICE_ELSEWHERE)
		return laws_fixed_row(LAWS_ROW_NAMESPACES);
	row = find(&key);
	if (!row && laws_rows_vacant(LAWS_ROW_DEVICE)) {
		raw_spin_lock(&table_lock);
		row = find(&key) ?: make(&key, heir, "");
		raw_spin_unlock(&table_lock);
	}
	return row ?: heir;
}

/* It is offline by now, so the lock orders this after the last row that could be made for it. */
void laws_cgroup_removed(struct cgroup *cgroup)
{
	struct laws_row *row;

	raw_spin_lock(&table_lock);
	row = find_cgroup(cgroup);
	if (row)
		WRITE_ONCE(row->removed, true);
	raw_spin_unlock(&table_lock);
}

void laws_row_retire(struct laws_row *row)
{
	raw_spin_lock_irq(&table_lock);
	hlist_del_rcu(&row->link);
	WRITE_ONCE(row->ref, 0);
	raw_spin_unlock_irq(&table_lock);
}

static void add_vacant(struct laws_row *row, enum laws_row_kind kind)
{
	hlist_add_head(&row->link, &pools[kind].rows);
	WRITE_ONCE(pools[kind].vacant, pools[kind].vacant + 1);
}

/* Its counts must be zero again. */
void laws_row_vacate(struct laws_row *row)
{
	raw_spin_lock_irq(&table_lock);
	WRITE_ONCE(row->id, 0);
	nr_used--;
	add_vacant(row, row->key.kind);
	raw_spin_unlock_irq(&table_lock);
}

struct laws_row_list *laws_row_list_alloc(bool for_all)
{
	unsigned int used = READ_ONCE(nr_used);
	unsigned int room = for_all ? laws_nr_rows : min(used + used / 4 + 64, laws_nr_rows);
	struct laws_row_list *list = kvmalloc(struct_size(list, row, room), GFP_KERNEL_ACCOUNT);

	if (list)
		list->room = room;
	return list;
}

bool laws_rows_read(struct laws_row_list *list)
{
	const struct laws_row *row;
	unsigned int count;
	u64 newest;

	/* Rows that are made from now on have no counts until the thaw. */
	raw_spin_lock_irq(&table_lock);
	count = nr_used;
	newest = last_id;
	raw_spin_unlock_irq(&table_lock);
	if (count > list->room)
		return false;

	list->count = 0;
	for (row = laws_rows; row < laws_rows + laws_nr_rows && list->count < count; row++) {
		struct laws_row_copy *copy = &list->row[list->count];

		/* Pairs with give_id(). */
		copy->id = smp_load_acquire(&row->id);
		if (!copy->id || copy->id > newest)
			continue;
		copy->key = row->key;
		copy->heir = row->heir ? row->heir->id : 0;
		strscpy(copy->name, row->name ?: "", name_size(row->key.kind));
		copy->counts = row->counts;
		if (!(++list->count % 4096))
			cond_resched();
	}
	return true;
}

static void fill_pool(enum laws_row_kind kind, unsigned int count, char **name)
{
	pools[kind] = (struct pool){};
	for (; count; count--, *name += name_size(kind)) {
		struct laws_row *row = &laws_rows[laws_nr_rows++];

		raw_spin_lock_init(&row->lock);
		row->name = *name;
		add_vacant(row, kind);
	}
}

int laws_rows_alloc(void)
{
	unsigned int kind, count = laws_max_processes + laws_max_cgroups + laws_max_devices;
	char *name;

	bucket_bits = order_base_2(count);
	buckets = kvcalloc(BIT(bucket_bits), sizeof(*buckets), GFP_KERNEL);
	laws_rows = kvcalloc(NR_FIXED + count, sizeof(*laws_rows), GFP_KERNEL);
	names = kvzalloc(laws_max_processes * TASK_COMM_LEN +
				 laws_max_cgroups * LAWS_ROW_NAME_SIZE + laws_max_devices,
			 GFP_KERNEL);
	if (!buckets || !laws_rows || !names)
		return -ENOMEM;

	nr_used = 0;
	for (kind = LAWS_ROW_OVERFLOW; kind < NR_FIXED; kind++) {
		laws_rows[kind].key.kind = kind;
		raw_spin_lock_init(&laws_rows[kind].lock);
		if (kind != LAWS_ROW_DEVICE)
			give_id(&laws_rows[kind]);
	}
	laws_nr_rows = NR_FIXED;
	name = names;
	fill_pool(LAWS_ROW_PROCESS, laws_max_processes, &name);
	fill_pool(LAWS_ROW_CGROUP, laws_max_cgroups, &name);
	fill_pool(LAWS_ROW_DEVICE, laws_max_devices, &name);
	return 0;
}

void laws_rows_free(void)
{
	kvfree(buckets);
	kvfree(laws_rows);
	kvfree(names);
	buckets = NULL;
	laws_rows = NULL;
	names = NULL;
}
