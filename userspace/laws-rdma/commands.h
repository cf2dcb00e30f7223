/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_COMMANDS_H
#define LAWS_RDMA_COMMANDS_H

#include "laws-rdma/request.h"

/* Returns at SIGINT or SIGTERM. */
void serve(const struct request *request);

/* These add to @survey. */
void survey_lop(const struct request *request, struct bench_result *survey);
void survey_barrier(const struct request *request, struct bench_result *survey);
void survey_channel(const struct request *request, struct bench_result *survey);
void survey_profile(const struct request *request, struct bench_result *survey);

#endif /* LAWS_RDMA_COMMANDS_H */
