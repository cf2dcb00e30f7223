/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * RHEL 9 has the tracepoints at the end of socket calls, but not ftrace_regs_get_argument(). Its
 * x86-64 trampoline saves the six argument registers all the same, in a struct pt_regs. Every x86-64
 * kernel that has the accessor defines it as a macro.
 */
#ifndef LAWS_FTRACE_ARGUMENT_H
#define LAWS_FTRACE_ARGUMENT_H

#include <linux/ftrace.h>

#if defined(CONFIG_X86_64) && !defined(ftrace_regs_get_argument)
#define ftrace_regs_get_argument(fregs, n) regs_get_kernel_argument(&(fregs)->regs, n)
#endif

#endif /* LAWS_FTRACE_ARGUMENT_H */
