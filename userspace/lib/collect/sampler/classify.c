// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "collect/sampler/classify.h"

#define NAME_SIZE 128

/* fnmatch() is slow, so most patterns are first ruled out by their literal characters. */
static bool matches_one(const char *pattern, size_t length, const char *name)
{
	char copy[NAME_SIZE];
	size_t same = 0, literal;

	while (same < length && pattern[same] == name[same])
		same++;
	if (same == length)
		return !name[same];
	if (!strchr("*?[", pattern[same]))
		return false;
	literal = pattern[same] == '*' ? strcspn(pattern + same + 1, "*?[ ") : 0;
	if (!memmem(name, strlen(name), pattern + same + 1, literal))
		return false;
	snprintf(copy, sizeof(copy), "%.*s", (int)length, pattern);
	return !fnmatch(copy, name, 0);
}

bool matches_patterns(const char *patterns, const char *name)
{
	for (size_t length; *patterns; patterns += length + !!patterns[length]) {
		length = strcspn(patterns, " ");
		if ((*patterns == '<') == (*name == '<') && matches_one(patterns, length, name))
			return true;
	}
	return false;
}

struct frame classify_symbol(const char *symbol, const char *module)
{
	char name[NAME_SIZE], owner[NAME_SIZE];
	struct frame found = {};

	/* Drop leading underscores, and suffixes from the compiler such as .isra.0 and .cold. */
	symbol += strspn(symbol, "_");
	snprintf(name, sizeof(name), "%.*s", (int)strcspn(symbol, "."), symbol);
	snprintf(owner, sizeof(owner), "<%s>", module ?: "");

	for (const struct frame_rule *rule = frame_rules; rule->patterns; rule++) {
		const struct frame *match = &rule->frame;

		if (!matches_patterns(rule->patterns, name) &&
		    !(module && matches_patterns(rule->patterns, owner)))
			continue;
		if (!found.work.part) {
			found.is_app = match->is_app;
			found.leaf = match->leaf;
		}
		found.work.state = found.work.state ?: match->work.state;
		found.work.part = found.work.part ?: match->work.part;
		found.work.unit = found.work.unit ?: match->work.unit;
		found.work.subpart = found.work.subpart ?: match->work.subpart;
		found.role = found.role ?: match->role;
		found.device = found.device ?: match->device;
		found.polled_unit = found.polled_unit ?: match->polled_unit;
		found.polls |= match->polls;
		found.is_mitigation |= match->is_mitigation;
	}
	return found;
}

enum work_part classify_library(const char *file)
{
	struct frame frame = classify_symbol("", file);

	return frame.is_app ? frame.work.part : PART_UNCLASSIFIED;
}

/* @frames starts with the frame that decided the state. */
static enum shared_code shared_code_of(const struct frame *frames, size_t count)
{
	const struct frame *entry = FIND(frame, frames, count, frame->role);

	if (!entry || entry->role != FRAME_SOFTIRQ)
		return entry && entry->role == FRAME_DEVICE ? SHARED_DEVICE_IRQ : SHARED_NONE;
	entry = FIND(frame, entry, count - (size_t)(entry - frames),
		     frame->role && frame->role != FRAME_SOFTIRQ);
	if (!entry || entry->role == FRAME_IDLE)
		return SHARED_SOFTIRQ_IN_TASK;
	if (entry->role == FRAME_IRQ_ENTRY)
		return SHARED_NONE;
	return entry->role == FRAME_DEVICE ? SHARED_SOFTIRQ_AFTER_DEVICE : SHARED_SOFTIRQ_AFTER_IPI;
}

/* What the frames of a stack have decided so far, from the innermost outwards. */
struct walk {
	struct work work;
	enum work_part app_part;
	enum work_unit polled_unit;
	enum frame_device device;
	bool has_callee; /* there was a frame other than a mitigation */
};

static void walk_frame(struct walk *w, const struct frame *frame, bool is_leaf)
{
	/* Before Linux 6.5, splice calls the file's read code, which then copies nothing. */
	if (frame->work.part == PART_SPLICE && w->app_part == PART_FILE_COPY)
		w->app_part = PART_SPLICE;
	else if (frame->is_app && (!w->has_callee || !frame->leaf))
		w->app_part = w->app_part ?: frame->work.part;
	else if (!frame->is_app)
		w->work.part = w->work.part ?: frame->work.part;

	if (frame->polls && !is_leaf)
		w->work.unit = w->work.unit ?: w->polled_unit ?: PER_BUFFER_IN;
	w->work.unit = w->work.unit ?: frame->work.unit;
	w->polled_unit = frame->polled_unit ?: w->polled_unit;
	/* The outermost wins, because a lock inside the IOMMU's code would go with the IOMMU. */
	w->work.subpart = frame->work.subpart ?: w->work.subpart;
	w->device = w->device ?: frame->device;
	w->has_callee |= !frame->is_mitigation;
}

/*
 * Classifies an interrupt or a softirq that did not enter the network stack.
 *
 * The CPU clock cannot fire while interrupts are off. A sample that is due in a handler then lands
 * at the start of the softirqs that follow, so it counts as shared code too.
 */
static struct stack_class classify_interrupt(const struct walk *w, enum shared_code through,
					     bool is_leaf)
{
	struct work network = { LAWS_STATE_NET_IRQ, w->work.part ?: PART_DRIVER,
				w->work.unit ?: PER_INTERRUPT, w->work.subpart };

	if (w->device == DEVICE_NIC)
		return (struct stack_class){ network, through };
	if (w->device || !through || (through != SHARED_DEVICE_IRQ && !is_leaf))
		return (struct stack_class){ { LAWS_STATE_KERNEL }, through };
	if (through == SHARED_SOFTIRQ_IN_TASK)
		network.state = LAWS_STATE_NET_RX;
	return (struct stack_class){ network, through, true };
}

struct stack_class classify_stack(const struct frame *frames, size_t count)
{
	struct walk w = {};

	for (size_t i = 0; i < count; i++) {
		const struct frame *frame = &frames[i];

		if (frame->work.part == PART_MEASURING)
			return (struct stack_class){ { LAWS_STATE_APP, PART_MEASURING } };
		walk_frame(&w, frame, !i);
		/* Whatever called the network stack's entry point is not network overhead. */
		if (frame->work.state > LAWS_STATE_KERNEL) {
			w.work.state = frame->work.state;
			return (struct stack_class){ w.work, shared_code_of(frame, count - i) };
		}
		if (frame->role == FRAME_IDLE)
			return (struct stack_class){ { LAWS_STATE_IDLE } };
		if (frame->role)
			return classify_interrupt(&w, shared_code_of(frame, count - i), !i);
		if (frame->work.state)
			return (struct stack_class){ { frame->work.state, w.app_part } };
	}
	/* Of the application's system calls, only those for connections are told apart. */
	if (w.app_part == PART_SYSCALL && w.work.unit == PER_CONNECTION)
		return (struct stack_class){ { LAWS_STATE_APP, PART_SYSCALL, PER_CONNECTION } };
	return (struct stack_class){ { LAWS_STATE_APP, w.app_part } };
}
