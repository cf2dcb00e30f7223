// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/settings.h"

const char *setting_short_name(const struct measurements *m, const char *name)
{
	size_t length = m->limiting ? strlen(m->limiting->usage->name) : 0;

	if (length && !strncmp(name, m->limiting->usage->name, length) && name[length] == ' ')
		return name + length + 1;
	return strchr(name, ' ') ? NULL : name;
}

const char *setting_text(const struct measurements *m, const char *name)
{
	const struct snapshot *end = m->interval->end;

	for (size_t i = 0; i < end->nr_settings; i++)
		if (!strcmp(setting_short_name(m, end->settings[i].name) ?: "", name))
			return end->settings[i].value;
	return NULL;
}

double setting_number(const struct measurements *m, const char *name)
{
	const char *value = setting_text(m, name);

	return value ? (double)strtoul(value, NULL, 10) : NAN;
}

enum feature setting_feature(const struct measurements *m, const char *name)
{
	const char *value = setting_text(m, name);

	if (!value)
		return FEATURE_UNKNOWN;
	return !strcmp(value, "on")  ? FEATURE_ON :
	       !strcmp(value, "off") ? FEATURE_OFF :
				       FEATURE_ABSENT;
}
