/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_OWNERS_OWNERS_H
#define LAWS_ANALYSIS_OWNERS_OWNERS_H

/* An owner is a process, cgroup or device that CPU time is charged to. It sums one or more rows. */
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
	OWNER_OTHERS, /* several that share one row */
	OWNER_OVERFLOW,
	OWNER_NOBODY,
};

struct owner {
	enum owner_kind kind;
	char *name;
	uint32_t pid;	      /* 0 unless it is a process */
	const char *cgroup;   /* or NULL */
	bool has_descendants; /* it includes the cgroups below that one */
	bool may_be_hidden;   /* it has no row, and a full table or its depth may be why */
	struct limits limits;
	uint64_t quota_ns; /* the time that its quota has paid for, that of others included */
	const struct rdma_device *rdma; /* NULL unless it is an RDMA device */
	const struct history *history;	/* or NULL */
	struct counts counts;
};

/* The owners that were active. They add up to the scope. The interval must outlive them. */
struct owners {
	struct owner *list;
	size_t count;
};

/* The interval must have rows. VIEW_DEVICE ignores the scope. */
void owners_make(struct owners *owners, const struct interval *interval, enum view view,
		 const struct scope *scope);
void owners_free(struct owners *owners);

bool row_is_in_scope(const struct snapshot *end, const struct row_sample *row,
		     const struct scope *scope);

/* Sums the whole scope into one owner. The caller frees its name. */
void owner_of_scope(struct owner *owner, const struct interval *interval,
		    const struct scope *scope);

/* For owners_make(). */
struct owner *add_owner(struct owners *owners, enum owner_kind kind, const char *fmt, ...)
	PRINTF_LIKE(3, 4);
void add_devices(struct owners *owners, const struct interval *interval);

const char *view_name(enum view view);
const char *owner_kind_name(enum owner_kind kind);

#endif /* LAWS_ANALYSIS_OWNERS_OWNERS_H */
