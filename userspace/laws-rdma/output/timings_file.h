/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_OUTPUT_TIMINGS_FILE_H
#define LAWS_RDMA_OUTPUT_TIMINGS_FILE_H

/* The raw timings of the LoP experiment, from which it can be fitted again. */
#include <stdio.h>

#include "laws-rdma/model/bench_result.h"

void timings_write(FILE *out, const struct bench_result *result);

/* Fills in and fits an empty @survey, which needs result_free() even after a failure. */
enum status timings_read(const char *path, struct bench_result *result, struct error *error);

#endif /* LAWS_RDMA_OUTPUT_TIMINGS_FILE_H */
