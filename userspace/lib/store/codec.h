/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_CODEC_H
#define LAWS_STORE_CODEC_H

/* Delta encoding of a snapshot against an earlier one. See Documentation/recordings.md. */
#include <stdio.h>

#include "store/fields.h"

void codec_encode(FILE *out, const struct section *sections, const struct snapshot *old,
		  const struct snapshot *new);

/* Returns false if the bytes are damaged. The caller may then only free @snapshot. */
bool codec_apply(const void *bytes, size_t size, const struct section *sections,
		 struct snapshot *snapshot);

#endif /* LAWS_STORE_CODEC_H */
