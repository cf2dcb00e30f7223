// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "analysis/links/features.h"

/* A feature counts as missing if it is missing for this share of the bytes. */
#define MIN_SHARE 0.1

/* The share of the bytes for which a feature is in each state. */
struct shares {
	double of[NR_FEATURE_STATES];
};

static bool is(const char *name, const char *other)
{
	return !strcmp(name, other);
}

/* Every device that a packet leaves through must have these. Other features are only the ports'. */
static bool is_passed_down(const char *name)
{
	return is(name, "tso") || is(name, "tx-checksum") || is(name, "sg");
}

static enum way way_of(const char *name)
{
	return is_passed_down(name) || strstr(name, "tx-") ? WAY_OUT : WAY_IN;
}

enum feature device_flag(const struct measurements *m, const struct path_device *device,
			 const char *flag)
{
	const char *value = device_setting(m, device, flag);

	if (!value)
		return FEATURE_UNKNOWN;
	/* A stacked device gets back what was requested as soon as the ports have it. */
	if (is(value, "off [requested on]"))
		return device->is_port ? FEATURE_OFF : FEATURE_ON;
	return is(value, "on") ? FEATURE_ON : is(value, "off") ? FEATURE_OFF : FEATURE_ABSENT;
}

const char *tunnel_flag(enum netdev_kind kind)
{
	switch (kind) {
	case NETDEV_UDP_TUNNEL:
		return "tx-udp_tnl-segmentation";
	case NETDEV_GRE_TUNNEL:
		return "tx-gre-segmentation";
	case NETDEV_IPV4_TUNNEL:
		return "tx-ipxip4-segmentation";
	case NETDEV_IPV6_TUNNEL:
		return "tx-ipxip6-segmentation";
	default:
		return NULL;
	}
}

const struct path_device *main_tunnel(const struct measurements *m)
{
	const struct interval *in = m->interval;
	const struct path_device *tunnel = NULL;

	for_each(d, in->devices, in->nr_devices)
		if (!d->is_port && tunnel_flag(d->sample->kind) &&
		    (!tunnel || d->tx_bytes > tunnel->tx_bytes))
			tunnel = d;
	return tunnel && path_tunnel_share(in, tunnel->sample->kind) >= MIN_SHARE ? tunnel : NULL;
}

/* Older recordings have only the flags for IPv4. */
static enum feature for_version(const struct measurements *m, const struct path_device *device,
				const char *name, bool ipv6)
{
	enum feature state = FEATURE_UNKNOWN;

	if (ipv6 && is(name, "tso"))
		state = device_flag(m, device, "tx-tcp6-segmentation");
	if (!is(name, "tx-checksum"))
		return state ?: device_flag(m, device, name);
	if (ipv6)
		state = device_flag(m, device, "tx-checksum-ipv6");
	state = state ?: device_flag(m, device, "tx-checksum-ipv4");
	return MAX(state, device_flag(m, device, "tx-checksum-ip-generic"));
}

/*
 * No flag says whether a NIC can sum the packets inside a tunnel. One that cannot split them often
 * cannot, so then any sample of checksum work is enough.
 */
static enum feature for_tunnel(const struct measurements *m, const struct path_device *port,
			       const char *name, enum netdev_kind kind)
{
	enum feature state = device_flag(m, port, tunnel_flag(kind)) ?: FEATURE_ON;

	/* A tunnel with UDP checksums needs a second flag. Only the samples tell that it has them. */
	if (is(name, "tso") && kind == NETDEV_UDP_TUNNEL && m->software.segmentation > 0 &&
	    device_flag(m, port, "tx-udp_tnl-csum-segmentation") == FEATURE_OFF)
		return MIN(state, FEATURE_OFF);
	if (is(name, "tso"))
		return state;
	return is(name, "tx-checksum") && state == FEATURE_ABSENT &&
			       breakdown_part(&m->breakdown, PART_CHECKSUM) > 0 ?
		       FEATURE_ABSENT :
		       FEATURE_ON;
}

static void add_port(struct shares *s, const struct measurements *m, const struct path_device *port,
		     const char *name, double weight)
{
	const struct path_device *tunnel = main_tunnel(m);
	double tunnelled = tunnel ? path_tunnel_share(m->interval, tunnel->sample->kind) : 0;
	enum feature inside = tunnel ? for_tunnel(m, port, name, tunnel->sample->kind) : FEATURE_ON;
	double ipv6 = path_ipv6_share(m->interval);

	for (int version = 0; version < 2; version++) {
		enum feature state = for_version(m, port, name, version);
		double share = weight * (version ? ipv6 : 1 - ipv6);

		s->of[state] += share * (1 - tunnelled);
		s->of[MIN(state, inside)] += share * tunnelled;
	}
}

