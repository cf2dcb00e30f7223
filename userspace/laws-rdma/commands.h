/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_COMMANDS_H
#define LAWS_RDMA_COMMANDS_H

/* The commands of laws-rdma. Each is in the file of the same name. */
#include "laws-rdma/request.h"

/* Runs until SIGINT or SIGTERM. */
void command_serve(const struct request *request);

/* These run a benchmark and add what they measure to @result. */
void command_lop(const struct request *request, struct bench_result *result);
void command_barrier(const struct request *request, struct bench_result *result);
void command_channel(const struct request *request, struct bench_result *result);
void command_profile(const struct request *request, struct bench_result *result);

/* Fits LoP to the operation that barriers and channels use: an RC write, inline if possible. */
void measure_rc_writes(const struct request *request, struct bench_result *result);

/*
 * Measures the requested designs at every size and, with @overlap, how well each overlaps with
 * computation. Returns the adapter that it used, which stays open.
 */
struct adapter *measure_designs(const struct request *request, bool overlap,
				struct bench_result *result);

#endif /* LAWS_RDMA_COMMANDS_H */
