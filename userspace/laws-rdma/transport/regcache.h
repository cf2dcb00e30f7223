/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_REGCACHE_H
#define LAWS_RDMA_TRANSPORT_REGCACHE_H

/*
 * A cache of memory registrations. A registration pins pages, not addresses, so one that outlives
 * its mapping would move the wrong memory. The cache therefore keeps only those whose end it will
 * hear of: from userfaultfd, or because the memory came from regcache_alloc().
 *
 * One thread calls these.
 */
#include "laws-rdma/transport/adapter.h"

struct regcache;

/* It lasts until the process ends. Without @watch, or where it is refused, no userfaultfd. */
struct regcache *regcache_open(struct adapter *adapter, bool watch);
bool regcache_watches(const struct regcache *cache);

/* The memory must stay mapped from get to put. */
struct ibv_mr *regcache_get(struct regcache *cache, void *start, size_t size);
void regcache_put(struct regcache *cache, struct ibv_mr *mr);

/* The next get in this range will miss. */
void regcache_invalidate(struct regcache *cache, void *start, size_t size);

/* With @pooled, the memory is registered now and stays so until it is freed. */
void *regcache_alloc(struct regcache *cache, size_t size, bool pooled);
void regcache_free(struct regcache *cache, void *pages);

uint64_t regcache_registrations(const struct regcache *cache);

#endif /* LAWS_RDMA_TRANSPORT_REGCACHE_H */
