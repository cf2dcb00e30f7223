/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_FORMAT_SIZE_H
#define LAWS_UTIL_FORMAT_SIZE_H

#include "util/format.h"

/* A message's size, in powers of 1024: 16 B, 4 KiB, 20.6 KiB. INFINITY is "never". */
struct formatted format_size(double bytes);

#endif /* LAWS_UTIL_FORMAT_SIZE_H */
