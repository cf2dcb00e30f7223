// SPDX-License-Identifier: GPL-2.0-only
/* Warnings about the links, and the devices that their traffic passes through. */
#include <math.h>

#include "advice/advice.h"
#include "analysis/links/features.h"
#include "analysis/settings.h"
#include "util/format.h"

#define MIN_SKEW 1.25 /* a port with less than this multiple of its fair share is in balance */
#define MIN_SHARE 0.1 /* of the traffic */

static void check_speed(struct warnings *w, const struct measurements *m)
{
	const struct link_load *link = m->limiting;
	const struct link_load *unreadable = FIND(l, m->links, m->interval->nr_links,
						  isnan(l->bits));

	if (link && isnan(link->stated_speed))
		add_warning(
			w, WARN_unknown_link_speed,
			"The speed of %s is unknown, so sigma and the benefit are unknown too. Give the speed with --link-speed, as in --link-speed 25G.",
			link->usage->name);
	else if (link && isnan(link->speed) && link->bits <= link->stated_speed)
		add_warning(
			w, WARN_nominal_link_speed,
			"A port of %s carried more than its stated speed, so the link's speed is treated as unknown. Give the real speed of all its ports together with --link-speed.",
			link->usage->name);
	else if (link && isnan(link->speed))
		add_warning(
			w, WARN_nominal_link_speed,
			"%s carried %s, which is more than its stated speed of %s, so its speed is treated as unknown. Give the real speed with --link-speed.",
			link->usage->name, format_bit_rate(link->bits).text,
			format_bit_rate(link->stated_speed).text);
	if (unreadable)
		add_warning(
			w, WARN_link_unreadable,
			"The counters of %s were reset or unreadable, so sigma and the benefit are unknown. Measure again.",
			unreadable->usage->name);
}

/* vmxnet3 states a fixed speed, and netvsc that of the host's port. Neither is the guest's limit. */
static void check_paravirtual_speed(struct warnings *w, const struct measurements *m)
{
	const struct link_load *link = m->limiting;
	const struct interval *in = m->interval;

	if (!link || isnan(link->speed) || link->stated_speed != link->usage->speed)
		return;
	for_each(device, in->devices, in->nr_devices) {
		const char *driver = device_setting(m, device, "driver") ?: "";

		if (device->link != (size_t)(link - m->links) ||
		    (strcmp(driver, "vmxnet3") != 0 && strcmp(driver, "hv_netvsc") != 0))
			continue;
		add_warning(
			w, WARN_nominal_link_speed,
			"%s is a virtual NIC (%s), so its real limit may be above or below %s, on which sigma and the decision rest. If that is not the limit of this virtual machine, give the real one with --link-speed.",
			device->sample->name, driver, format_bit_rate(link->speed).text);
		return;
	}
}

static void check_bond(struct warnings *w, const struct measurements *m)
{
	const struct link_load *link = m->limiting;

	if (link && link->usage->fullest_port && !m->interval->owner &&
	    link->utilization > LIGHT_LOAD &&
	    link->utilization > MIN_SKEW * link->bits / link->speed)
		add_warning(
			w, WARN_uneven_bond,
			"%s is %s full, while its bond %s is only %s full. The fullest port is taken as the limit. More connections, or xmit_hash_policy layer3+4 here and the like on the switch, may spread the traffic.",
			link->usage->fullest_port, format_percent(link->utilization).text,
			link->usage->name, format_percent(link->bits / link->speed).text);
}

static void check_namespaces(struct warnings *w, const struct measurements *m)
{
	const struct interval *in = m->interval;
	const struct path_device *closed = FIND(d, in->devices, in->nr_devices,
						d->sample->id && strchr(d->sample->name, '/') &&
							path_share(in, d, WAY_BOTH) >= MIN_SHARE &&
							!device_setting(m, d, "netns"));

	if (measured_links_are_hidden(m) || (in->end->hidden_ports && in->end->sampled_only))
		add_warning(
			w, WARN_hidden_links,
			"Other network namespaces hold %u of this host's network ports, whose counters laws could not read. Traffic may have crossed them unseen. Run laws in the host's namespace, as root.",
			in->end->hidden_ports);
	/* The settings are read only if something needs them. */
	if (closed && m->limiting && in->end->nr_settings)
		add_warning(
			w, WARN_closed_namespace,
			"%s is in a network namespace that laws could not enter, so its traffic is counted but its offload features are unknown. Entering needs CAP_SYS_ADMIN, which the exporter and the packaged recorder give up. Run 'laws' as root to see them. If you did, the search for the namespace has not finished; give it a name with 'ip netns attach'.",
			closed->sample->name);
}

/* If the port has the feature, turning it on above is offered as a change, and needs no warning. */
static void check_stacked_devices(struct warnings *w, const struct measurements *m)
{
	const struct interval *in = m->interval;
	const struct path_device *off = FIND(d, in->devices, in->nr_devices,
					     !d->is_port &&
						     path_share(in, d, WAY_OUT) >= MIN_SHARE &&
						     feature_is_off_on(m, d, "tso"));

	if (off && m->software.segmentation > 0 && setting_feature(m, "tso") == FEATURE_ABSENT)
		add_warning(
			w, WARN_early_segmentation,
			"TSO is off on %s, so the kernel splits packets before that device and then handles every frame. The NIC cannot split this traffic, but turning TSO on there would still save some work at no cost. 'laws --offload tso' shows the command.",
			off->sample->name);
}

void warn_about_links(struct warnings *w, const struct measurements *m)
{
	check_speed(w, m);
	check_paravirtual_speed(w, m);
	check_bond(w, m);
	check_namespaces(w, m);
	check_stacked_devices(w, m);
}
