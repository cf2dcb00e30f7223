/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_INTERRUPTS_H
#define LAWS_INTERRUPTS_H

#include "core/ledger.h"
#include "owners/owners.h"

/*
 * Closes a span in a hard interrupt. Network work there does not belong to the interrupted task, so
 * it goes to the shared account. Call with interrupts off.
 */
static __always_inline void laws_leave_interrupt(enum laws_level level,
						 const struct laws_cost *cost)
{
	struct laws_counts *interrupted = laws_account();

	if (laws_owners_watched() && LAWS_SLOT_STATE(laws_open_slot(level)) > LAWS_STATE_KERNEL)
		laws_set_account(laws_shared_account);
	laws_leave(level, cost);
	laws_set_account(interrupted);
}

#endif /* LAWS_INTERRUPTS_H */
