/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_PROFILE_H
#define LAWS_STORE_PROFILE_H

/* What --profile reads: the file of "laws compare --save", or of "laws-rdma profile". */
#include <stdio.h>

#include "analysis/comparison.h"

struct profiles {
	struct change_profile change;
	struct rdma_profile rdma;
};

/* Fills in whichever kind the file is, and points @what_if to it. */
enum status profile_read(const char *path, struct profiles *profiles, struct what_if *what_if,
			 struct error *error);

void change_profile_write(FILE *out, const struct change_profile *profile);

#endif /* LAWS_STORE_PROFILE_H */
