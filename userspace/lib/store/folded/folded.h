/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_FOLDED_FOLDED_H
#define LAWS_STORE_FOLDED_FOLDED_H

/* Reads a CPU profile in the folded-stack format of flame graphs, and classifies its stacks. */
#include "snapshot/work.h"

#define MAX_FOLDED_MIB 256

/* All weights are in the file's own unit, such as samples or cycles. */
struct folded_profile {
	double overhead[NR_PARTS][NR_UNITS][NR_SUBPARTS];
	double application[NR_PARTS];
	double idle;
	double in_user;	       /* the application time that is in user space */
	double unnamed_user;   /* the part of in_user that is in functions without names */
	double unnamed_kernel; /* the application time that is in kernel stacks without names */
	double truncated;      /* the busy time in kernel stacks that are cut short */
	double period; /* the weight of one sample, which may be an estimate, or NAN if unknown */
	size_t nr_stacks;
	size_t nr_skipped, first_skipped; /* lines of other text; the second is a line number */
};

/* Reads a file, or standard input if @path is "-". */
enum status folded_read(const char *path, struct folded_profile *profile, struct error *error);

/* The same for a file's contents. Messages call the file @name. */
enum status folded_parse(const void *bytes, size_t size, const char *name,
			 struct folded_profile *profile, struct error *error);

#endif /* LAWS_STORE_FOLDED_FOLDED_H */
