/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_FOLDED_NAMES_H
#define LAWS_STORE_FOLDED_NAMES_H

/* Understands one frame of a folded stack, however the profiler spelled it. */
#include "collect/sampler/classify.h"

#define MAX_FOLDED_NAMES 500000

/* A name alone does not always say whether it is the kernel's, so this has both meanings. */
struct function {
	struct frame in_kernel;
	enum work_part in_user;
	enum landmark {
		LANDMARK_NONE,
		LANDMARK_USER_ROOT,   /* main() and the like */
		LANDMARK_IDLE_TASK,   /* the process name "swapper" */
		LANDMARK_DELIMITER,   /* the kernel's frames follow */
		LANDMARK_SEPARATOR,   /* it joins the user and kernel stacks, in either order */
		LANDMARK_KERNEL_LIKE, /* a kernel function whose name a program might use too */
		LANDMARK_KERNEL,      /* a way into the kernel */
		LANDMARK_KERNEL_ROOT, /* the outermost frames of a kernel stack */
	} landmark;
	bool is_unnamed; /* only its address, its file, or nothing is known */
	bool switches;	 /* a task stops running inside it */
};

struct folded_frame {
	const struct function *function;
	bool is_marked; /* the profiler says that it is the kernel's */
};

/* Starts zeroed. */
struct folded_names {
	void *tree;
	size_t count;
};

/* Returns false if the profile has more than MAX_FOLDED_NAMES different functions. */
bool folded_names_find(struct folded_names *names, const char *text, size_t length,
		       struct folded_frame *frame);
void folded_names_free(struct folded_names *names);

#endif /* LAWS_STORE_FOLDED_NAMES_H */
