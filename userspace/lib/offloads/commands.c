// SPDX-License-Identifier: GPL-2.0-only
/* Writes the shell commands that make a change, one for each device that needs it. */
#include <ctype.h>
#include <math.h>

#include "offloads/rules.h"

#define NAMED_NAMESPACES "/run/netns/"

/* The headers of a tunnel, if its MTU does not show them. They are enough for Geneve over IPv6. */
#define TUNNEL_HEADERS 100

#define NO_ROOM " # and the same for the other devices that carry this traffic"

/* A device's name may contain any character except a slash, a colon and white space. */
static void append_word(struct sentence *line, const char *word)
{
	APPEND(line->text, " ");
	for (; *word; word++)
		APPEND(line->text, "%s%c",
		       isalnum((unsigned char)*word) || strchr("._-/=", *word) ? "" : "\\", *word);
}

static void append_namespace(struct sentence *line, const char *file)
{
	bool is_named = !strncmp(file, NAMED_NAMESPACES, strlen(NAMED_NAMESPACES));

	APPEND(line->text, "%s", is_named ? "ip netns exec" : "nsenter");
	append_word(line, is_named ? file + strlen(NAMED_NAMESPACES) :
				     format_text("--net=%s", file).text);
	APPEND(line->text, " ");
}

/* Adds "@before DEVICE @after". A command is never cut short, since half of one may do harm. */
static void add_command(const struct rule_context *ctx, const struct path_device *device,
			const char *before, const char *after)
{
	const char *netns = device_setting(ctx->measured, device, "netns");
	const char *name = device->sample->name, *slash = strchr(name, '/');
	struct effect *effect = ctx->effect;
	struct sentence line = {};

	if (ctx->scenario != SCENARIO_LIKELY || strstr(effect->command, NO_ROOM))
		return;
	if (netns)
		append_namespace(&line, netns);
	APPEND(line.text, "%s", before);
	append_word(&line, slash ? slash + 1 : name);
	APPEND(line.text, " %s", after);
	if ((slash && !netns) ||
	    strlen(effect->command) + strlen(line.text) + sizeof("; " NO_ROOM) >
		    sizeof(effect->command))
		APPEND(effect->command, "%s", *effect->command ? NO_ROOM : "");
	else
		APPEND(effect->command, "%s%s", *effect->command ? "; " : "", line.text);
}

void set_port_command(const struct rule_context *ctx, const char *before, const char *after)
{
	const struct interval *in = ctx->measured->interval;

	for_each(device, in->devices, in->nr_devices)
		if (device->is_port && path_includes(in, device))
			add_command(ctx, device, before, after);
}

void set_command(const struct rule_context *ctx, const char *before, const char *after)
{
	const struct interval *in = ctx->measured->interval;

	for_each(device, in->devices, in->nr_devices)
		if (path_includes(in, device))
			add_command(ctx, device, before, after);
}

/* "tso on" covers both IP versions, but no tunnel. */
static void add_tunnel_flags(struct sentence *arguments, const struct measurements *m,
			     const struct path_device *port)
{
	const struct path_device *tunnel = main_tunnel(m);
	const char *flags[] = { tunnel ? tunnel_flag(tunnel->sample->kind) : NULL,
				tunnel && tunnel->sample->kind == NETDEV_UDP_TUNNEL ?
					"tx-udp_tnl-csum-segmentation" :
					NULL };

	for_each(flag, flags, ARRAY_SIZE(flags))
		if (*flag && device_flag(m, port, *flag) == FEATURE_OFF)
			APPEND(arguments->text, " %s on", *flag);
}

void set_feature_command(const struct rule_context *ctx, const char *feature, const char *arguments)
{
	const struct measurements *m = ctx->measured;

	for_each(device, m->interval->devices, m->interval->nr_devices) {
		struct sentence all = format_text("%s", arguments);

		if (!path_includes(m->interval, device) || !feature_is_off_on(m, device, feature))
			continue;
		if (device->is_port && !strcmp(feature, "tso"))
			add_tunnel_flags(&all, m, device);
		add_command(ctx, device, "ethtool -K", all.text);
	}
}

/* A bond, a team or a synthetic NIC sets the MTU of its ports. A team's ports refuse anyone else. */
static bool gets_mtu_from_master(const struct measurements *m, const struct path_device *device)
{
	const struct path_device *master = FIND(d, m->interval->devices, m->interval->nr_devices,
						d->sample->id == device->sample->master);

	return device->sample->master && master &&
	       (device->sample->parent == master->sample->id ||
		!strcmp(device_setting(m, master, "driver") ?: "", "team"));
}

/* A VF's frames must also fit its PF. */
static bool is_wire_of_path(const struct interval *in, const struct path_device *device)
{
	return device->sample->id &&
	       FIND(d, in->devices, in->nr_devices,
		    d->sample->parent == device->sample->id && path_includes(in, d));
}

void set_mtu_command(const struct rule_context *ctx, double mtu)
{
	const struct measurements *m = ctx->measured;
	const struct interval *in = m->interval;

	for_each(device, in->devices, in->nr_devices) {
		double now = device_number(m, device, "mtu"), wanted = mtu;
		double headers = device_number(m, main_port(m), "mtu") - now;

		if (!device->is_port && netdev_is_tunnel(device->sample->kind))
			wanted -= headers > 0 && headers <= 2 * TUNNEL_HEADERS ? headers :
										 TUNNEL_HEADERS;
		if ((path_includes(in, device) || is_wire_of_path(in, device)) &&
		    !(now >= wanted) && !gets_mtu_from_master(m, device))
			add_command(ctx, device, "ip link set",
				    format_text("mtu %.0f", wanted).text);
	}
}
