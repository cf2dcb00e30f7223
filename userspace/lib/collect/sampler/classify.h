/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_CLASSIFY_H
#define LAWS_COLLECT_SAMPLER_CLASSIFY_H

/* Classifies a sampled stack by the work that it was doing, using the rules in frames.c. */
#include "snapshot/work.h"

/* The classification of one stack frame. A member left at zero is decided by its callers. */
struct frame {
	struct work work;
	enum frame_role {
		FRAME_PLAIN,
		FRAME_IRQ_ENTRY, /* an interrupt entry: the frames beyond it were only interrupted */
		FRAME_SOFTIRQ,	 /* likewise, a softirq entry */
		FRAME_DEVICE,	 /* likewise, a device interrupt's entry */
		FRAME_IDLE,
	} role;
	bool leaf;   /* the part applies only if this is the innermost frame */
	bool is_app; /* the part is application time, and is ignored inside network code */
};

struct frame_rule {
	struct frame frame;
	/* Shell globs, separated by spaces. <name> matches a module or a library. */
	const char *patterns;
};

extern const struct frame_rule frame_rules[]; /* ends with a rule whose patterns are NULL */

/* @module may be NULL. */
struct frame classify_symbol(const char *symbol, const char *module);

/* Classifies a sample in user space by the name of the file that is mapped at its address. */
enum work_part classify_library(const char *file);

/* @frames starts with the innermost frame. */
struct work classify_stack(const struct frame *frames, size_t count);

#endif /* LAWS_COLLECT_SAMPLER_CLASSIFY_H */
