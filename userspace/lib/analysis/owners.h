/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_OWNERS_H
#define LAWS_ANALYSIS_OWNERS_H

/* The module's rows, grouped as people think of them. */
#include "analysis/interval.h"

enum view {
	VIEW_NONE,
	VIEW_PROCESS,
	VIEW_CGROUP,
	VIEW_DEVICE,
};

enum owner_kind {
	OWNER_PROCESS,
	OWNER_CGROUP,
	OWNER_DEVICE,
	OWNER_OTHERS, /* many that have no row each */
	OWNER_OVERFLOW,
	OWNER_NOBODY,
};

struct owner {
	enum owner_kind kind;
	char *name;
	uint32_t pid;	    /* or 0 */
	const char *cgroup; /* or NULL */
	struct limits limits;
	const struct rdma_device *rdma; /* if it is one */
	const struct history *history;	/* or NULL */
	struct counts counts;
};

/* Those that did something. They add up to the scope, and the interval must outlive them. */
struct owners {
	struct owner *list;
	size_t count;
};

/* The interval must have rows. VIEW_DEVICE has no scope but the host. */
void owners_make(struct owners *owners, const struct interval *interval, enum view view,
		 const struct scope *scope);
void owners_free(struct owners *owners);

/* The whole scope as one owner, whose name is for free(). */
void owner_of_scope(struct owner *owner, const struct interval *interval,
		    const struct scope *scope);

/* For owners_make(). */
struct owner *add_owner(struct owners *owners, enum owner_kind kind, const char *fmt, ...)
	PRINTF_LIKE(3, 4);
void add_devices(struct owners *owners, const struct interval *interval);

const char *view_name(enum view view);
const char *owner_kind_name(enum owner_kind kind);

#endif /* LAWS_ANALYSIS_OWNERS_H */
