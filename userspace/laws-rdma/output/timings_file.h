/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_OUTPUT_TIMINGS_FILE_H
#define LAWS_RDMA_OUTPUT_TIMINGS_FILE_H

/* The file of raw LoP timings that "lop --save" writes and "lop --from" fits again. */
#include <stdio.h>

#include "laws-rdma/model/bench_result.h"

void timings_write(FILE *out, const struct bench_result *result);

/* Reads the file into an empty @result and fits it. Call result_free() even after a failure. */
enum status timings_read(const char *path, struct bench_result *result, struct error *error);

#endif /* LAWS_RDMA_OUTPUT_TIMINGS_FILE_H */
