/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_SPOOL_H
#define LAWS_OUTPUT_SPOOL_H

/* Pieces of output that wait in a temporary file, because together they could fill the memory. */
#include <stdio.h>

#include "util/base.h"

/* Starts zeroed. */
struct spool {
	FILE *file; /* write a piece here, and then call spool_end_piece() */
	off_t *ends;
	size_t count;
};

enum status spool_open(struct spool *spool, struct error *error);
enum status spool_end_piece(struct spool *spool, struct error *error);

/* Pieces are numbered from 0. Write no more of them after this. */
void spool_copy(const struct spool *spool, size_t number, FILE *out);

/* This fails if a copy was incomplete. If @status is a failure, that is what this returns. */
enum status spool_close(struct spool *spool, enum status status, struct error *error);

#endif /* LAWS_OUTPUT_SPOOL_H */
