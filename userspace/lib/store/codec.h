/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_CODEC_H
#define LAWS_STORE_CODEC_H

/* A snapshot as its changes since another. Documentation/recordings.md gives the format. */
#include <stdio.h>

#include "store/fields.h"

void encode_changes(FILE *out, const struct section *sections, const struct snapshot *old,
		    const struct snapshot *new);

/* False if the bytes are damaged; @snapshot is then fit only to be freed. */
bool apply_changes(const void *bytes, size_t size, const struct section *sections,
		   struct snapshot *snapshot);

#endif /* LAWS_STORE_CODEC_H */
