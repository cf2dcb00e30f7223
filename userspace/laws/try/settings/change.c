// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "laws/try/settings/change.h"

/* Undoing one setting can alter another, and a driver may be busy for a moment. */
#define UNDO_PASSES 5
#define BUSY_PAUSE_US 250000

void change_free(struct change *c)
{
	kernel_close(&c->kernel);
	free(c->items);
	*c = (struct change){};
}

struct formatted item_label(const struct item *item)
{
	static const char *const short_names[][2] = {
		{ "tx-tcp-segmentation", "tso" },
		{ "tx-scatter-gather", "sg" },
		{ "rx-gro", "gro" },
		{ "rx-lro", "lro" },
		{ "rx-ntuple-filter", "ntuple" },
	};
	const char *name = item->kind == ITEM_QUEUE ? "rps_flow_cnt" : item->name;
	struct formatted label = {};

	for (size_t i = 0; i < ARRAY_SIZE(short_names); i++)
		if (!strcmp(name, short_names[i][0]))
			name = short_names[i][1];
	APPEND(label.text, "%s", name);
	return label;
}

struct formatted item_value(const struct item *item, uint32_t value)
{
	bool is_held_off = value == REQUESTED && item->after == (REQUESTED | ACTIVE);
	struct formatted text = {};

	if (item->kind == ITEM_FEATURE)
		APPEND(text.text, "%s", is_held_off ? "off [requested on]" : value ? "on" : "off");
	else
		APPEND(text.text, "%u", value);
	return text;
}

static struct sentence describe(const struct item *item)
{
	return format_text("%s%s%s", item_label(item).text, item->ifindex ? " of " : "",
			   item->device);
}

static uint32_t target_of(const struct item *item, bool is_made)
{
	return is_made ? item->after : item->before;
}

/* Whether a feature that is only requested is also active depends on other settings. */
static bool has_value(const struct item *item, uint32_t now, uint32_t target)
{
	return item->kind == ITEM_FEATURE && target == REQUESTED ? now & REQUESTED : now == target;
}

static enum status fail_gone(const struct item *item, struct error *error)
{
	if (item->kind == ITEM_QUEUE && if_nametoindex(item->device) == item->ifindex)
		return fail(error, STATUS_FAILED,
			    "the queue %s of %s has disappeared; run the trial again", item->name,
			    item->device);
	return fail(error, STATUS_FAILED,
		    "%s has disappeared; 'ip link' lists the devices that are left", item->device);
}

static enum status fail_access(struct change *c, const struct item *item, const char *verb, int err,
			       struct error *error)
{
	const char *explanation = *c->kernel.explanation ? c->kernel.explanation : strerror(err);

	if (err == ENODEV)
		return fail_gone(item, error);
	if (err == EPERM || err == EACCES || err == EROFS)
		return fail(
			error, STATUS_NOT_PERMITTED,
			"not permitted to %s %s (%s); run laws as root on the host, not in a restricted container",
			verb, describe(item).text, explanation);
	return fail(error, STATUS_FAILED, "the driver refuses to %s %s (%s); 'dmesg' may say why",
		    verb, describe(item).text, explanation);
}

static bool is_same_group(const struct item *x, const struct item *y)
{
	return x->kind == y->kind && x->ifindex == y->ifindex;
}

/*
 * Writes those settings of one kind and device that differ from their targets. The kernel consults
 * the driver only if a feature's request changes, so with @insist a request that is already right,
 * but has had no effect, is withdrawn and made again.
 */
static enum status write_group(struct change *c, const struct item *group, bool is_made,
			       bool insist, struct error *error)
{
	struct assignment *writes = NULL, *withdrawals = NULL;
	size_t nr_writes = 0, nr_withdrawals = 0;
	int err = 0;

	for_each(item, c->items, c->count) {
		uint32_t now, target = target_of(item, is_made);

		if (!is_same_group(item, group) || (is_made && !item_is_changed(item)) ||
		    kernel_read(&c->kernel, item, &now) || has_value(item, now, target))
			continue;
		*PUSH(writes, nr_writes) = (struct assignment){ item, target };
		if (insist && item->kind == ITEM_FEATURE && !((now ^ target) & REQUESTED))
			*PUSH(withdrawals, nr_withdrawals) = (struct assignment){ item, ~target };
	}
	err = kernel_write(&c->kernel, withdrawals, nr_withdrawals) ?:
		      kernel_write(&c->kernel, writes, nr_writes);
	if (err && writes)
		group = writes->item;
	free(writes);
	free(withdrawals);
	/* The previous attempt may have been killed before this step, so it is never left out. */
	for_each(item, c->items, c->count)
		if (is_same_group(item, group))
			err = err ?: kernel_refresh_connections(item);
	if (!err || (err == ENODEV && !is_made))
		return STATUS_OK;
	return fail_access(c, group, is_made ? "change" : "restore", err, error);
}

