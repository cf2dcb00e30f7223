/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_PACKETS_H
#define LAWS_PACKETS_H

#include <linux/percpu.h>

/* True from when an interrupt schedules a NIC's NAPI until its poll finishes within the budget. */
DECLARE_PER_CPU(bool, laws_nic_poll_pending);

#endif /* LAWS_PACKETS_H */
