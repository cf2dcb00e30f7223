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
	signs->marks |= FIRST(s, f->is_marked && f->function->landmark >= LANDMARK_KERNEL) <
			s->count;
	signs->unmarked_roots |= FIRST(s, !f->is_marked && f->function->landmark ==
								   LANDMARK_KERNEL_ROOT) < s->count;
	signs->entries |= FIRST(s, f->function->landmark >= LANDMARK_KERNEL) < s->count;
}

static bool marks_are_complete(struct kernel_signs signs)
{
	return signs.marks && !signs.unmarked_roots;
}

/* An interrupt's handlers and softirqs run inside its entry point. */
static int interrupt_direction(const struct folded_stack *s)
{
	size_t entry = FIRST(s, f->function->landmark == LANDMARK_KERNEL &&
					f->function->in_kernel.role);
	size_t handler = FIRST(s, f->function->landmark == LANDMARK_KERNEL_LIKE &&
					  (f->function->in_kernel.role == FRAME_DEVICE ||
					   f->function->in_kernel.role == FRAME_SOFTIRQ));

	if (entry == s->count || handler == s->count)
		return 0;
	return entry < handler ? 1 : -1;
}

int folded_stack_direction(const struct folded_stack *s)
{
	size_t root = FIRST(s, f->function->landmark == LANDMARK_KERNEL_ROOT);

	if (root == s->count)
		return interrupt_direction(s);
	return count_kernel_names(s, root, s->count) ? 1 : count_kernel_names(s, 0, root) ? -1 : 0;
}

/*
 * Without any sign of the kernel, a stack may still be a truncated one of the kernel's. It may also
 * be that of a program with a TCP stack of its own, whose functions have the same names.
 */
static size_t guess_kernel_start(const struct folded_stack *s, struct kernel_signs signs)
{
	size_t start = FIRST(s, f->function->landmark == LANDMARK_KERNEL_LIKE);

	if (marks_are_complete(signs) ||
	    FIRST(s, f->function->landmark == LANDMARK_USER_ROOT) < s->count)
		return s->count;
	/* Frame 0 may be the name of the process. */
	if (signs.entries && (start > 1 || (!start && s->count > 1)) &&
	    count_kernel_names(s, start, s->count) < 2)
		return s->count;
	return start;
}

/* A stray mark may be on user code, so it needs a kernel name, or marks on all the inner frames. */
static size_t marked_start(const struct folded_stack *s)
{
	size_t start = s->count;
	size_t known = FIRST(s, f->is_marked && f->function->landmark >= LANDMARK_KERNEL_LIKE);

	while (start && s->frames[start - 1].is_marked)
		start--;
	return known < start ? known : start;
}

/* The index of the outermost kernel frame, or the number of frames if there is none. */
static size_t kernel_start(const struct folded_stack *s, struct kernel_signs signs)
{
	size_t start = FIRST(s, f->function->landmark == LANDMARK_DELIMITER), guess;

	if (start + 1 < s->count)
		return start + 1;
	start = FIRST(s, f->function->landmark >= LANDMARK_KERNEL &&
				 (f->is_marked || !marks_are_complete(signs)));
	if (start < s->count)
		return start;
	start = marked_start(s);
	guess = guess_kernel_start(s, signs);
	return guess < start ? guess : start;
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

static bool is_entry(const struct function *f)
{
	return f->landmark >= LANDMARK_KERNEL || f->in_kernel.role ||
	       f->in_kernel.work.state == LAWS_STATE_KERNEL;
}

/* @s starts with the outermost kernel frame. bpftrace may put the user's frames after the kernel's. */
static struct folded_class classify_kernel(const struct folded_stack *s)
{
	size_t end = FIRST(s, f->function->landmark == LANDMARK_SEPARATOR);
	struct folded_class found = {
		.in_kernel = true,
		.is_unnamed = true,
		.has_callers = end > 1,
		.switches = FIRST(s, f->function->switches) < end,
	};
	struct frame frames[MAX_KERNEL_DEPTH];
	size_t count = 0;

	for (size_t i = end; i-- && count < MAX_KERNEL_DEPTH;) {
		frames[count++] = s->frames[i].function->in_kernel;
		found.is_unnamed &= s->frames[i].function->is_unnamed;
	}
	found.is_truncated = !found.is_unnamed && FIRST(s, is_entry(f->function)) >= end;
	found.class = classify_stack(frames, count);
	return found;
}

static bool has_network_function(const struct folded_stack *s)
{
	return FIRST(s, f->function->in_kernel.work.part && !f->function->in_kernel.is_app) <
	       s->count;
}

struct folded_class folded_stack_classify(const struct folded_stack *s, struct kernel_signs signs)
{
	size_t start = kernel_start(s, signs);
	struct folded_class found = start < s->count ?
					    classify_kernel(&(struct folded_stack){
						    s->frames + start, s->count - start }) :
					    classify_user(s);

	/* The idle task runs no application, even where its stack is too short to show the idle loop. */
	if (s->count && s->frames->function->landmark == LANDMARK_IDLE_TASK &&
	    found.class.work.state == LAWS_STATE_APP &&
	    !(found.is_truncated && has_network_function(s)))
		found.class.work = (struct work){ LAWS_STATE_IDLE };
	return found;
}
