// SPDX-License-Identifier: GPL-2.0-only
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "core/params.h"
#include "owners/owner_map.h"
#include "owners/rows.h"

u64 (*laws_owner_map)[LAWS_OWNER_MAP_WAYS] __read_mostly;
unsigned int laws_owner_map_shift __read_mostly;

/*
 * An entry whose row has been unlinked counts as free. If two CPUs race for the same entry, the
 * loser stores its own again at its next call.
 */
void laws_owner_map_store(u64 key, u32 ref)
{
	u32 tag, way;
	u64 *bucket = laws_owner_map_bucket(key, &tag), *target = NULL;

	for (way = 0; way < LAWS_OWNER_MAP_WAYS; way++) {
		u64 entry = READ_ONCE(bucket[way]);

		if (entry >> 32 == tag) {
			target = &bucket[way];
			break;
		}
		if (!target && !laws_row_from_ref(entry))
			target = &bucket[way];
	}
	if (target)
		WRITE_ONCE(*target, ref ? (u64)tag << 32 | ref : 0);
}

int laws_owner_map_alloc(void)
{
	unsigned int bits = order_base_2(laws_max_sockets / LAWS_OWNER_MAP_WAYS);

	laws_owner_map_shift = 64 - bits;
	laws_owner_map = kvcalloc(BIT(bits), sizeof(*laws_owner_map), GFP_KERNEL);
	return laws_owner_map ? 0 : -ENOMEM;
}

void laws_owner_map_free(void)
{
	kvfree(laws_owner_map);
	laws_owner_map = NULL;
}
