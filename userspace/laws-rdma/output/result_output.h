/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_OUTPUT_RESULT_OUTPUT_H
#define LAWS_RDMA_OUTPUT_RESULT_OUTPUT_H

/* Prints a benchmark's result as text, JSON or HTML. Only the parts that were measured appear. */
#include <stdio.h>

#include "laws-rdma/model/bench_result.h"
#include "output/style.h"

struct json_object;

void text_result(FILE *out, const struct bench_result *result, struct style style);
void json_result(FILE *out, const struct bench_result *result);
void html_result(FILE *out, const struct bench_result *result);

/* Writes the raw LoP timings, for "lop --save". */
void timings_write(FILE *out, const struct bench_result *result);

/* Reads that file into an empty @result and fits it. Call result_free() even after a failure. */
enum status timings_read(const char *path, struct bench_result *result, struct error *error);

/* Adds the test conditions, such as the device and the number of peers. */
void json_add_conditions(struct json_object *to, const struct bench_result *result);

#endif /* LAWS_RDMA_OUTPUT_RESULT_OUTPUT_H */
