/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_FOLDED_STACK_H
#define LAWS_STORE_FOLDED_STACK_H

/* One folded stack: which of its frames are the kernel's, and what work it was doing. */
#include "store/folded/names.h"

struct folded_stack {
	struct folded_frame
		*frames; /* the outermost first, unless the file has them the other way */
	size_t count;
};

/* The signs of the kernel that a profile has. A stack without them is then in user space. */
struct kernel_signs {
	bool marks;	     /* the kernel's entry points are marked */
	bool unmarked_roots; /* some are not, so the lack of a mark proves nothing */
	bool entries;	     /* stacks reach back to where the kernel was entered */
};

struct folded_class {
	struct stack_class class;
	bool in_kernel, is_unnamed;
	bool is_truncated; /* its kernel frames do not reach back to an entry point */
	bool has_callers;  /* it has more than one kernel frame */
	bool switches;	   /* it is inside the scheduler */
};

void folded_stack_find_signs(const struct folded_stack *stack, struct kernel_signs *signs);

/* Returns 1 if the outermost frame comes first, -1 if the innermost does, and 0 if it cannot tell. */
int folded_stack_direction(const struct folded_stack *stack);

struct folded_class folded_stack_classify(const struct folded_stack *stack,
					  struct kernel_signs signs);

#endif /* LAWS_STORE_FOLDED_STACK_H */
