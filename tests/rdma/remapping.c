// SPDX-License-Identifier: GPL-2.0-only
/* Each end puts new pages behind an address that its registration cache has seen. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "check.h"

#define PAGE ((size_t)4096)
#define SIZE (8 * PAGE)

static void map_at(char *place, size_t size, int flags)
{
	EXPECT(mmap(place, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_FIXED | flags, -1,
		    0) == place,
	       "mmap: %m");
}

static void move_pages(char *from, char *to)
{
	EXPECT(mremap(from, SIZE, SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to, "mremap: %m");
}

static const char *remap(char *place, int way)
{
	switch (way) {
	case 0:
		munmap(place, SIZE);
		map_at(place, SIZE, MAP_PRIVATE);
		return "after munmap";
	case 1:
		map_at(place, SIZE, MAP_PRIVATE);
		return "after mapping over it";
	case 2:
		map_at(place + 3 * PAGE, PAGE, MAP_PRIVATE);
		return "after replacing one page";
	case 3:
		EXPECT(!madvise(place, SIZE, MADV_DONTNEED), "madvise: %m");
		return "after MADV_DONTNEED";
	case 4:
		move_pages(pages_alloc(SIZE), place);
		return "after moving pages in";
	case 5:
		move_pages(place, pages_alloc(SIZE));
		map_at(place, SIZE, MAP_PRIVATE);
		return "after moving its pages away";
	case 6:
		map_at(place, SIZE, MAP_SHARED);
		return "after mapping shared memory";
	case 7:
		map_at(place, SIZE, MAP_PRIVATE);
		return "after unmapping shared memory";
	default:
		return NULL;
	}
}

/* Returns how many registrations it took. */
static uint64_t pass(struct comm *comm, struct peer_link *peer, char *place, const char *when)
{
	static uint64_t seed;
	struct span span = { place, SIZE - 1 };
	uint64_t before = spied.registrations;

	memset(place, 0, SIZE);
	seed++;
	if (comm->rank) {
		channel_receive(peer->channel, span);
	} else {
		fill(span, seed);
		channel_send(peer->channel, span);
	}
	channel_wait(peer->channel, 0);
	verify(span, seed, when);
	return spied.registrations - before;
}

/* Memory from the cache itself is kept even where nothing reports unmapping. */
static void reuse_own_memory(struct comm *comm, struct peer_link *peer)
{
	for (int i = 0; i < 2; i++) {
		char *place = regcache_alloc(comm->cache, SIZE, false);

		EXPECT(pass(comm, peer, place, "in new memory") == 1, "new memory was a hit");
		EXPECT(!pass(comm, peer, place, "on a hit"), "a hit registered memory");
		regcache_free(comm->cache, place);
	}
}

/* More buffers than the cache has entries. */
static void overflow(struct comm *comm)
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
		char *place = pages_alloc(SIZE);
		const char *when;
		struct peer_link peer;

		peer_link_open(&peer, comm, design);
		pass(comm, &peer, place, "at first");
		for (int way = 0; (when = remap(place, way)); way++) {
			pass(comm, &peer, place, when);
			remaps++;
			hits += !pass(comm, &peer, place, "once more");
		}
		reuse_own_memory(comm, &peer);
		peer_link_close(&peer);
		overflow(comm);
	}
	if (comm->rank)
		printf("remaps=%u\nhits=%u\n", remaps, hits);
}
