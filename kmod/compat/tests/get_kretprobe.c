// SPDX-License-Identifier: GPL-2.0-only
/* A kretprobe's instance points to it only through a helper. */
#include <linux/kprobes.h>

static inline struct kretprobe *test(struct kretprobe_instance *instance)
{
	return get_kretprobe(instance);
}
