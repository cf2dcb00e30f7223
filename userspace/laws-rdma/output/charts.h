/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_OUTPUT_CHARTS_H
#define LAWS_RDMA_OUTPUT_CHARTS_H

/* The charts of the HTML page: which of a result's figures are plotted, and on which axes. */
#include <stdio.h>

#include "laws-rdma/model/bench_result.h"

void charts_lop(FILE *out, const struct bench_result *result);
void charts_barrier(FILE *out, const struct bench_result *result);
void charts_channel(FILE *out, const struct bench_result *result);

#endif /* LAWS_RDMA_OUTPUT_CHARTS_H */
