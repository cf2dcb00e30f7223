// SPDX-License-Identifier: GPL-2.0-only
/* Checks that the registration cache notices when new pages are mapped at a cached address. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "check.h"

#define PAGE ((size_t)4096)
#define SIZE (8 * PAGE)

static void map_at(char *buffer, size_t size, int flags)
{
	EXPECT(mmap(buffer, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_FIXED | flags, -1,
		    0) == buffer,
	       "mmap: %m");
}

static void move_pages(char *from, char *to)
{
	EXPECT(mremap(from, SIZE, SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to, "mremap: %m");
}

static const char *remap(char *buffer, int way)
{
	switch (way) {
	case 0:
		munmap(buffer, SIZE);
		map_at(buffer, SIZE, MAP_PRIVATE);
		return "after munmap";
	case 1:
		map_at(buffer, SIZE, MAP_PRIVATE);
		return "after mapping over it";
	case 2:
		map_at(buffer + 3 * PAGE, PAGE, MAP_PRIVATE);
		return "after replacing one page";
	case 3:
		EXPECT(!madvise(buffer, SIZE, MADV_DONTNEED), "madvise: %m");
		return "after MADV_DONTNEED";
	case 4:
		move_pages(pages_alloc(SIZE), buffer);
		return "after moving pages in";
	case 5:
		move_pages(buffer, pages_alloc(SIZE));
		map_at(buffer, SIZE, MAP_PRIVATE);
		return "after moving its pages away";
	case 6:
		map_at(buffer, SIZE, MAP_SHARED);
		return "after mapping shared memory";
	case 7:
		map_at(buffer, SIZE, MAP_PRIVATE);
		return "after unmapping shared memory";
	default:
		return NULL;
	}
}

/* Transfers and verifies one message. Returns the number of registrations that it needed. */
static uint64_t transfer(struct comm *comm, struct peer_link *peer, char *buffer, const char *when)
{
	static uint64_t seed;
	struct span span = { buffer, SIZE - 1 };
	uint64_t before = verbs_log.registrations;

	memset(buffer, 0, SIZE);
	seed++;
	if (comm->rank) {
		channel_receive(peer->channel, span);
	} else {
		fill(span, seed);
		channel_send(peer->channel, span);
	}
	channel_wait(peer->channel, 0);
	verify(span, seed, when);
	return verbs_log.registrations - before;
}

/* Memory from regcache_alloc() stays cached even without userfaultfd. */
static void reuse_own_memory(struct comm *comm, struct peer_link *peer)
{
	for (int i = 0; i < 2; i++) {
		char *buffer = regcache_alloc(comm->cache, SIZE, false);

		EXPECT(transfer(comm, peer, buffer, "in new memory") == 1, "new memory was a hit");
		EXPECT(!transfer(comm, peer, buffer, "on a hit"), "a hit registered memory");
		regcache_free(comm->cache, buffer);
	}
}

/* Registers more buffers than the cache has entries. */
static void overflow_cache(struct comm *comm)
{
	const size_t count = 100;
	char *pages = pages_alloc(count * PAGE);

	for (char *page = pages; page < pages + count * PAGE; page += PAGE) {
		struct ibv_mr *mr = regcache_get(comm->cache, page, PAGE);

		EXPECT(mr->addr == page && mr->length == PAGE,
		       "the cache gave the wrong registration");
		regcache_put(comm->cache, mr);
	}
}

void check_remapping(struct comm *comm)
{
	unsigned int remaps = 0, hits = 0;

	for (enum design design = DESIGN_READ; design <= DESIGN_WRITE; design++) {
		char *buffer = pages_alloc(SIZE);
		const char *when;
		struct peer_link peer;

		peer_link_open(&peer, comm, design);
		transfer(comm, &peer, buffer, "at first");
		for (int way = 0; (when = remap(buffer, way)); way++) {
			transfer(comm, &peer, buffer, when);
			remaps++;
			hits += !transfer(comm, &peer, buffer, "once more");
		}
		reuse_own_memory(comm, &peer);
		peer_link_close(&peer);
		overflow_cache(comm);
	}
	if (comm->rank)
		printf("remaps=%u\nhits=%u\n", remaps, hits);
}
