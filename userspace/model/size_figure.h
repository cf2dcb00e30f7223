/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_MODEL_SIZE_FIGURE_H
#define LAWS_MODEL_SIZE_FIGURE_H

#include "model/figure.h"

/* A message's size, in powers of 1024: 16 B, 4 KiB, 20.6 KiB. INFINITY is "never". */
struct figure as_size(double bytes);

#endif /* LAWS_MODEL_SIZE_FIGURE_H */
