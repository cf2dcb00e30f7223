// SPDX-License-Identifier: GPL-2.0-only
#include "store/folded/stack.h"

#define MAX_KERNEL_DEPTH 256

/* The index of the first frame, called f, for which @test holds, or else the number of frames. */
#define FIRST(stack, test)                                                                         \
	({                                                                                         \
		const struct folded_frame *first = FIND(f, (stack)->frames, (stack)->count, test); \
		first ? (size_t)(first - (stack)->frames) : (stack)->count;                        \
	})

static size_t count_kernel_names(const struct folded_stack *s, size_t from, size_t to)
{
	size_t count = 0;

	for (size_t i = from; i < to; i++)
		count += s->frames[i].function->landmark == LANDMARK_KERNEL_LIKE ||
			 s->frames[i].function->landmark == LANDMARK_KERNEL;
	return count;
}

void folded_stack_find_signs(const struct folded_stack *s, struct kernel_signs *signs)
{
	signs->marks |= FIRST(s, f->is_marked && f->function->landmark >= LANDMARK_KERNEL_LIKE) <
			s->count;
	signs->entries |= FIRST(s, f->function->landmark >= LANDMARK_KERNEL) < s->count;
}

int folded_stack_direction(const struct folded_stack *s)
{
	size_t root = FIRST(s, f->function->landmark == LANDMARK_KERNEL_ROOT);

	if (root == s->count)
		return 0;
	return count_kernel_names(s, root, s->count) ? 1 : count_kernel_names(s, 0, root) ? -1 : 0;
}

/*
 * Without any sign of the kernel, a stack may still be a truncated one of the kernel's. It may also
 * be that of a program with a TCP stack of its own, whose functions have the same names.
 */
static size_t guess_kernel_start(const struct folded_stack *s, struct kernel_signs signs)
{
	size_t start = FIRST(s, f->function->landmark == LANDMARK_KERNEL_LIKE);

	if (signs.marks || FIRST(s, f->function->landmark == LANDMARK_USER_ROOT) < s->count)
		return s->count;
	/* Frame 0 may be the name of the process. */
	if (signs.entries && (start > 1 || (!start && s->count > 1)) &&
	    count_kernel_names(s, start, s->count) < 2)
		return s->count;
	return start;
}

/* The index of the outermost kernel frame, or the number of frames if there is none. */
static size_t kernel_start(const struct folded_stack *s, struct kernel_signs signs)
{
	size_t start = FIRST(s, f->function->landmark == LANDMARK_DELIMITER);

	if (start + 1 < s->count)
		return start + 1;
	/* An entry is better evidence than a mark, which some scripts also put on [vdso] and [stack]. */
	start = FIRST(s,
		      f->function->landmark >= LANDMARK_KERNEL && (f->is_marked || !signs.marks));
	if (start == s->count)
		start = FIRST(s, f->is_marked && (f->function->landmark >= LANDMARK_KERNEL_LIKE ||
						  (f->function->is_unnamed &&
						   f == &s->frames[s->count - 1])));
	return start < s->count ? start : guess_kernel_start(s, signs);
}

static struct folded_class classify_user(const struct folded_stack *s)
{
	enum work_part part = PART_UNCLASSIFIED;

	/* Frame 0 may be the name of the process, so it counts only if it is a library's. */
	for (size_t i = s->count; i-- && !part;)
		if (i || s->frames->function->is_unnamed)
			part = s->frames[i].function->in_user;
	return (struct folded_class){
		{ { LAWS_STATE_APP, part } },
		.is_unnamed = !part &&
			      (s->count < 2 || s->frames[s->count - 1].function->is_unnamed),
	};
}

static struct folded_class classify_kernel(const struct folded_stack *s, size_t start)
{
	struct folded_class found = { .in_kernel = true, .is_unnamed = true };
	struct frame frames[MAX_KERNEL_DEPTH];
	size_t count = 0;

	for (size_t i = s->count; i-- > start && count < MAX_KERNEL_DEPTH;) {
		frames[count++] = s->frames[i].function->in_kernel;
		found.is_unnamed &= s->frames[i].function->is_unnamed;
	}
	found.class = classify_stack(frames, count);
	return found;
}

struct folded_class folded_stack_classify(const struct folded_stack *s, struct kernel_signs signs)
{
	size_t start = kernel_start(s, signs);
	struct folded_class found = start < s->count ? classify_kernel(s, start) : classify_user(s);

	/* The idle task runs no application, even where its stack is too short to show the idle loop. */
	if (s->count && s->frames->function->landmark == LANDMARK_IDLE_TASK &&
	    found.class.work.state == LAWS_STATE_APP)
		found.class.work = (struct work){ LAWS_STATE_IDLE };
	return found;
}
