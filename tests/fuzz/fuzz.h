/* SPDX-License-Identifier: GPL-2.0-only */
/* What the libFuzzer targets share. Beside the sanitizers' reports, a failed assert() is a find. */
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
