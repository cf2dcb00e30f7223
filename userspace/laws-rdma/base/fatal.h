/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_BASE_FATAL_H
#define LAWS_RDMA_BASE_FATAL_H

/*
 * A measurement cannot go on after any fault, and each session is a process of its own. So a
 * fault ends the process, from whichever thread finds it, and the kernel frees what it held.
 */
#include "util/base.h"

/* The message names the cause and the next step. */
_Noreturn void fatal(const char *fmt, ...) PRINTF_LIKE(1, 2);

/* Has @last_words called with the message, after that has been printed. */
void fatal_set_handler(void (*last_words)(const char *message));

/* To standard error, escaped. */
void log_error(const char *message);

#endif /* LAWS_RDMA_BASE_FATAL_H */
