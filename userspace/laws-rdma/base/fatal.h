/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_BASE_FATAL_H
#define LAWS_RDMA_BASE_FATAL_H

/*
 * Fatal errors. A benchmark cannot continue after any error, and each server session is a separate
 * process. So an error ends the process, from whichever thread detects it, and the kernel releases
 * its resources.
 */
#include "util/base.h"

/* Prints the message, which must name the cause and the next step, and exits with status 1. */
_Noreturn void fatal(const char *fmt, ...) PRINTF_LIKE(1, 2);

/* Makes fatal() call @handler with the message, after printing it and before exiting. */
void fatal_set_handler(void (*handler)(const char *message));

/* Prints @message on standard error, with control characters escaped. */
void log_error(const char *message);

#endif /* LAWS_RDMA_BASE_FATAL_H */
