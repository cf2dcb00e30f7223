/* SPDX-License-Identifier: GPL-2.0-only */
/* Helpers for the libFuzzer targets. A sanitizer report or a failed assert() is a failure. */
#ifndef LAWS_FUZZ_H
#define LAWS_FUZZ_H

#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif /* LAWS_FUZZ_H */
