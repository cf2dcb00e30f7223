/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_RDMA_PROFILE_H
#define LAWS_STORE_RDMA_PROFILE_H

/* The file that "laws-rdma profile" writes and "laws report --profile" reads. */
#include <stdio.h>

#include "model/rdma_cost.h"

struct document;
struct json_object;

extern const struct document_kind rdma_profile_kind;

void rdma_profile_write(FILE *out, const struct rdma_profile *profile);
enum status rdma_profile_read(const char *path, struct rdma_profile *profile, struct error *error);
void rdma_profile_take(struct document *document, struct rdma_profile *profile);

/* The file's keys, but for its kind and schema. */
void rdma_profile_describe(struct json_object *to, const struct rdma_profile *profile);

#endif /* LAWS_STORE_RDMA_PROFILE_H */
