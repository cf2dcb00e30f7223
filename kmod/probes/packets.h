/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_PACKETS_H
#define LAWS_PACKETS_H

#include <linux/percpu.h>

/* An interrupt has scheduled a NIC's NAPI, whose poll has yet to finish. */
DECLARE_PER_CPU(bool, laws_nic_waiting);

#endif /* LAWS_PACKETS_H */
