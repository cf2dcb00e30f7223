/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TRY_SETTINGS_GUARD_H
#define LAWS_TRY_SETTINGS_GUARD_H

/*
 * The guard is a second process, and the only one that changes settings while it lives. It takes
 * them from the journal, so nothing is changed that the journal could not restore. It restores them
 * if the trial's process ends in any way, or falls silent. If the guard ends first, the trial's
 * process restores them. If both are killed at once, the journal is left for "laws try --restore".
 */
#include "laws/try/settings/journal.h"

#define GUARD_PATIENCE_S 10

struct guard {
	int fd;
};

/* Call this with the lock held and no journal, and before starting a thread. */
enum status guard_start(struct guard *guard, struct error *error);

/* Makes or undoes the change. After the first call, one must follow every GUARD_PATIENCE_S. */
enum status guard_switch(struct guard *guard, bool is_made, struct error *error);

/* Counts as such a call. It fails if the guard has ended. */
enum status guard_reassure(struct guard *guard, struct error *error);

/* Waits for the guard's answer, so it also fails if the guard is still restoring the settings. */
enum status guard_check(struct guard *guard, struct error *error);

/* Makes the change for good, removes the journal and ends the guard, unless it fails. */
enum status guard_keep(struct guard *guard, struct error *error);

/* Restores the settings, by itself if the guard cannot, and ends the guard. */
enum status guard_finish(struct guard *guard, struct change *change, struct error *error);

#endif /* LAWS_TRY_SETTINGS_GUARD_H */
