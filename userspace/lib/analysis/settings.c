// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/settings.h"

/* A device with a smaller share of the traffic does not limit the size of packets. */
#define MIN_LIMITING_SHARE 0.5

/* Returns what follows "@device " in @name, or NULL. */
static const char *after_device(const char *name, const struct path_device *device)
{
	size_t length = device ? strlen(device->sample->name) : 0;

	return length && !strncmp(name, device->sample->name, length) && name[length] == ' ' ?
		       name + length + 1 :
		       NULL;
}

const char *device_setting(const struct measurements *m, const struct path_device *device,
			   const char *name)
{
	const struct snapshot *end = m->interval->end;
	const struct setting *setting = FIND(s, end->settings, end->nr_settings,
					     !strcmp(after_device(s->name, device) ?: "", name));

	return setting ? setting->value : NULL;
}

double device_number(const struct measurements *m, const struct path_device *device,
		     const char *name)
{
	const char *value = device_setting(m, device, name);

	return value ? (double)strtoul(value, NULL, 10) : NAN;
}

const struct path_device *main_port(const struct measurements *m)
{
	const struct path_device *port = NULL;

	for_each(d, m->interval->devices, m->interval->nr_devices)
		if (m->limiting && d->is_port && d->link == (size_t)(m->limiting - m->links) &&
		    (!port || d->tx_bytes + d->rx_bytes > port->tx_bytes + port->rx_bytes))
			port = d;
	return port;
}

const char *setting_short_name(const struct measurements *m, const char *name)
{
	if (!strchr(name, ' '))
		return name;
	name = after_device(name, main_port(m));
	/* This one only says where the device is. */
	return name && strcmp(name, "netns") != 0 ? name : NULL;
}

const char *setting_text(const struct measurements *m, const char *name)
{
	const struct snapshot *end = m->interval->end;
	const struct setting *host = FIND(s, end->settings, end->nr_settings,
					  !strcmp(s->name, name));

	return host ? host->value : device_setting(m, main_port(m), name);
}

/* Only a port aggregates what it receives. A stacked device with no largest MTU gives it as 0. */
double setting_number(const struct measurements *m, const char *name)
{
	double number = device_number(m, main_port(m), name);

	if (isnan(number) || !strncmp(name, "gro_", strlen("gro_")))
		return number;
	for_each(device, m->interval->devices, m->interval->nr_devices)
		if (!device->is_port &&
		    path_share(m->interval, device, WAY_BOTH) >= MIN_LIMITING_SHARE &&
		    device_number(m, device, name) > 0)
			number = fmin(number, device_number(m, device, name));
	return number;
}
