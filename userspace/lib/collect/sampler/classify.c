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

static bool matches(const char *patterns, const char *name)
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

		if (!matches(rule->patterns, name) && !(module && matches(rule->patterns, owner)))
			continue;
		if (!found.work.part) {
			found.is_app = match->is_app;
			found.leaf = match->leaf;
		}
		found.work.state = found.work.state ?: match->work.state;
		found.work.part = found.work.part ?: match->work.part;
		found.work.unit = found.work.unit ?: match->work.unit;
		found.role = found.role ?: match->role;
	}
	return found;
}

enum work_part classify_library(const char *file)
{
	struct frame frame = classify_symbol("", file);

	return frame.is_app ? frame.work.part : PART_UNCLASSIFIED;
}

/*
 * Whether a timer sample was delayed by a device interrupt. The timer cannot fire while
 * interrupts are off, so a sample that is due in the handler lands at the start of the
 * softirqs that follow. An interrupt that is followed by softirqs is usually a NIC's.
 */
static bool is_delayed_by_irq(const struct frame *frames, size_t count)
{
	for (size_t i = 1; i < count && frames[0].role == FRAME_SOFTIRQ; i++)
		if (frames[i].role > FRAME_PLAIN && frames[i].role != FRAME_SOFTIRQ)
			return frames[i].role == FRAME_DEVICE;
	return false;
}

struct work classify_stack(const struct frame *frames, size_t count)
{
	enum work_part app_part = PART_UNCLASSIFIED;
	struct work work = {};

	if (is_delayed_by_irq(frames, count))
		return (struct work){ LAWS_STATE_NET_IRQ, PART_DRIVER, PER_INTERRUPT };

	for_each(frame, frames, count) {
		if (frame->work.part == PART_MEASURING)
			return (struct work){ LAWS_STATE_APP, PART_MEASURING };
		/* Before Linux 6.5, splice calls the file's read code, which then copies nothing. */
		if (frame->work.part == PART_SPLICE && app_part == PART_FILE_COPY)
			app_part = PART_SPLICE;
		else if (frame->is_app && (frame == frames || !frame->leaf))
			app_part = app_part ?: frame->work.part;
		else if (!frame->is_app)
			work.part = work.part ?: frame->work.part;
		work.unit = work.unit ?: frame->work.unit;
		/* Whatever called the network stack's entry point is not network overhead. */
		if (frame->work.state > LAWS_STATE_KERNEL) {
			work.state = frame->work.state;
			return work;
		}
		if (frame->role)
			return (struct work){ frame->role == FRAME_IDLE ? LAWS_STATE_IDLE :
									  LAWS_STATE_KERNEL };
		if (frame->work.state)
			return (struct work){ frame->work.state, app_part };
	}
	return (struct work){ LAWS_STATE_APP, app_part };
}
