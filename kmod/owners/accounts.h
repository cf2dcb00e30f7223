/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ACCOUNTS_H
#define LAWS_ACCOUNTS_H

#include "core/ledger.h"

struct laws_row;

extern struct laws_counts __percpu *laws_shared_account;
#define laws_unowned_account (&laws_cpu.counts)

/*
 * These need interrupts off. The first returns this CPU's account for a row and a device. It may
 * close another to make room, but neither the current one nor @spare.
 */
struct laws_counts __percpu *laws_account_for(struct laws_row *row, u32 device,
					      const struct laws_counts __percpu *spare);

int laws_accounts_alloc(void);
void laws_accounts_free(void);

#endif /* LAWS_ACCOUNTS_H */
