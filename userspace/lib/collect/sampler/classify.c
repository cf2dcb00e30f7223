// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "collect/sampler/classify.h"

#define NAME_SIZE 128

/* Most patterns are told apart from @name by their plain characters, which is far quicker. */
static bool matches_one(const char *pattern, size_t length, const char *name)
{
	char copy[NAME_SIZE];
	size_t same = 0, plain;

	while (same < length && pattern[same] == name[same])
		same++;
	if (same == length)
		return !name[same];
	if (!strchr("*?[", pattern[same]))
		return false;
	plain = pattern[same] == '*' ? strcspn(pattern + same + 1, "*?[ ") : 0;
	if (!memmem(name, strlen(name), pattern + same + 1, plain))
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

	/* The compiler adds such endings as .isra.0 and .cold. */
	symbol += strspn(symbol, "_");
	snprintf(name, sizeof(name), "%.*s", (int)strcspn(symbol, "."), symbol);
	snprintf(owner, sizeof(owner), "<%s>", module ?: "");

	for (const struct frame_rule *rule = frame_rules; rule->patterns; rule++) {
		const struct frame *says = &rule->frame;

		if (!matches(rule->patterns, name) && !(module && matches(rule->patterns, owner)))
			continue;
		if (!found.work.part) {
			found.of_app = says->of_app;
			found.leaf = says->leaf;
		}
		found.work.state = found.work.state ?: says->work.state;
		found.work.part = found.work.part ?: says->work.part;
		found.work.unit = found.work.unit ?: says->work.unit;
		found.role = found.role ?: says->role;
	}
	return found;
}

enum work_part classify_library(const char *file)
{
	struct frame frame = classify_symbol("", file);

	return frame.of_app ? frame.work.part : PART_UNCLASSIFIED;
}

/*
 * A timer cannot fire while interrupts are off, so a sample that falls in a device's handler lands
 * where the softirqs after it begin. One that is followed by softirqs is mostly a NIC's.
 */
static bool is_late(const struct frame *frames, size_t count)
{
	for (size_t i = 1; i < count && frames[0].role == FRAME_SOFTIRQ; i++)
		if (frames[i].role > FRAME_PLAIN && frames[i].role != FRAME_SOFTIRQ)
			return frames[i].role == FRAME_DEVICE;
	return false;
}

struct work classify_stack(const struct frame *frames, size_t count)
{
	enum work_part of_app = PART_UNCLASSIFIED;
	struct work work = {};

	if (is_late(frames, count))
		return (struct work){ LAWS_STATE_NET_IRQ, PART_DRIVER, PER_INTERRUPT };

	for_each(frame, frames, count) {
		if (frame->work.part == PART_MEASURING)
			return (struct work){ LAWS_STATE_APP, PART_MEASURING };
		/* Before Linux 6.5, splicing goes through a file's read code, which then copies nothing. */
		if (frame->work.part == PART_SPLICE && of_app == PART_FILE_COPY)
			of_app = PART_SPLICE;
		else if (frame->of_app && (frame == frames || !frame->leaf))
			of_app = of_app ?: frame->work.part;
		else if (!frame->of_app)
			work.part = work.part ?: frame->work.part;
		work.unit = work.unit ?: frame->work.unit;
		/* What called the stack's entry is no part of o. */
		if (frame->work.state > LAWS_STATE_KERNEL) {
			work.state = frame->work.state;
			return work;
		}
		if (frame->role)
			return (struct work){ frame->role == FRAME_IDLE ? LAWS_STATE_IDLE :
									  LAWS_STATE_KERNEL };
		if (frame->work.state)
			return (struct work){ frame->work.state, of_app };
	}
	return (struct work){ LAWS_STATE_APP, of_app };
}