bool feature_is_off_on(const struct measurements *m, const struct path_device *device,
		       const char *name)
{
	double ipv6 = path_ipv6_share(m->interval);
	struct shares s = {};

	if (device->is_port) {
		add_port(&s, m, device, name, 1);
		return s.of[FEATURE_OFF] >= MIN_SHARE;
	}
	for (int version = 0; version < 2 && is_passed_down(name); version++) {
		if ((version ? ipv6 : 1 - ipv6) < MIN_SHARE)
			continue;
		if (for_version(m, device, name, version) == FEATURE_OFF)
			return true;
		/* TSO stays requested when the kernel turns it off for the lack of these. */
		if (is(name, "tso") &&
		    (for_version(m, device, "tx-checksum", version) == FEATURE_OFF ||
		     device_flag(m, device, "sg") == FEATURE_OFF))
			return true;
	}
	return false;
}

static struct shares by_flags(const struct measurements *m, const char *name)
{
	const struct interval *in = m->interval;
	double off_above = 0, moved;
	struct shares s = {};

	for_each(device, in->devices, in->nr_devices) {
		double share = m->limiting ? path_share(in, device, way_of(name)) : 0;

		if (share > 0 && device->is_port)
			add_port(&s, m, device, name, share);
		else if (share > 0 && feature_is_off_on(m, device, name))
			off_above += share;
	}
	moved = fmin(off_above, s.of[FEATURE_ON]);
	s.of[FEATURE_ON] -= moved;
	s.of[FEATURE_OFF] += moved;
	return s;
}

static enum feature overall(struct shares s, const char *name)
{
	double on = s.of[FEATURE_ON], off = s.of[FEATURE_OFF];
	double absent = s.of[FEATURE_ABSENT], unknown = s.of[FEATURE_UNKNOWN];

	if (unknown >= on + off + absent)
		return FEATURE_UNKNOWN;
	if (off >= MIN_SHARE && off >= absent)
		return FEATURE_OFF;
	return absent > on || (absent >= MIN_SHARE && is_passed_down(name)) ? FEATURE_ABSENT :
									      FEATURE_ON;
}

static bool is_done_in_software(const struct measurements *m, const char *name)
{
	const struct software_work *w = &m->software;

	return !w->encrypts_packets && (is(name, "tso")		? w->segmentation :
					is(name, "tx-checksum") ? w->tx_checksums :
					is(name, "rx-checksum") ? w->rx_checksums :
								  0) > 0;
}

/* Software work is slow, so even a few bytes without the feature can account for the samples. */
static bool is_contradicted(const struct measurements *m, const char *name, struct shares s)
{
	return is_done_in_software(m, name) && s.of[FEATURE_ON] > 0 &&
	       s.of[FEATURE_UNKNOWN] + s.of[FEATURE_ABSENT] + s.of[FEATURE_OFF] < MIN_PATH_SHARE;
}

/* Many NICs check only the outer packet of a tunnel, and no flag says so. */
bool feature_is_overruled(const struct measurements *m, const char *name)
{
	return is_contradicted(m, name, by_flags(m, name)) &&
	       !(is(name, "rx-checksum") && main_tunnel(m));
}

enum feature setting_feature(const struct measurements *m, const char *name)
{
	struct shares s = by_flags(m, name);
	enum feature state = overall(s, name);

	if (state != FEATURE_ON || !is_done_in_software(m, name))
		return state;
	if (is_contradicted(m, name, s))
		return FEATURE_ABSENT;
	if (s.of[FEATURE_UNKNOWN] >= s.of[FEATURE_OFF] + s.of[FEATURE_ABSENT])
		return FEATURE_UNKNOWN;
	return s.of[FEATURE_OFF] >= s.of[FEATURE_ABSENT] ? FEATURE_OFF : FEATURE_ABSENT;
}

double feature_share(const struct measurements *m, const char *name)
{
	struct shares s = by_flags(m, name);

	if (setting_feature(m, name) == FEATURE_ON)
		return 1;
	return is_contradicted(m, name, s) || s.of[FEATURE_ON] < MIN_SHARE ? 0 : s.of[FEATURE_ON];
}
