// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "collect/links.h"
#include "collect/sysfs.h"
#include "laws/try/planner.h"
#include "util/parse.h"

struct item target_item(const struct target *t, enum item_kind kind, const char *name)
{
	struct item item = { kind, t->ifindex };

	APPEND(item.device, "%s", t->name);
	APPEND(item.name, "%s", name);
	return item;
}

bool planner_read(struct planner *p, struct item *item)
{
	int err = kernel_read(&p->change->kernel, item, &item->before);

	if (err != EOPNOTSUPP && err != ENOENT)
		p->error = p->error ?: err;
	item->after = item->before;
	return !err;
}

/* Drivers may reset a port for any setting of theirs but these. A stacked device has no hardware. */
static bool may_reset(const struct planner *p, const struct item *item)
{
	return item_is_changed(item) &&
	       (item->kind == ITEM_FEATURE || item->kind == ITEM_COALESCING) &&
	       !is_one_of(item->name, "tx-tcp-segmentation, tx-tcp6-segmentation, rx-gro") &&
	       FIND(t, p->targets, p->nr_targets, t->ifindex == item->ifindex && t->is_port);
}

void planner_add(struct planner *p, struct item item, uint32_t after)
{
	struct change *c = p->change;

	item.after = after;
	if (FIND(i, c->items, c->count, i->ifindex == item.ifindex && !strcmp(i->name, item.name)))
		return;
	*PUSH(c->items, c->count) = item;
	if (may_reset(p, &item) && !*p->plan->reset.name)
		p->plan->reset = item;
}

void planner_protect(struct planner *p, const struct target *t, enum item_kind kind,
		     const char *name)
{
	struct item item = target_item(t, kind, name);

	if (planner_read(p, &item))
		planner_add(p, item, item.before);
}

struct feature_flags planner_flags(struct planner *p, const struct target *t, const char *name)
{
	struct feature_flags flags;
	int err = kernel_read_feature(&p->change->kernel, t->ifindex, name, &flags);

	p->error = p->error ?: err;
	return flags;
}

bool planner_turn_on(struct planner *p, const struct target *t, const char *name, bool essential)
{
	struct feature_flags flags = planner_flags(p, t, name);
	struct item item = target_item(t, ITEM_FEATURE, name);
	uint32_t after = essential && t->is_port ? REQUESTED | ACTIVE : REQUESTED;

	item.before = flags.requested ? REQUESTED : 0;
	if (flags.changeable && !flags.active && item.before != after)
		planner_add(p, item, after);
	if (essential && t->is_port)
		p->is_supported |= flags.changeable || flags.active;
	return flags.changeable || flags.active;
}

/* The path lacks the ports of a device that --link names, if those are virtual too. */
static bool may_hide_ports(const struct path_device *device)
{
	return (device->is_port || device->sample->kind == NETDEV_BOND) &&
	       !path_exists(NETDEV "/device", "", device->sample->name);
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded. */
static void add_target(struct planner *p, const char *name, bool is_port, int levels_below)
{
	struct dirent **entries = dir_list(NETDEV, "", name);
	struct target target = { .ifindex = if_nametoindex(name), .is_port = is_port };

	for (struct dirent **entry = entries; *entry && levels_below; entry++) {
		if (strncmp((*entry)->d_name, "lower_", strlen("lower_")) != 0)
			continue;
		add_target(p, (*entry)->d_name + strlen("lower_"), true, levels_below - 1);
		target.is_port = false;
	}
	dir_list_free(entries);
	APPEND(target.name, "%s", name);
	if (target.ifindex && !FIND(t, p->targets, p->nr_targets, t->ifindex == target.ifindex))
		*PUSH(p->targets, p->nr_targets) = target;
}

enum status planner_find_targets(struct planner *p, struct error *error)
{
	const struct interval *in = p->request->measured->interval;

	for_each(device, in->devices, in->nr_devices) {
		const struct link_sample *link = device->sample;

		if (!path_includes(in, device) || !link->index)
			continue;
		if (strchr(link->name, '/'))
			return fail(
				error, STATUS_FAILED,
				"%s is in another network namespace. Run 'laws try --no-module' there, or choose a device of this namespace with --link",
				link->name);
		add_target(p, link->name, device->is_port,
			   may_hide_ports(device) ? MAX_NESTING : 0);
	}
	if (!p->nr_targets)
		return fail(error, STATUS_FAILED,
			    "no network device carried the traffic; name one with --link");
	return STATUS_OK;
}
