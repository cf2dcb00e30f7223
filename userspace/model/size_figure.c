// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "base.h"
#include "model/size_figure.h"

struct figure as_size(double bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB" };
	struct figure figure = {};
	size_t unit = 0;

	if (!isfinite(bytes))
		return isnan(bytes) ? as_number(bytes) : (struct figure){ "never" };
	for (bytes = round(bytes); bytes >= 1024 && unit + 1 < ARRAY_SIZE(units); unit++)
		bytes /= 1024;
	append(figure.text, sizeof(figure.text), "%s %s", as_number(bytes).text, units[unit]);
	return figure;
}
