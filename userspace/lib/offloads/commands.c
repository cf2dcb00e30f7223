// SPDX-License-Identifier: GPL-2.0-only
/* Writes the shell commands that make and undo a change, one for each device that needs it. */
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

static struct sentence command_for(const struct measurements *m, const struct path_device *device,
				   const char *before, const char *after)
{
	const char *netns = device_setting(m, device, "netns");
	const char *name = device->sample->name, *slash = strchr(name, '/');
	struct sentence line = {};

	if (netns)
		append_namespace(&line, netns);
	APPEND(line.text, "%s", before);
	append_word(&line, slash ? slash + 1 : name);
	APPEND(line.text, " %s", after);
	return line;
}

/* A command is never cut short, since half of one may do harm. Undoing goes in reverse order. */
void add_command(const struct rule_context *ctx, const struct path_device *device,
		 const char *before, const char *after, const char *undo)
{
	const struct measurements *m = ctx->measured;
	struct effect *effect = ctx->effect;
	struct sentence line, back;

	if (ctx->scenario != SCENARIO_LIKELY || strstr(effect->command, NO_ROOM))
		return;
	line = command_for(m, device, before, after);
	back = command_for(m, device, before, undo);
	if ((strchr(device->sample->name, '/') && !device_setting(m, device, "netns")) ||
	    strlen(effect->command) + strlen(line.text) + sizeof("; " NO_ROOM) >
		    sizeof(effect->command) ||
	    strlen(effect->undo) + strlen(back.text) + sizeof("; " NO_ROOM) >
		    sizeof(effect->undo)) {
		APPEND(effect->command, "%s", *effect->command ? NO_ROOM : "");
		APPEND(effect->undo, "%s", *effect->undo ? NO_ROOM : "");
		return;
	}
	APPEND(effect->command, "%s%s", *effect->command ? "; " : "", line.text);
	APPEND(back.text, "%s%s", *effect->undo ? "; " : "", effect->undo);
	*effect->undo = '\0';
	APPEND(effect->undo, "%s", back.text);
}

void set_port_command(const struct rule_context *ctx, const char *before, const char *after,
		      const char *undo)
{
	const struct interval *in = ctx->measured->interval;

	for_each(device, in->devices, in->nr_devices)
		if (device->is_port && path_includes(in, device))
			add_command(ctx, device, before, after, undo);
}

/* Some of ethtool's names stand for several flags. Each has its recorded name, and the kernel's. */
static const struct flag_group {
	const char *name, *flags[3][2];
} flag_groups[] = {
	{ "rx", { { "rx-checksum" } } },
	{ "tx", { { "tx-checksum-ip-generic" }, { "tx-checksum-ipv4" }, { "tx-checksum-ipv6" } } },
	{ "tso", { { "tso", "tx-tcp-segmentation" }, { "tx-tcp6-segmentation" } } },
};

/* Adds the arguments that turn @name off again, but leave on whichever of its flags are on today. */
static void add_undoing(struct sentence *undo, const struct measurements *m,
			const struct path_device *device, const char *name)
{
	const struct flag_group single = { name, { { name } } };
	const struct flag_group *group =
		FIND(g, flag_groups, ARRAY_SIZE(flag_groups), !strcmp(g->name, name)) ?: &single;
	struct sentence flags = {};
	bool any_on = false;

	for (size_t i = 0; i < ARRAY_SIZE(group->flags) && *group->flags[i]; i++) {
		enum feature state = device_flag(m, device, *group->flags[i]);

		any_on |= state == FEATURE_ON;
		if (state == FEATURE_OFF)
			APPEND(flags.text, " %s off", group->flags[i][1] ?: group->flags[i][0]);
	}
	APPEND(undo->text, "%s", any_on ? flags.text : format_text(" %s off", name).text);
}

static void add_feature_command(const struct rule_context *ctx, const struct path_device *device,
				const char *arguments)
{
	struct sentence words = format_text("%s", arguments), undo = {};

	for (char *rest = words.text, *word; (word = strsep(&rest, " "));)
		if (strcmp(word, "on") != 0)
			add_undoing(&undo, ctx->measured, device, word);
	add_command(ctx, device, "ethtool -K", arguments, undo.text + !!*undo.text);
	/* A driver may reset its device for any other feature. */
	if (device->is_port && strcmp(arguments, "tso on") != 0 && strcmp(arguments, "gro on") != 0)
		ctx->effect->risks |= RISK_INTERRUPTS;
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
		add_feature_command(ctx, device, all.text);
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
			add_command(
				ctx, device, "ip link set", format_text("mtu %.0f", wanted).text,
				format_text("mtu %s", device_setting(m, device, "mtu") ?: "OLD_MTU")
					.text);
	}
}
