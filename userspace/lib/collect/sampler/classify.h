/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_CLASSIFY_H
#define LAWS_COLLECT_SAMPLER_CLASSIFY_H

/* Classifies a sampled stack by the work that it was doing, using the rules in frames.c. */
#include "snapshot/work.h"

/* The classification of one stack frame. A member left at zero is decided by its callers. */
struct frame {
	struct work work;
	/* All but the first and the last are entry points: the frames beyond were only interrupted. */
	enum frame_role {
		FRAME_PLAIN,
		FRAME_IRQ_ENTRY, /* an interrupt that is neither of the next two, such as a timer's */
		FRAME_DEVICE,	 /* a device's interrupt */
		FRAME_IPI,	 /* a call from another CPU, which is how RPS hands over packets */
		FRAME_SOFTIRQ,
		FRAME_IDLE,
	} role;
	/* Whose interrupt or tasklet it is, if the frame is in one. */
	enum frame_device {
		DEVICE_UNKNOWN,
		DEVICE_NIC,
		DEVICE_OTHER,
	} device;
	/* The unit inside a driver's poll function, if no frame sets one. The outermost wins. */
	enum work_unit polled_unit;
	bool polls;  /* it calls drivers' poll functions */
	bool leaf;   /* the part applies only to the innermost frame that is not a mitigation */
	bool is_app; /* the part is application time, and is ignored inside network code */
	bool is_mitigation; /* it guards its caller against speculative execution */
};

struct frame_rule {
	struct frame frame;
	/* Shell globs, separated by spaces. <name> matches a module or a library. */
	const char *patterns;
};

extern const struct frame_rule frame_rules[]; /* ends with a rule whose patterns are NULL */

/* @patterns are as in struct frame_rule. */
bool matches_patterns(const char *patterns, const char *name);

/* @module may be NULL. */
struct frame classify_symbol(const char *symbol, const char *module);

/* Classifies a sample in user space by the name of the file that is mapped at its address. */
enum work_part classify_library(const char *file);

/* Code that serves both the network and other work. */
enum shared_code {
	SHARED_NONE,
	SHARED_DEVICE_IRQ,
	SHARED_SOFTIRQ_AFTER_DEVICE,
	SHARED_SOFTIRQ_AFTER_IPI,
	SHARED_SOFTIRQ_IN_TASK,
	NR_SHARED_CODE
};

struct stack_class {
	struct work work;
	enum shared_code through; /* the innermost shared code that the stack passes through */
	/*
	 * The sample is in the shared code itself, so the stack does not show whom it served. @work
	 * applies if that was the network. attribution.h estimates how often it is.
	 */
	bool is_shared;
};

/* @frames starts with the innermost frame. */
struct stack_class classify_stack(const struct frame *frames, size_t count);

#endif /* LAWS_COLLECT_SAMPLER_CLASSIFY_H */
