/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_REGCACHE_H
#define LAWS_RDMA_TRANSPORT_REGCACHE_H

/*
 * A cache of memory registrations. A registration pins physical pages, so if it outlives its
 * mapping it transfers the wrong memory. The cache therefore keeps a registration only if it will
 * learn of the unmapping: through userfaultfd, or because the memory came from regcache_alloc().
 *
 * Call these functions from one thread only.
 */
#include "laws-rdma/transport/adapter.h"

struct regcache;

/*
 * The cache lasts until the process exits. It uses userfaultfd if @watch is set and the kernel
 * allows it; regcache_watches() says whether it does.
 */
struct regcache *regcache_open(struct adapter *adapter, bool watch);
bool regcache_watches(const struct regcache *cache);

/* The memory must stay mapped from regcache_get() until regcache_put(). */
struct ibv_mr *regcache_get(struct regcache *cache, void *start, size_t size);
void regcache_put(struct regcache *cache, struct ibv_mr *mr);

/* Makes the next regcache_get() in this range a miss. */
void regcache_invalidate(struct regcache *cache, void *start, size_t size);

/* With @pooled, the memory is registered now and stays registered until it is freed. */
void *regcache_alloc(struct regcache *cache, size_t size, bool pooled);
void regcache_free(struct regcache *cache, void *pages);

/* The number of registrations made so far, which is the number of misses. */
uint64_t regcache_registrations(const struct regcache *cache);

#endif /* LAWS_RDMA_TRANSPORT_REGCACHE_H */
