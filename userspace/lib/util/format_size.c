// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "util/base.h"
#include "util/format_size.h"

struct formatted format_size(double bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB" };
	struct formatted figure = {};
	size_t unit = 0;

	if (!isfinite(bytes))
		return isnan(bytes) ? format_number(bytes) : (struct formatted){ "never" };
	for (bytes = round(bytes); bytes >= 1024 && unit + 1 < ARRAY_SIZE(units); unit++)
		bytes /= 1024;
	append(figure.text, sizeof(figure.text), "%s %s", format_number(bytes).text, units[unit]);
	return figure;
}
