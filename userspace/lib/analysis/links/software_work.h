/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_LINKS_SOFTWARE_WORK_H
#define LAWS_ANALYSIS_LINKS_SOFTWARE_WORK_H

/* The work that the stack samples show the kernel doing itself, although a NIC could do it. */
#include "util/base.h"

/* Each share is of the samples of network overhead. It is 0 unless it is large enough to be sure of. */
struct software_work {
	double segmentation, tx_checksums, rx_checksums;
	bool encrypts_packets; /* as WireGuard and IPsec do; only single frames can be encrypted */
};

struct measurements;

/* @host must have its breakdown. */
struct software_work software_work_of(const struct measurements *host);

#endif /* LAWS_ANALYSIS_LINKS_SOFTWARE_WORK_H */
