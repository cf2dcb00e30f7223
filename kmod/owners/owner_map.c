// SPDX-License-Identifier: GPL-2.0-only
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "core/params.h"
#include "owners/owner_map.h"
#include "owners/rows.h"

u64 (*laws_claims)[LAWS_CLAIM_WAYS] __read_mostly;
unsigned int laws_claim_shift __read_mostly;

/* An entry whose row has gone is free. If two CPUs take the same entry, the loser claims again at its next call. */
void laws_claim_anew(u64 thing, u32 ref)
{
	u32 tag, way;
	u64 *bucket = laws_claim_bucket(thing, &tag), *place = NULL;

	for (way = 0; way < LAWS_CLAIM_WAYS; way++) {
		u64 entry = READ_ONCE(bucket[way]);

		if (entry >> 32 == tag) {
			place = &bucket[way];
			break;
		}
		if (!place && !laws_row_of(entry))
			place = &bucket[way];
	}
	if (place)
		WRITE_ONCE(*place, ref ? (u64)tag << 32 | ref : 0);
}

int laws_claims_alloc(void)
{
	unsigned int bits = order_base_2(laws_max_sockets / LAWS_CLAIM_WAYS);

	laws_claim_shift = 64 - bits;
	laws_claims = kvcalloc(BIT(bits), sizeof(*laws_claims), GFP_KERNEL);
	return laws_claims ? 0 : -ENOMEM;
}

void laws_claims_free(void)
{
	kvfree(laws_claims);
	laws_claims = NULL;
}
