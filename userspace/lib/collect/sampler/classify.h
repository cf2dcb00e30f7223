/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_CLASSIFY_H
#define LAWS_COLLECT_SAMPLER_CLASSIFY_H

/* From a stack to the work that it was doing, by the table in frames.c. */
#include "snapshot/work.h"

/* What one frame says. Whatever it leaves at zero is for its callers to say. */
struct frame {
	struct work work;
	enum frame_role {
		FRAME_PLAIN,
		FRAME_ENTRY,   /* of an interrupt: its callers were only interrupted */
		FRAME_SOFTIRQ, /* the same for softirqs */
		FRAME_DEVICE,  /* the same for a device's interrupt */
		FRAME_IDLE,
	} role;
	bool leaf;   /* the part holds only where the frame is the innermost */
	bool of_app; /* the part is one of a, and means nothing within o */
};

struct frame_rule {
	struct frame frame;
	const char *
		patterns; /* as the shell's, with spaces between; <name> is a module or a library */
};

extern const struct frame_rule frame_rules[]; /* ends with no patterns */

/* @module may be NULL. */
struct frame classify_symbol(const char *symbol, const char *module);

/* For a sample in user space, by the name of the file that is mapped there. */
enum work_part classify_library(const char *file);

/* @frames has the innermost first. */
struct work classify_stack(const struct frame *frames, size_t count);

#endif /* LAWS_COLLECT_SAMPLER_CLASSIFY_H */
