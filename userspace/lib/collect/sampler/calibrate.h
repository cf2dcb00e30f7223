/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_CALIBRATE_H
#define LAWS_COLLECT_SAMPLER_CALIBRATE_H

/* Measures on this host the CPU costs that some changes would add, for --calibrate. */
#include "snapshot/snapshot.h"

/* Uses about a second of one CPU. All its traffic stays in a private network namespace. */
struct calibration calibrate(void);

/* Only calibrate() may call these, inside that namespace. @fd is any socket there. */
bool set_device_up(int fd, const char *name);
double calibrate_gro(int fd);

#endif /* LAWS_COLLECT_SAMPLER_CALIBRATE_H */
