/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_SETTINGS_H
#define LAWS_ANALYSIS_SETTINGS_H

/* Looks up the settings of the host and of the devices that carry its traffic, such as "mtu". */
#include "analysis/measurements.h"

/* These return NULL and NAN if the setting was not read. */
const char *device_setting(const struct measurements *m, const struct path_device *device,
			   const char *name);
double device_number(const struct measurements *m, const struct path_device *device,
		     const char *name);

/* The busiest port of the limiting link, or NULL if there is no such link. */
const struct path_device *main_port(const struct measurements *m);

/* A setting of the host, such as "kernel", or of the main port. NULL if it was not read. */
const char *setting_text(const struct measurements *m, const char *name);

/* A size limit: the smallest among the devices that carry traffic. NAN if it was not read. */
double setting_number(const struct measurements *m, const char *name);

/* Turns "eth0 tso" into "tso" if eth0 is the main port, and into NULL if it is another device. */
const char *setting_short_name(const struct measurements *m, const char *name);

#endif /* LAWS_ANALYSIS_SETTINGS_H */
