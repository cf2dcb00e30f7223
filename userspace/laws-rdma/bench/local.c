// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>
#include <time.h>

#include "laws-rdma/fit/regress.h"
#include "laws-rdma/channel/channel.h"
#include "laws-rdma/bench/local.h"
#include "laws-rdma/transport/regcache.h"
#include "laws-rdma/transport/watchdog.h"

#define REPEATS 9
#define CLOCK_READS 1000
#define PAGE 4096
#define CONNECTION_DEPTH 128
#define CONNECTION_BUFFERS ((size_t)128 * 1024)

static int64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

int64_t process_cpu_ns(void)
{
	return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

int64_t thread_cpu_ns(void)
{
	return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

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

/* From a large buffer, chunk by chunk, as the pipeline does. */
static double copy_ns_per_byte(const char *from, size_t size)
{
	static void *(*volatile const copy)(void *, const void *, size_t) = memcpy;
	char *to = pages_alloc(CHANNEL_CHUNK);
	double ns[REPEATS];

	for (int i = 0; i < REPEATS; i++) {
		int64_t start = monotonic_ns();

		for (size_t at = 0; at < size; at += CHANNEL_CHUNK)
			copy(to, from + at, lesser(CHANNEL_CHUNK, size - at));
		ns[i] = (double)(monotonic_ns() - start) / (double)size;
	}
	pages_free(to, CHANNEL_CHUNK);
	return median_of(ns, REPEATS);
}

/* A miss releases the registration before it, and makes a new one. */
static double miss_ns(struct regcache *cache, char *pages, size_t size)
{
	double ns[REPEATS];

	for (int i = 0; i < REPEATS; i++) {
		int64_t start = monotonic_ns();

		regcache_forget(cache, pages, size);
		regcache_put(cache, regcache_get(cache, pages, size));
		ns[i] = (double)(monotonic_ns() - start);
		watchdog_feed();
	}
	return median_of(ns, REPEATS);
}

void measure_memory(struct regcache *cache, size_t max_bytes, struct channel_costs *costs)
{
	size_t most = (size_t)fmax((double)max_bytes, 2 * CHANNEL_CHUNK), count = 0;
	char *pages = regcache_alloc(cache, most, false);
	struct observation seen[32];
	double factors[2];

	costs->copy = copy_ns_per_byte(pages, most);
	for (size_t size = PAGE; size <= most; size *= 2)
		seen[count++] = (struct observation){ { 1, (double)size },
						      miss_ns(cache, pages, size) };
	regress(seen, count, 2, factors);
	costs->pin_fixed = fmax(0, factors[0]);
	costs->pin_byte = fmax(0, factors[1]);
	regcache_free(cache, pages);
}

static void connect_once(struct adapter *adapter)
{
	struct pair pair = {
		.type = IBV_QPT_RC,
		.send_depth = CONNECTION_DEPTH,
		.receive_depth = CONNECTION_DEPTH,
		.arena = arena_alloc(adapter, CONNECTION_BUFFERS),
		.refills = true,
	};
	struct pair_address itself;
	struct poller poller;

	poller_open(&poller, adapter, false, 2 * CONNECTION_DEPTH);
	pair_open(&pair, &poller);
	itself = pair_address(&pair);
	pair_join(&pair, &itself);
	poller_close(&poller);
	arena_free(pair.arena);
}

void measure_connection(struct adapter *adapter, struct rdma_profile *profile)
{
	double busy[REPEATS], waiting[REPEATS];

	for (int i = 0; i < REPEATS; i++) {
		int64_t start = monotonic_ns(), cpu = process_cpu_ns();

		connect_once(adapter);
		busy[i] = (double)(process_cpu_ns() - cpu);
		waiting[i] = fmax(0, (double)(monotonic_ns() - start) - busy[i]);
	}
	profile->connection_host = median_of(busy, REPEATS);
	profile->connection_adapter = median_of(waiting, REPEATS);
}
