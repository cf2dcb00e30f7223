/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_PRIVILEGES_H
#define LAWS_COLLECT_SAMPLER_PRIVILEGES_H

/* This process's capabilities. */
#include <stdbool.h>

#include "util/error.h"

bool has_net_admin(void);

/*
 * With kernel.perf_event_paranoid above 2, Debian's kernels refuse perf_event_open() without
 * CAP_SYS_ADMIN. An event that is already open needs no capability.
 *
 * This gives up CAP_SYS_ADMIN, CAP_PERFMON and CAP_SETPCAP, and fails if CAP_SYS_ADMIN remains.
 * Capabilities belong to a thread, so call it before starting any.
 */
enum status drop_sampling_privileges(struct error *error);

#endif /* LAWS_COLLECT_SAMPLER_PRIVILEGES_H */
