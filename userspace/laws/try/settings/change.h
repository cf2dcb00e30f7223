/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TRY_SETTINGS_CHANGE_H
#define LAWS_TRY_SETTINGS_CHANGE_H

/* A change is a list of settings, each with two values. Every write is verified by reading it back. */
#include "laws/try/settings/kernel.h"
#include "util/format.h"

/* Starts zeroed. A change is made in the order of its items, and undone in reverse. */
struct change {
	const char *name; /* from the catalogue */
	struct item *items;
	size_t count;
	struct kernel kernel;
};

/* The state of all the devices together. */
struct carriers {
	size_t up;
	uint64_t changes;
};

void change_free(struct change *change);

/* Stops at the first failure, so the caller must then call change_undo(). */
enum status change_make(struct change *change, struct error *error);

/* Restores as much as it can. It succeeds if every setting that still exists is as it was. */
enum status change_undo(struct change *change, struct error *error);

/* Fails if a device is gone or renamed, or if someone else has changed one of the settings. */
enum status change_check(struct change *change, bool is_made, struct error *error);

struct carriers change_carriers(struct change *change);

/* A sentence about the devices that change_undo() cannot reach. It is empty if there are none. */
struct sentence change_describe_lost(struct change *change);

/* Whether the change may let TCP send larger packets. */
bool change_enlarges_packets(const struct change *change);

static inline bool item_is_changed(const struct item *item)
{
	return item->before != item->after;
}

/* The name and the value that ethtool, ip or sysctl would take. */
struct formatted item_label(const struct item *item);
struct formatted item_value(const struct item *item, uint32_t value);

#endif /* LAWS_TRY_SETTINGS_CHANGE_H */
