/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_CALIBRATE_H
#define LAWS_COLLECT_SAMPLER_CALIBRATE_H

#include "snapshot/snapshot.h"

/* Takes about a second of one CPU, in a network namespace of its own. */
struct calibration calibrate(void);

/* For calibrate(), in that namespace alone. @fd is a socket there. */
bool set_device_up(int fd, const char *name);
double calibrate_gro(int fd);

#endif /* LAWS_COLLECT_SAMPLER_CALIBRATE_H */
