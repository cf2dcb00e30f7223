// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "util/base.h"
#include "util/format.h"

static PRINTF_LIKE(2, 3) struct formatted print(double value, const char *fmt, ...)
{
	struct formatted figure = { "-" };
	va_list args;

	if (isinf(value))
		return (struct formatted){ "unbounded" };
	if (isnan(value))
		return figure;
	va_start(args, fmt);
	vsnprintf(figure.text, sizeof(figure.text), fmt, args);
	va_end(args);
	return figure;
}

struct formatted format_number(double value)
{
	return value >= 999.5 && value < 1e9 ? print(value, "%.0f", value) :
					       print(value, "%.3g", value);
}

struct formatted format_cpus(double cpus)
{
	if (cpus > 0 && cpus < 0.005)
		return (struct formatted){ "<0.01" };
	return print(cpus, "%.*f", cpus < 1 ? 2 : 1, cpus);
}

struct formatted format_percent(double fraction)
{
	if (fraction > 0 && fraction < 0.0005)
		return (struct formatted){ "<0.1%" };
	return print(fraction, "%.*f%%", fraction > 0 && fraction < 0.0095, fraction * 100);
}

struct formatted format_gain(double fraction)
{
	if (fabs(fraction) < 0.0005)
		return (struct formatted){ "0%" };
	if (fraction > 1e6)
		return print(fraction, "%+.3g%%", fraction * 100);
	return print(fraction, "%+.*f%%", fabs(fraction) < 0.0995, fraction * 100);
}

static struct formatted with_prefix(double value, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T" };
	size_t i = 0;

	for (; value >= 999.5 && i + 1 < ARRAY_SIZE(prefixes); i++)
		value /= 1000;
	return print(value, "%s %s%s", format_number(value).text, prefixes[i], unit);
}

struct formatted format_bytes(double bytes)
{
	return with_prefix(bytes, "B");
}

struct formatted format_bit_rate(double bits_per_s)
{
	return with_prefix(bits_per_s, "b/s");
}

struct formatted format_duration(double seconds)
{
	if (seconds < 120)
		return print(seconds, "%.3g s", seconds);
	if (seconds < 7200)
		return print(seconds, "%.0f min", seconds / 60);
	return seconds < 172800 ? print(seconds, "%.2g h", seconds / 3600) :
				  print(seconds, "%.3g days", seconds / 86400);
}

static struct tm local_parts(int64_t ns)
{
	struct tm parts = { .tm_zone = "" };

	localtime_r(&(time_t){ ns / NS_PER_S }, &parts);
	return parts;
}

struct formatted format_local_time(int64_t ns)
{
	struct tm parts = local_parts(ns);
	struct formatted figure;

	strftime(figure.text, sizeof(figure.text), "%F %T", &parts);
	return figure;
}

struct formatted format_time_zone(int64_t ns)
{
	return print(0, "%s", local_parts(ns).tm_zone);
}

struct formatted format_utc_time(int64_t ns)
{
	struct formatted figure = { "" };
	struct tm parts;

	if (gmtime_r(&(time_t){ ns / NS_PER_S }, &parts))
		strftime(figure.text, sizeof(figure.text), "%FT%T", &parts);
	append(figure.text, sizeof(figure.text), ".%03dZ", (int)(ns % NS_PER_S / 1000000));
	return figure;
}
