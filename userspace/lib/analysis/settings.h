/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_SETTINGS_H
#define LAWS_ANALYSIS_SETTINGS_H

/* Looks up the settings of the host and of its limiting link, such as "kernel" and "tso". */
#include "analysis/measurements.h"

/* The state of an ethtool feature. */
enum feature {
	FEATURE_UNKNOWN,
	FEATURE_ABSENT, /* the NIC cannot do it */
	FEATURE_OFF,
	FEATURE_ON,
};

/* These return NULL, NAN and FEATURE_UNKNOWN if the setting was not read. */
const char *setting_text(const struct measurements *m, const char *name);
double setting_number(const struct measurements *m, const char *name);
enum feature setting_feature(const struct measurements *m, const char *name);

/* Turns "eth0 tso" into "tso" if eth0 is the limiting link, and into NULL if it is another link. */
const char *setting_short_name(const struct measurements *m, const char *name);

#endif /* LAWS_ANALYSIS_SETTINGS_H */
