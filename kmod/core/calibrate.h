/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_CALIBRATE_H
#define LAWS_CALIBRATE_H

#include <linux/cpumask.h>
#include <linux/preempt.h>
#include <linux/smp.h>

/* A function's address, such that the compiler can neither inline nor clone the call. */
#define laws_opaque(fn)                     \
	({                                  \
		typeof(&(fn)) __fn = &(fn); \
		OPTIMIZER_HIDE_VAR(__fn);   \
		__fn;                       \
	})

/* Makes a call with the work that a tracepoint does around it. */
#define laws_as_tracepoint(call)                          \
	do {                                              \
		if (cpu_online(raw_smp_processor_id())) { \
			preempt_disable_notrace();        \
			call;                             \
			preempt_enable_notrace();         \
		}                                         \
	} while (0)

/* Call with the hooks attached and the ledger stopped: the first before owners start, then the second. */
int laws_calibrate(void);
int laws_calibrate_owners(void);

#endif /* LAWS_CALIBRATE_H */
