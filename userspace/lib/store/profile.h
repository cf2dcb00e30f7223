/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_PROFILE_H
#define LAWS_STORE_PROFILE_H

/* The files that --profile reads, which "laws compare --save" and "laws-rdma profile" write. */
#include "store/rdma_profile.h"

#define MAX_SETTINGS 16

/* A value, and half the width of its 95% confidence interval. The margin may be unknown. */
struct estimate {
	double value, margin;
};

struct setting_change {
	char name[96], before[64], after[64];
};

/* The measured effect of a change, in a form that can be applied to another workload. */
struct change_profile {
	/* The share of the links' network overhead that went away; negative if overhead grew. */
	struct estimate share;
	double a_change;   /* the growth of application time, as a share of the same overhead */
	double call_bytes; /* the mean size of the workload's calls, in its busier direction */
	double sent_share; /* the share of the workload's bytes that it sent */
	struct setting_change settings[MAX_SETTINGS];
	size_t nr_settings;
};

/* At most one profile of each kind. Zero it before the first profile_read(). */
struct profiles {
	bool has_change, has_rdma;
	struct change_profile change;
	struct rdma_profile rdma;
};

/* Reads a file of either kind. */
enum status profile_read(const char *path, struct profiles *profiles, struct error *error);

void change_profile_write(FILE *out, const struct change_profile *profile);

/* Adds the list "settings" to a JSON object. */
void change_profile_add_settings(struct json_object *to, const struct change_profile *profile);

#endif /* LAWS_STORE_PROFILE_H */
