/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Maps a socket, a listening port or a tap to the row of the process that last used it. Softirq
 * work for that object is charged to that row.
 *
 * The map is set-associative. An entry is one word, so it needs no lock, and it is written only
 * when the owner changes. If a bucket is full, the object gets no owner; evicting another entry
 * would cause a write on every call.
 */
#ifndef LAWS_OWNER_MAP_H
#define LAWS_OWNER_MAP_H

#include <linux/hash.h>
#include <linux/types.h>

#define LAWS_OWNER_MAP_WAYS 8

/*
 * The upper 32 bits of an entry are a tag derived from the key, and the lower 32 are a row's ref.
 */
extern u64 (*laws_owner_map)[LAWS_OWNER_MAP_WAYS];
extern unsigned int laws_owner_map_shift;

/*
 * A key is usually an address, but is never dereferenced. The tag depends only on its low 48 bits,
 * so keys must differ there.
 */
static __always_inline u64 *laws_owner_map_bucket(u64 key, u32 *tag)
{
	u64 hash = key * GOLDEN_RATIO_64;

	*tag = hash >> 16;
	return laws_owner_map[hash >> laws_owner_map_shift];
}

/* Returns the ref of the owner's row, or 0 if there is no owner. */
static __always_inline u32 laws_owner_map_lookup(u64 key)
{
	u32 tag, way;
	const u64 *bucket = laws_owner_map_bucket(key, &tag);

	for (way = 0; way < LAWS_OWNER_MAP_WAYS; way++) {
		u64 entry = READ_ONCE(bucket[way]);

		if (entry >> 32 == tag)
			return entry;
	}
	return 0;
}

/* Sets the owner of @key. A @ref of 0 removes the entry. */
void laws_owner_map_store(u64 key, u32 ref);

static __always_inline void laws_owner_map_update(u64 key, u32 ref)
{
	if (laws_owner_map_lookup(key) != ref)
		laws_owner_map_store(key, ref);
}

int laws_owner_map_alloc(void);
void laws_owner_map_free(void);

#endif /* LAWS_OWNER_MAP_H */
