/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_RDMA_PROFILE_H
#define LAWS_STORE_RDMA_PROFILE_H

/* The file that "laws-rdma profile" writes and "laws report --profile" reads. */
#include <stdio.h>

#include "model/rdma_cost.h"

struct json_object;

void rdma_profile_write(FILE *out, const struct rdma_profile *profile);
enum status rdma_profile_read(const char *path, struct rdma_profile *profile, struct error *error);

/* The file's keys, but for its kind and schema. */
void rdma_profile_describe(struct json_object *to, const struct rdma_profile *profile);

#endif /* LAWS_STORE_RDMA_PROFILE_H */
