/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_CALLBACKS_H
#define LAWS_CALLBACKS_H

/* These describe a callback that is IPsec's only on some hosts. They are not states. */
#define LAWS_CALLBACK_PCRYPT 0xfe
#define LAWS_CALLBACK_CRYPTD 0xff

/*
 * Returns the state in which a timer, tasklet, work item or interrupt handler runs. That is
 * LAWS_STATE_KERNEL if @function does no network work. Call it with interrupts off.
 */
unsigned int laws_callback_state(const void *function);

#endif /* LAWS_CALLBACKS_H */
