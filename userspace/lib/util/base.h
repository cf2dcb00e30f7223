/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_BASE_H
#define LAWS_UTIL_BASE_H

/* The utilities that nearly every file needs. */
#include <stdbool.h>

#include "util/clock.h"
#include "util/error.h"
#include "util/memory.h"

#endif /* LAWS_UTIL_BASE_H */
