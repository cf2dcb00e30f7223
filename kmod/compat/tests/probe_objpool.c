// SPDX-License-Identifier: GPL-2.0-only
/* A kretprobe's instances are one allocation, freed when the last of them returns. */
#include <linux/kprobes.h>

static inline size_t test(void)
{
	return sizeof(struct objpool_head);
}
