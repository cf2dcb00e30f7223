/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ACCOUNTS_H
#define LAWS_ACCOUNTS_H

#include "core/ledger.h"

struct laws_row;

/*
 * The shared account holds deferred work whose owner is not known. The unowned account holds idle
 * time and host-wide counters.
 */
extern struct laws_counts __percpu *laws_shared_account;
#define laws_unowned_account (&laws_cpu.counts)

/*
 * Returns this CPU's account for a row and a device. It may evict another account, but never the
 * current one or @keep. Call with interrupts off.
 */
struct laws_counts __percpu *laws_account_get(struct laws_row *row, u32 device,
					      const struct laws_counts __percpu *keep);

int laws_accounts_alloc(void);
void laws_accounts_free(void);

#endif /* LAWS_ACCOUNTS_H */
