// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rows of processes, cgroups and network devices. They are one array, allocated when owners are
 * first watched. Hooks look up a row without a lock.
 *
 * table_lock protects changes to the hash table, the free lists, nr_used and last_id. Both it and
 * each row's lock are taken under the runqueue lock, so they are raw spinlocks and leaves.
 *
 * Lookups run with interrupts off, so an IPI to every CPU is a grace period for them. A row holds
 * no reference to the task, cgroup or device that it describes.
 */
#include <linux/cgroup.h>
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/rculist.h>
#include <linux/slab.h>

#include "core/params.h"
#include "core/upcalls.h"
#include "owners/accounts.h"
#include "owners/rows.h"

/*
 * The array starts with one row for each kind. The rows of the kinds that have a pool are unused.
 */
#define NR_FIXED (LAWS_ROW_DEVICE_OVERFLOW + 1)

struct laws_row *laws_rows __read_mostly;
unsigned int laws_nr_rows __read_mostly;
static struct hlist_head *buckets __read_mostly;
static unsigned int bucket_bits __read_mostly;
static char *names;

static DEFINE_RAW_SPINLOCK(table_lock);
static struct pool {
	struct hlist_head rows;
	unsigned int nr_free;
} pools[NR_FIXED];
static unsigned int nr_used;
static u64 last_id;

static __always_inline struct hlist_head *bucket_of(const struct laws_row_key *key)
{
	return &buckets[hash_64(key->object ^ (u64)key->pid << 32, bucket_bits)];
}

static __always_inline struct laws_row *lookup_row(const struct laws_row_key *key)
{
	struct laws_row *row;

	hlist_for_each_entry_rcu_notrace(row, bucket_of(key), link)
		if (row->key.object == key->object && row->key.start == key->start &&
		    row->key.pid == key->pid && row->key.kind == key->kind)
			return row;
	return NULL;
}

unsigned int laws_rows_available(enum laws_row_kind kind)
{
	return READ_ONCE(pools[kind].nr_free);
}

static void assign_id(struct laws_row *row)
{
	last_id++;
	WRITE_ONCE(row->ref, (u32)last_id << LAWS_REF_INDEX_BITS | (row - laws_rows));
	/* Setting the id publishes the rest of the row to readers and to gc.c. */
	smp_store_release(&row->id, last_id);
	nr_used++;
}

static size_t name_size(enum laws_row_kind kind)
{
	if (kind == LAWS_ROW_CGROUP)
		return LAWS_ROW_NAME_SIZE;
	return kind == LAWS_ROW_PROCESS ? TASK_COMM_LEN : 1;
}

/* Call under table_lock. Returns NULL if the pool is empty. */
static struct laws_row *create_row(const struct laws_row_key *key, struct laws_row *parent,
				   const char *name)
{
	struct pool *pool = &pools[key->kind];
	struct laws_row *row = hlist_entry_safe(pool->rows.first, struct laws_row, link);

	if (!row)
		return NULL;
	hlist_del(&row->link);
	WRITE_ONCE(pool->nr_free, pool->nr_free - 1);

	row->key = *key;
	row->parent = parent;
	row->removed = false;
	strscpy(row->name, name, name_size(key->kind));
	assign_id(row);
	hlist_add_head_rcu(&row->link, bucket_of(key));
	return row;
}

static struct laws_row *lookup_cgroup_row(struct cgroup *cgroup)
{
	return lookup_row(
		&(struct laws_row_key){ .object = cgroup_id(cgroup), .kind = LAWS_ROW_CGROUP });
}

/*
 * Creates the missing rows of a cgroup and its ancestors. Call under table_lock. The names are safe
 * to read, because v2 cgroups cannot be renamed.
 */
static struct laws_row *create_cgroup_rows(struct cgroup *cgroup)
{
	struct laws_row *row = NULL, *parent = NULL;
	int level;

	for (level = 0; level <= cgroup->level; level++, parent = row) {
		struct cgroup *ancestor = cgroup_ancestor(cgroup, level);
		struct laws_row_key key = { .object = cgroup_id(ancestor),
					    .kind = LAWS_ROW_CGROUP };

		/*
		 * An exiting task can outlive its cgroup. Create no row for an offline cgroup,
		 * because no rmdir event would follow to remove it.
		 */
		if (level && !(READ_ONCE(ancestor->self.flags) & CSS_ONLINE))
			return parent;
		row = lookup_row(&key) ?:
			      create_row(&key, parent, (const char __force *)ancestor->kn->name);
		if (!row)
			return laws_fixed_row(LAWS_ROW_OVERFLOW);
	}
	return row;
}

/* If @name is NULL, this creates no process row and returns the cgroup's row. */
static noinline struct laws_row *create_process_row(u32 pid, u64 start, struct cgroup *cgroup,
						    const char *name)
{
	const struct laws_row_key key = { cgroup_id(cgroup), start, pid, LAWS_ROW_PROCESS };
	bool capacity = name && laws_rows_available(LAWS_ROW_PROCESS);
	struct laws_row *row = NULL, *parent;

	/*
	 * Take the lock only if a row can be created, or a full table would cost a lock at every
	 * context switch.
	 */
	parent = lookup_cgroup_row(cgroup);
	if (capacity || (!parent && laws_rows_available(LAWS_ROW_CGROUP))) {
		raw_spin_lock(&table_lock);
		parent = create_cgroup_rows(cgroup);
		if (capacity)
			row = lookup_row(&key) ?: create_row(&key, parent, name);
		raw_spin_unlock(&table_lock);
	}
	if (name && !row)
		laws_count_host(LAWS_C_ROWLESS, 1);
	return row ?: parent ?: laws_fixed_row(LAWS_ROW_OVERFLOW);
}

