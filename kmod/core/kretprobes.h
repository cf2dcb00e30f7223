/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_KRETPROBES_H
#define LAWS_KRETPROBES_H

#include "core/hooks.h"

/* Returns the registered probe or an ERR_PTR(). If @gated, its handlers run behind the gate. */
struct kretprobe *laws_kretprobe_register(const struct laws_hook *hook, unsigned int max_blocked,
					  bool gated);

/* Unregisters and frees the probes. Returns false if the kernel failed to remove one. */
bool laws_kretprobes_unregister(struct kretprobe **probes, unsigned int count);

#endif /* LAWS_KRETPROBES_H */
