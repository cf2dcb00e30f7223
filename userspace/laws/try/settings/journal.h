/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TRY_SETTINGS_JOURNAL_H
#define LAWS_TRY_SETTINGS_JOURNAL_H

/*
 * The journal holds a trial's original settings. It is written before the first change, and removed
 * only once they are verified to be back. Only a process that holds the lock may write or remove
 * it, or change a setting. Both are under /run, so they end at a reboot, as the settings do.
 */
#include "laws/try/settings/change.h"

#define JOURNAL_FOLDER "/run/laws-try"
#define JOURNAL_FILE JOURNAL_FOLDER "/journal.json"

enum journal_state {
	JOURNAL_NONE,
	JOURNAL_IN_USE,	  /* a trial is running */
	JOURNAL_LEFT,	  /* a trial ended without restoring its settings */
	JOURNAL_UNCERTAIN /* one of those two; this process is not permitted to tell which */
};

/* Changes nothing, and needs no privileges. */
enum journal_state journal_state(void);

/* The lock lasts until this process, and every child that it forks afterwards, has ended. */
enum status journal_lock(struct error *error);

/* A journal from an earlier boot does not count. */
bool journal_exists(void);

enum status journal_write(const struct change *change, struct error *error);
void journal_remove(void);

/* Fails if the journal is of another network namespace. Call change_free() in any case. */
enum status journal_read(struct change *change, struct error *error);

/* Undoes @change, and removes the journal if that succeeds. */
enum status journal_restore(struct change *change, struct error *error);

#endif /* LAWS_TRY_SETTINGS_JOURNAL_H */
