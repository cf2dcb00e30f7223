/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_FIELDS_H
#define LAWS_STORE_FIELDS_H

/* What a recording keeps of a snapshot. The numbers are the format: never reuse or change one. */
#include <string.h>

#include "snapshot/snapshot.h"

#define MAX_FIELD_ID 512

/* @count numbers of @size bytes each, with consecutive ids. Ids rise within a list. */
struct field {
	unsigned int id, count;
	size_t offset, size;
};

struct section {
	unsigned int id;
	const struct field *fields; /* ends with id 0 */
	size_t size;		    /* of an element */
	size_t most;

	/* In the snapshot: a pointer and a count or, if @fixed, @most elements. */
	size_t array, count;
	bool fixed;

	/* In an element: that many characters or, if @size is 0, a pointer to some. */
	struct text {
		size_t offset, size;
	} texts[2];
	size_t nr_texts;
};

/* Rows are kept apart, so that a reader can pass them over. Each list ends with id 0. */
extern const struct section host_sections[], row_sections[];

/* A section's elements in a snapshot. */
static inline char *section_elements(const struct section *section, const struct snapshot *snapshot,
				     size_t *count)
{
	char *base = (char *)snapshot;

	*count = section->fixed ? section->most : *(size_t *)(base + section->count);
	return section->fixed ? base + section->array : *(char **)(base + section->array);
}

/* A bool, 32 bits or 64. A double goes as its bits. */
static inline uint64_t load_number(const char *at, size_t size)
{
	uint64_t wide;
	uint32_t narrow;

	if (size == sizeof(wide))
		return *(uint64_t *)memcpy(&wide, at, sizeof(wide));
	return size == sizeof(bool) ? *(const bool *)at :
				      *(uint32_t *)memcpy(&narrow, at, sizeof(narrow));
}

/* Whether what was read keeps the promises that the model relies on. */
bool snapshot_is_sound(const struct snapshot *snapshot);

#endif /* LAWS_STORE_FIELDS_H */
