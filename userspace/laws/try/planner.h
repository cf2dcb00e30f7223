/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TRY_PLANNER_H
#define LAWS_TRY_PLANNER_H

/* What the recipes are written with: the devices to change, and the steps that add their settings. */
#include "laws/try/recipes.h"

/* A device that the traffic passes through. */
struct target {
	char name[LINK_NAME_SIZE];
	unsigned int ifindex;
	bool is_port;
};

struct planner {
	const struct recipe_request *request;
	struct trial_plan *plan;
	struct change *change;	/* the plan's */
	struct target *targets; /* each follows those that it is stacked on */
	size_t nr_targets;
	bool is_ipv6;
	bool is_supported;    /* some port has the setting, whether it is on or off */
	const char *obstacle; /* why there can be no trial; may be NULL */
	int error;	      /* from reading a device */
};

struct item target_item(const struct target *t, enum item_kind kind, const char *name);

/* Returns false if the device has no such setting. */
bool planner_read(struct planner *p, struct item *item);

void planner_add(struct planner *p, struct item item, uint32_t after);

/* Has a setting restored that the kernel or a driver may alter along with another. */
void planner_protect(struct planner *p, const struct target *t, enum item_kind kind,
		     const char *name);

struct feature_flags planner_flags(struct planner *p, const struct target *t, const char *name);

/*
 * Turns a feature on if it is off, and returns whether the device has it. The trial fails unless an
 * @essential one becomes active. On a stacked device that depends on the ports, so it is not checked.
 */
bool planner_turn_on(struct planner *p, const struct target *t, const char *name, bool essential);

enum status planner_find_targets(struct planner *p, struct error *error);

#endif /* LAWS_TRY_PLANNER_H */
