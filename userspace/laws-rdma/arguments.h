/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_ARGUMENTS_H
#define LAWS_RDMA_ARGUMENTS_H

/* laws-rdma's own kinds of value. Each parser returns NULL, or what is wrong and how to mend it. */
#include "laws-rdma/request.h"

const char *parse_between(const char *text, uint64_t least, uint64_t most, uint64_t *number);
const char *parse_size(const char *text, uint64_t most, uint64_t *bytes);
const char *parse_device(const char *text, struct port_spec *choice);
const char *parse_designs(const char *text, unsigned int *designs);
const char *parse_hit_rates(const char *text, struct request *request);

#endif /* LAWS_RDMA_ARGUMENTS_H */
