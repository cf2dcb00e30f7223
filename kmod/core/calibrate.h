/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_CALIBRATE_H
#define LAWS_CALIBRATE_H

#include <linux/cpumask.h>
#include <linux/preempt.h>
#include <linux/smp.h>

/*
 * Returns a function's address in a way that keeps the compiler from inlining or cloning the call.
 */
#define laws_opaque(fn)                     \
	({                                  \
		typeof(&(fn)) __fn = &(fn); \
		OPTIMIZER_HIDE_VAR(__fn);   \
		__fn;                       \
	})

/* Wraps @call in the same work that a tracepoint does, so that calibration includes that work. */
#define laws_as_tracepoint(call)                          \
	do {                                              \
		if (cpu_online(raw_smp_processor_id())) { \
			preempt_disable_notrace();        \
			call;                             \
			preempt_enable_notrace();         \
		}                                         \
	} while (0)

/*
 * Call both with the hooks attached: laws_calibrate() with the ledger stopped and before owner
 * accounting is enabled, and laws_calibrate_owners() after. The ledger may be running for the second,
 * so its benchmarks must count nothing but their own time and cost.
 */
int laws_calibrate(void);
int laws_calibrate_owners(void);

#endif /* LAWS_CALIBRATE_H */