static bool starts_group(const struct change *c, const struct item *item)
{
	return FIND(first, c->items, c->count, is_same_group(first, item)) == item;
}

/* Returns the first setting that cannot be read, or does not have its target. */
static const struct item *find_difference(struct change *c, bool is_made, bool skip_gone,
					  uint32_t *now, int *err)
{
	for_each(item, c->items, c->count) {
		if (is_made && !item_is_changed(item))
			continue;
		*err = kernel_read(&c->kernel, item, now);
		if (*err ? *err != ENODEV || !skip_gone :
			   !has_value(item, *now, target_of(item, is_made)))
			return item;
	}
	return NULL;
}

static enum status verify(struct change *c, bool is_made, struct error *error)
{
	uint32_t now;
	int err;
	const struct item *item = find_difference(c, is_made, !is_made, &now, &err);

	if (!item)
		return STATUS_OK;
	if (err)
		return fail_access(c, item, "read", err, error);
	return fail(
		error, STATUS_FAILED,
		"the driver ignores the request to set %s to %s, and it is %s; %s",
		describe(item).text, item_value(item, target_of(item, is_made)).text,
		item_value(item, now).text,
		item->kind == ITEM_FEATURE ?
			"an XDP program or another feature may prevent it, and 'dmesg' may say which" :
			"'dmesg' may say why");
}

enum status change_make(struct change *c, struct error *error)
{
	enum status status = STATUS_OK;

	for_each(item, c->items, c->count)
		if (!status && starts_group(c, item))
			status = write_group(c, item, true, true, error);
	return status ?: verify(c, true, error);
}

enum status change_undo(struct change *c, struct error *error)
{
	enum status status = STATUS_FAILED;

	for (int pass = 0; status && pass < UNDO_PASSES; pass++) {
		if (pass > 1)
			usleep(BUSY_PAUSE_US);
		status = STATUS_OK;
		for (size_t i = c->count; i--;)
			if (starts_group(c, &c->items[i]))
				status = write_group(c, &c->items[i], false, pass, error) ?: status;
		status = status ?: verify(c, false, error);
	}
	return status;
}

static bool starts_device(const struct change *c, const struct item *item)
{
	return item->ifindex &&
	       FIND(first, c->items, c->count, first->ifindex == item->ifindex) == item;
}

enum status change_check(struct change *c, bool is_made, struct error *error)
{
	const struct item *differing;
	struct device_state device;
	uint32_t now;
	int err;

	for_each(item, c->items, c->count)
		if (starts_device(c, item) &&
		    !kernel_read_device(&c->kernel, item->ifindex, &device) &&
		    strcmp(device.name, item->device) != 0)
			return fail(error, STATUS_FAILED,
				    "%s was renamed to %s; run the trial again", item->device,
				    device.name);
	differing = find_difference(c, is_made, false, &now, &err);
	if (!differing)
		return STATUS_OK;
	if (err)
		return fail_access(c, differing, "read", err, error);
	return fail(
		error, STATUS_FAILED,
		"another program or the driver has set %s to %s; run the trial when nothing else configures the device",
		describe(differing).text, item_value(differing, now).text);
}

struct carriers change_carriers(struct change *c)
{
	struct carriers sum = {};
	struct device_state device;

	for_each(item, c->items, c->count) {
		if (!starts_device(c, item) ||
		    kernel_read_device(&c->kernel, item->ifindex, &device))
			continue;
		sum.up += device.has_carrier;
		sum.changes += device.carrier_changes;
	}
	return sum;
}

bool change_enlarges_packets(const struct change *c)
{
	return FIND(item, c->items, c->count,
		    (item->kind == ITEM_FEATURE && !strncmp(item->name, "tx-", strlen("tx-"))) ||
			    !strncmp(item->name, "gso_", strlen("gso_")));
}

struct sentence change_describe_lost(struct change *c)
{
	struct device_state device;
	char list[200] = "";

	for_each(item, c->items, c->count)
		if (item_is_changed(item) && item->ifindex &&
		    kernel_read_device(&c->kernel, item->ifindex, &device) == ENODEV)
			append_item(list, sizeof(list),
				    format_text("%s %s %s", item->device, item_label(item).text,
						item_value(item, item->before).text)
					    .text);
	if (!*list)
		return (struct sentence){};
	return format_text(
		"If the missing device was moved to another namespace, restore these there: %s.",
		list);
}
