/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_LINKS_FEATURES_H
#define LAWS_ANALYSIS_LINKS_FEATURES_H

/*
 * Whether an offload is at work for the traffic that was measured. A feature has the name that
 * ethtool -K takes. Two names stand for several flags: "tso" for those of the traffic's IP versions
 * and tunnels, and "tx-checksum" for those of its IP versions.
 */
#include "analysis/settings.h"

/* Of two flags that are both needed, the one that comes first here decides. */
enum feature {
	FEATURE_UNKNOWN,
	FEATURE_ABSENT, /* the NIC cannot do it */
	FEATURE_OFF,
	FEATURE_ON,
	NR_FEATURE_STATES
};

/* The state for the traffic as a whole. If the samples show the kernel doing the work, it is not on. */
enum feature setting_feature(const struct measurements *m, const char *name);

/* The share of the bytes for which the feature is on. */
double feature_share(const struct measurements *m, const char *name);

/* Whether the samples contradict flags which say that it is on, for no reason that laws knows. */
bool feature_is_overruled(const struct measurements *m, const char *name);

/* Whether the feature is off on one device, which could turn it on. */
bool feature_is_off_on(const struct measurements *m, const struct path_device *device,
		       const char *name);

/* The state of a single flag of one device. */
enum feature device_flag(const struct measurements *m, const struct path_device *device,
			 const char *flag);

/* The flag that a port needs, besides "tso", for tunnels of this kind. NULL if there is none. */
const char *tunnel_flag(enum netdev_kind kind);

/* The tunnel that sends the most, if that is enough to matter. Otherwise NULL. */
const struct path_device *main_tunnel(const struct measurements *m);

#endif /* LAWS_ANALYSIS_LINKS_FEATURES_H */
