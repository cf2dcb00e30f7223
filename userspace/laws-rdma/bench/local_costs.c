// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "laws-rdma/bench/local_costs.h"
#include "laws-rdma/channel/channel.h"
#include "laws-rdma/model/regression.h"
#include "laws-rdma/transport/watchdog.h"

#define REPEATS 9
#define CLOCK_READS 1000
#define PAGE 4096
#define CONNECTION_DEPTH 128
#define CONNECTION_BUFFERS ((size_t)128 * 1024)

double clock_cost_ns(void)
{
	double ns[REPEATS];

	for (int i = 0; i < REPEATS; i++) {
		int64_t start = monotonic_ns(), end = start;

		for (int read = 0; read < CLOCK_READS; read++)
			end = monotonic_ns();
		ns[i] = (double)(end - start) / CLOCK_READS;
	}
	return median_of(ns, REPEATS);
}

/* Copies from a large buffer one chunk at a time, as the pipeline design does. */
static double copy_ns_per_byte(const char *from, size_t size)
{
	static void *(*volatile const copy)(void *, const void *, size_t) = memcpy;
	char *to = pages_alloc(CHANNEL_CHUNK);
	double ns[REPEATS];

	for (int i = 0; i < REPEATS; i++) {
		int64_t start = monotonic_ns();

		for (size_t at = 0; at < size; at += CHANNEL_CHUNK)
			copy(to, from + at, min_u64(CHANNEL_CHUNK, size - at));
		ns[i] = (double)(monotonic_ns() - start) / (double)size;
	}
	pages_free(to, CHANNEL_CHUNK);
	return median_of(ns, REPEATS);
}

/* The time for a cache miss, which releases the old registration and makes a new one. */
static double miss_ns(struct regcache *cache, char *pages, size_t size)
{
	double ns[REPEATS];

	for (int i = 0; i < REPEATS; i++) {
		int64_t start = monotonic_ns();

		regcache_invalidate(cache, pages, size);
		regcache_put(cache, regcache_get(cache, pages, size));
		ns[i] = (double)(monotonic_ns() - start);
		watchdog_feed();
	}
	return median_of(ns, REPEATS);
}

void measure_memory(struct regcache *cache, size_t max_bytes, struct channel_costs *costs)
{
	size_t max = (size_t)fmax((double)max_bytes, 2 * CHANNEL_CHUNK), count = 0;
	char *pages = regcache_alloc(cache, max, false);
	struct observation observations[32];
	double coefficients[2];

	costs->copy = copy_ns_per_byte(pages, max);
	for (size_t size = PAGE; size <= max; size *= 2)
		observations[count++] = (struct observation){ { 1, (double)size },
							      miss_ns(cache, pages, size) };
	regression_fit(observations, count, 2, coefficients);
	costs->reg_fixed = fmax(0, coefficients[0]);
	costs->reg_per_byte = fmax(0, coefficients[1]);
	regcache_free(cache, pages);
}

static void connect_once(struct adapter *adapter)
{
	struct ibv_mr *mr = mr_alloc(adapter, CONNECTION_BUFFERS);
	struct qp qp = qp_rc(CONNECTION_DEPTH, CONNECTION_DEPTH, mr);
	struct qp_address itself;
	struct cq cq;

	cq_open(&cq, adapter, false, 2 * CONNECTION_DEPTH);
	qp_open(&qp, &cq);
	itself = qp_address(&qp);
	qp_connect(&qp, &itself);
	cq_close(&cq);
	mr_free(mr);
}

void measure_connection(struct adapter *adapter, struct rdma_profile *profile)
{
	double busy[REPEATS], waiting[REPEATS];

	for (int i = 0; i < REPEATS; i++) {
		int64_t start = monotonic_ns(), cpu = own_cpu_ns();

		connect_once(adapter);
		busy[i] = (double)(own_cpu_ns() - cpu);
		waiting[i] = fmax(0, (double)(monotonic_ns() - start) - busy[i]);
	}
	profile->connection_host = median_of(busy, REPEATS);
	profile->connection_adapter = median_of(waiting, REPEATS);
}