struct laws_row *laws_task_row(struct task_struct *task)
{
	struct cgroup *cgroup = rcu_dereference_raw(task->cgroups)->dfl_cgrp;
	struct laws_row_key key = { .kind = LAWS_ROW_PROCESS };
	const char *name = "";

	if (unlikely(cgroup->level > LAWS_MAX_CGROUP_LEVEL))
		cgroup = cgroup_ancestor(cgroup, LAWS_MAX_CGROUP_LEVEL);
	key.object = cgroup_id(cgroup);

	/* A reaped thread may still be running after its group leader has been freed. */
	if (unlikely(!pid_alive(task)))
		return create_process_row(0, 0, cgroup, NULL);

	/*
	 * Workqueue and per-CPU kernel threads are numerous and work for everyone, so they share
	 * pid 0.
	 */
	if ((task->flags & (PF_KTHREAD | PF_NO_SETAFFINITY)) != (PF_KTHREAD | PF_NO_SETAFFINITY)) {
		const struct task_struct *leader = READ_ONCE(task->group_leader);

		key.pid = task->tgid;
		key.start = leader->start_time;
		name = leader->comm;
	}
	return lookup_row(&key) ?: create_process_row(key.pid, key.start, cgroup, name);
}

static void settle_before(struct laws_row *row, u64 period)
{
	if (row->recent_period && row->recent_period < period) {
		laws_move_counts(&row->recent, &row->counts, NULL);
		row->recent_period = 0;
	}
}

void laws_row_settle(struct laws_row *row)
{
	settle_before(row, laws_period);
}

/* During a flush, one CPU can still be in the old period after another has begun the new one. */
struct laws_counts *laws_row_counts(struct laws_row *row, u64 period)
{
	settle_before(row, period);
	if (!period || period < row->recent_period)
		return &row->counts;
	row->recent_period = period;
	return &row->recent;
}

/* This takes no lock, so a reader can see a mix of two names. The last byte is always NUL. */
void laws_process_rename(struct laws_row *row, const char *name)
{
	size_t length = strnlen(name, TASK_COMM_LEN - 1);

	memcpy(row->name, name, length);
	memset(row->name + length, 0, TASK_COMM_LEN - length);
}

struct laws_row *laws_netdev_row(u32 device)
{
	struct laws_row_key key = { .object = device, .kind = LAWS_ROW_DEVICE };
	struct laws_row *row, *parent = laws_fixed_row(LAWS_ROW_DEVICE_OVERFLOW);

	if (device == LAWS_DEVICE_OTHER_NETNS)
		return laws_fixed_row(LAWS_ROW_NAMESPACES);
	row = lookup_row(&key);
	if (!row && laws_rows_available(LAWS_ROW_DEVICE)) {
		raw_spin_lock(&table_lock);
		row = lookup_row(&key) ?: create_row(&key, parent, "");
		raw_spin_unlock(&table_lock);
	}
	return row ?: parent;
}

/*
 * The cgroup is already offline, so taking the lock orders this after any creation of a row for it.
 */
void laws_cgroup_removed(struct cgroup *cgroup)
{
	struct laws_row *row;

	raw_spin_lock(&table_lock);
	row = lookup_cgroup_row(cgroup);
	if (row)
		WRITE_ONCE(row->removed, true);
	raw_spin_unlock(&table_lock);
}

void laws_row_unlink(struct laws_row *row)
{
	raw_spin_lock_irq(&table_lock);
	hlist_del_rcu(&row->link);
	WRITE_ONCE(row->ref, 0);
	raw_spin_unlock_irq(&table_lock);
}

static void add_to_free_list(struct laws_row *row, enum laws_row_kind kind)
{
	hlist_add_head(&row->link, &pools[kind].rows);
	WRITE_ONCE(pools[kind].nr_free, pools[kind].nr_free + 1);
}

/* The caller must have zeroed the row's counts. */
void laws_row_recycle(struct laws_row *row)
{
	raw_spin_lock_irq(&table_lock);
	WRITE_ONCE(row->id, 0);
	nr_used--;
	add_to_free_list(row, row->key.kind);
	raw_spin_unlock_irq(&table_lock);
}

struct laws_row_list *laws_row_list_alloc(bool for_all)
{
	unsigned int used = READ_ONCE(nr_used);
	unsigned int capacity = for_all ? laws_nr_rows : min(used + used / 4 + 64, laws_nr_rows);
	struct laws_row_list *list = kvmalloc(struct_size(list, row, capacity), GFP_KERNEL_ACCOUNT);

	if (list)
		list->capacity = capacity;
	return list;
}

bool laws_rows_read(struct laws_row_list *list)
{
	struct laws_row *row;
	unsigned int count;
	u64 newest;

	/* Rows that are created after this point have no counts from before the flush. */
	raw_spin_lock_irq(&table_lock);
	count = nr_used;
	newest = last_id;
	raw_spin_unlock_irq(&table_lock);
	if (count > list->capacity)
		return false;

	list->count = 0;
	for (row = laws_rows; row < laws_rows + laws_nr_rows && list->count < count; row++) {
		struct laws_row_copy *copy = &list->row[list->count];

		/* Pairs with assign_id(). */
		copy->id = smp_load_acquire(&row->id);
		if (!copy->id || copy->id > newest)
			continue;
		copy->key = row->key;
		copy->parent = row->parent ? row->parent->id : 0;
		strscpy(copy->name, row->name ?: "", name_size(row->key.kind));
		raw_spin_lock_irq(&row->lock);
		laws_row_settle(row);
		copy->counts = row->counts;
		raw_spin_unlock_irq(&row->lock);
		if (!(++list->count % 1024))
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
		add_to_free_list(row, kind);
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
			assign_id(&laws_rows[kind]);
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
