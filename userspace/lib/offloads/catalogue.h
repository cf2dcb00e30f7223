/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_CATALOGUE_H
#define LAWS_OFFLOADS_CATALOGUE_H

/* The changes that a host could make. They are listed in catalogue.def. */
#include "offloads/prediction.h"

extern const struct offload_rule catalogue[]; /* ends with a row that has no name */

/* Finds a row by its name or title, ignoring case and separators. Returns NULL if there is none. */
const struct offload_rule *catalogue_find(const char *name);

/* Cuts the next name from a *@list that a person typed, and returns it, or NULL at the end. */
const char *catalogue_next_name(char **list);

/* A set of rules has one bit for each row. */
static inline uint64_t catalogue_bit(const struct offload_rule *rule)
{
	return UINT64_C(1) << (rule - catalogue);
}

/* The names that JSON uses. */
const char *requirement_name(enum requirement requirement);
const char *applicability_name(enum applicability applicability);

#endif /* LAWS_OFFLOADS_CATALOGUE_H */
