// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "laws-rdma/base/worker.h"
#include "laws-rdma/transport/regcache.h"

#define MAX_ENTRIES 64
#define MAX_ALLOCATIONS 16
#define MAX_IDLE_BYTES ((size_t)32 << 20)

struct entry {
	struct ibv_mr *mr; /* NULL if the entry is free */
	uintptr_t start, end;
	unsigned int users;
	uint64_t last_use;
	bool stale;
};

struct regcache {
	struct adapter *adapter;
	struct entry entries[MAX_ENTRIES];
	size_t nr_entries;
	/* The memory that regcache_alloc() handed out. */
	struct allocation {
		char *start;
		size_t size;
		struct ibv_mr *pooled;
	} allocations[MAX_ALLOCATIONS];
	uint64_t uses, registrations;

	int uffd; /* the userfaultfd that reports unmapping, or -1 */
	struct worker watcher;
	/*
	 * Protects nr_entries and each entry's start, end and stale. munmap() returns as soon as
	 * its event has been read, so the watcher takes this lock before the read and holds it
	 * until it has marked the entries stale. Code that may unmap memory, including free(), must
	 * not run under this lock, because it would deadlock with the watcher.
	 */
	pthread_mutex_t lock;
};

static void mark_stale(struct regcache *cache, uintptr_t start, uintptr_t end)
{
	for_each(e, cache->entries, cache->nr_entries)
		if (e->start < end && start < e->end)
			e->stale = true;
}

static void *watch_unmaps(void *argument)
{
	struct regcache *cache = argument;
	struct uffd_msg event;

	while (worker_wait(&cache->watcher, cache->uffd)) {
		pthread_mutex_lock(&cache->lock);
		while (read(cache->uffd, &event, sizeof(event)) == sizeof(event)) {
			if (event.event == UFFD_EVENT_REMAP)
				mark_stale(cache, event.arg.remap.from,
					   event.arg.remap.from + event.arg.remap.len);
			else
				mark_stale(cache, event.arg.remove.start, event.arg.remove.end);
		}
		pthread_mutex_unlock(&cache->lock);
	}
	return NULL;
}

static int open_userfaultfd(void)
{
	struct uffdio_api api = {
		.api = UFFD_API,
		.features = UFFD_FEATURE_EVENT_UNMAP | UFFD_FEATURE_EVENT_REMOVE |
			    UFFD_FEATURE_EVENT_REMAP | UFFD_FEATURE_PAGEFAULT_FLAG_WP,
	};
	int fd = (int)syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | UFFD_USER_MODE_ONLY);

	if (fd < 0 || !ioctl(fd, UFFDIO_API, &api))
		return fd;
	close(fd);
	return -1;
}

struct regcache *regcache_open(struct adapter *adapter, bool watch)
{
	struct regcache *cache = must(calloc(1, sizeof(*cache)));

	cache->adapter = adapter;
	pthread_mutex_init(&cache->lock, NULL);
	cache->uffd = watch ? open_userfaultfd() : -1;
	if (regcache_watches(cache))
		worker_start(&cache->watcher, watch_unmaps, cache);
	return cache;
}

bool regcache_watches(const struct regcache *cache)
{
	return cache->uffd >= 0;
}

/* Write-protect mode delivers the unmap events. It causes no faults, since no page is protected. */
static bool can_detect_unmap(const struct regcache *cache, uintptr_t start, uintptr_t end)
{
	uintptr_t page = getpagesize(), first = start / page * page;
	struct uffdio_register request = {
		.range = { first, (end - first + page - 1) / page * page },
		.mode = UFFDIO_REGISTER_MODE_WP,
	};

	if (regcache_watches(cache) && !ioctl(cache->uffd, UFFDIO_REGISTER, &request))
		return true;
	return FIND(a, cache->allocations, MAX_ALLOCATIONS,
		    (uintptr_t)a->start <= start && end <= (uintptr_t)a->start + a->size);
}

/* Returns an idle entry that is stale or, if the cache is too full, the least recently used. */
static struct entry *find_victim(struct regcache *cache, size_t max_bytes)
{
	struct entry *oldest = NULL;
	size_t bytes = 0, in_use = 0;

