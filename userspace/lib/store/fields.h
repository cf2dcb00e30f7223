/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_FIELDS_H
#define LAWS_STORE_FIELDS_H

/* Which members of a snapshot a recording stores, and under which ids. */
#include <string.h>

#include "snapshot/snapshot.h"

/* A number of @size bytes, or an array of @count numbers in which element i has the id @id + i. */
struct field {
	unsigned int id, count;
	size_t offset, size;
};

/* A list in the snapshot, such as its CPUs. */
struct section {
	unsigned int id;
	const struct field *fields; /* in ascending order of id, and ending with id 0 */
	size_t element_size, max_count;
	/* Where the snapshot has the list's pointer and length or, if @embedded, the array itself. */
	size_t array_offset, count_offset;
	bool embedded;
	/* Each is a char[size] or, if size is 0, an allocated string. Its index here is its id. */
	struct text_field {
		size_t offset, size;
	} texts[2];
	size_t nr_texts;
};

/* The rows are stored separately, so that a reader can skip them. Each table ends with id 0. */
extern const struct section host_sections[], row_sections[];

static inline char *section_elements(const struct section *section, const struct snapshot *snapshot,
				     size_t *count)
{
	char *base = (char *)snapshot, *array = base + section->array_offset;

	*count = section->embedded ? section->max_count : *(size_t *)(base + section->count_offset);
	return section->embedded ? array : *(char **)array;
}

/* Reads a bool, a 32-bit number or a 64-bit number. A double is read as its bit pattern. */
static inline uint64_t field_load(const char *at, size_t size)
{
	uint64_t wide;
	uint32_t narrow;

	if (size == sizeof(wide))
		return *(uint64_t *)memcpy(&wide, at, sizeof(wide));
	return size == sizeof(bool) ? *(const bool *)at :
				      *(uint32_t *)memcpy(&narrow, at, sizeof(narrow));
}

/* Whether a decoded snapshot has the ranges and the ordering that the analysis relies on. */
bool snapshot_is_valid(const struct snapshot *snapshot);

#endif /* LAWS_STORE_FIELDS_H */
