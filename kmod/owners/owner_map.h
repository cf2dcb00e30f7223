/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Who last used a socket, a listening port or a tap. Softirq work for these goes to that owner.
 *
 * An entry is one word, so there is no lock, and it is written only when its owner changes. What
 * finds no room has no owner, rather than push another out at every call.
 */
#ifndef LAWS_OWNER_MAP_H
#define LAWS_OWNER_MAP_H

#include <linux/hash.h>
#include <linux/types.h>

#define LAWS_CLAIM_WAYS 8

/* The upper half of an entry is a tag of the thing, and the lower a row's ref. */
extern u64 (*laws_claims)[LAWS_CLAIM_WAYS];
extern unsigned int laws_claim_shift;

/* A thing is a number, mostly an address, which is never followed. Its low 48 bits must differ. */
static __always_inline u64 *laws_claim_bucket(u64 thing, u32 *tag)
{
	u64 hash = thing * GOLDEN_RATIO_64;

	*tag = hash >> 16;
	return laws_claims[hash >> laws_claim_shift];
}

/* Returns a row's ref, or 0. */
static __always_inline u32 laws_claimant(u64 thing)
{
	u32 tag, way;
	const u64 *bucket = laws_claim_bucket(thing, &tag);

	for (way = 0; way < LAWS_CLAIM_WAYS; way++) {
		u64 entry = READ_ONCE(bucket[way]);

		if (entry >> 32 == tag)
			return entry;
	}
	return 0;
}

/* A @ref of 0 drops the claim. */
void laws_claim_anew(u64 thing, u32 ref);

static __always_inline void laws_claim(u64 thing, u32 ref)
{
	if (laws_claimant(thing) != ref)
		laws_claim_anew(thing, ref);
}

int laws_claims_alloc(void);
void laws_claims_free(void);

#endif /* LAWS_OWNER_MAP_H */