	for_each(e, cache->entries, cache->nr_entries) {
		in_use += !!e->mr;
		if (!e->mr || e->users)
			continue;
		if (e->stale)
			return e;
		bytes += e->end - e->start;
		if (!oldest || e->last_use < oldest->last_use)
			oldest = e;
	}
	return bytes > max_bytes || in_use == MAX_ENTRIES ? oldest : NULL;
}

static void evict(struct regcache *cache, size_t max_bytes)
{
	for (;;) {
		struct entry *victim;

		pthread_mutex_lock(&cache->lock);
		victim = find_victim(cache, max_bytes);
		pthread_mutex_unlock(&cache->lock);
		if (!victim)
			return;
		ibv_dereg_mr(victim->mr);
		victim->mr = NULL;
	}
}

static struct entry *look_up(struct regcache *cache, uintptr_t start, uintptr_t end)
{
	struct entry *found = NULL;

	pthread_mutex_lock(&cache->lock);
	for_each(e, cache->entries, cache->nr_entries)
		if (e->mr && !e->stale && e->start <= start && end <= e->end)
			found = e;
	pthread_mutex_unlock(&cache->lock);
	return found;
}

static struct entry *insert(struct regcache *cache, void *pages, size_t size)
{
	uintptr_t start = (uintptr_t)pages, end = start + size;
	bool keep = can_detect_unmap(cache, start, end);
	struct entry *entry;
	struct ibv_mr *mr;

	evict(cache, MAX_IDLE_BYTES);
	mr = adapter_try_register(cache->adapter, pages, size);
	if (!mr) {
		/* Idle entries may have used up the limit on locked memory. */
		evict(cache, 0);
		mr = adapter_register(cache->adapter, pages, size);
	}
	cache->registrations++;

	entry = FIND(e, cache->entries, MAX_ENTRIES, !e->mr);
	assert(entry);
	pthread_mutex_lock(&cache->lock);
	*entry = (struct entry){ .mr = mr, .start = start, .end = end, .stale = !keep };
	if (entry == cache->entries + cache->nr_entries)
		cache->nr_entries++;
	pthread_mutex_unlock(&cache->lock);
	return entry;
}

struct ibv_mr *regcache_get(struct regcache *cache, void *start, size_t size)
{
	struct entry *entry = look_up(cache, (uintptr_t)start, (uintptr_t)start + size);

	if (!entry)
		entry = insert(cache, start, size);
	entry->users++;
	entry->last_use = ++cache->uses;
	return entry->mr;
}

/* This never deregisters memory. The next miss evicts stale entries. */
void regcache_put(struct regcache *cache, struct ibv_mr *mr)
{
	struct entry *entry = cache->entries;

	while (entry->mr != mr)
		entry++;
	entry->users--;
}

void regcache_invalidate(struct regcache *cache, void *start, size_t size)
{
	pthread_mutex_lock(&cache->lock);
	mark_stale(cache, (uintptr_t)start, (uintptr_t)start + size);
	pthread_mutex_unlock(&cache->lock);
}

static struct allocation *find_allocation(struct regcache *cache, const void *start)
{
	struct allocation *found = FIND(a, cache->allocations, MAX_ALLOCATIONS, a->start == start);

	assert(found);
	return found;
}

void *regcache_alloc(struct regcache *cache, size_t size, bool pooled)
{
	struct allocation *allocation = find_allocation(cache, NULL);

	*allocation = (struct allocation){ pages_alloc(size), size };
	if (pooled)
		allocation->pooled = regcache_get(cache, allocation->start, size);
	return allocation->start;
}

void regcache_free(struct regcache *cache, void *pages)
{
	struct allocation *allocation = find_allocation(cache, pages);

	if (allocation->pooled)
		regcache_put(cache, allocation->pooled);
	regcache_invalidate(cache, pages, allocation->size);
	evict(cache, MAX_IDLE_BYTES);
	pages_free(pages, allocation->size);
	*allocation = (struct allocation){};
}

uint64_t regcache_registrations(const struct regcache *cache)
{
	return cache->registrations;
}
