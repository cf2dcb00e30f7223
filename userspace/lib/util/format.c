// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>
#include <time.h>

#include "util/format.h"

/* Formats the arguments, unless @value is infinite or unknown. */
static PRINTF_LIKE(2, 3) struct formatted print(double value, const char *fmt, ...)
{
	struct formatted result = { "-" };

	if (isinf(value))
		return (struct formatted){ "unbounded" };
	if (!isnan(value))
		FORMAT_ARGS(result.text, sizeof(result.text), fmt);
	return result;
}

struct formatted format_number(double value)
{
	return fabs(value) >= 999.5 && fabs(value) < 1e9 ? print(value, "%.0f", value) :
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
	/* A gain this large comes from a cost that is almost zero, so its digits mean nothing. */
	if (fraction >= 100 && isfinite(fraction))
		return (struct formatted){ ">+9999%" };
	return print(fraction, "%+.*f%%", fabs(fraction) < 0.0995, fraction * 100);
}

static struct formatted with_si_prefix(double value, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T" };
	size_t i = 0;

	for (; value >= 999.5 && i + 1 < ARRAY_SIZE(prefixes); i++)
		value /= 1000;
	return print(value, "%s %s%s", format_number(value).text, prefixes[i], unit);
}

struct formatted format_bytes(double bytes)
{
	return with_si_prefix(bytes, "B");
}

struct formatted format_size(double bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB" };
	size_t unit = 0;

	if (isinf(bytes))
		return (struct formatted){ "never" };
	for (bytes = round(bytes); bytes >= 1024 && unit + 1 < ARRAY_SIZE(units); unit++)
		bytes /= 1024;
	return print(bytes, "%s %s", format_number(bytes).text, units[unit]);
}

struct formatted format_bit_rate(double bits_per_s)
{
	return with_si_prefix(bits_per_s, "b/s");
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

static struct tm local_tm(int64_t ns)
{
	struct tm tm = { .tm_zone = "" };

	localtime_r(&(time_t){ ns / NS_PER_S }, &tm);
	return tm;
}

struct formatted format_local_time(int64_t ns)
{
	struct tm tm = local_tm(ns);
	struct formatted result;

	strftime(result.text, sizeof(result.text), "%F %T", &tm);
	return result;
}

struct formatted format_time_zone(int64_t ns)
{
	return print(0, "%s", local_tm(ns).tm_zone);
}

struct formatted format_utc_time(int64_t ns)
{
	struct formatted result = { "" };
	struct tm tm;

	if (gmtime_r(&(time_t){ ns / NS_PER_S }, &tm))
		strftime(result.text, sizeof(result.text), "%FT%T", &tm);
	APPEND(result.text, ".%03dZ", (int)(ns % NS_PER_S / 1000000));
	return result;
}

struct sentence format_text(const char *fmt, ...)
{
	struct sentence sentence;
	va_list args;

	va_start(args, fmt);
	vsnprintf(sentence.text, sizeof(sentence.text), fmt, args);
	va_end(args);
	return sentence;
}

struct formatted format_whole(double value)
{
	struct formatted whole = {};

	APPEND(whole.text, isnan(value) ? "-" : "%.0f", round(value) + 0.0);
	return whole;
}

struct formatted format_count(double count)
{
	if (count >= 999500)
		return print(count, "%s million", format_number(count / 1e6).text);
	return format_number(count < 1000 ? count : round(count / 100) * 100);
}

struct formatted format_range(struct formatted (*format)(double), double low, double high)
{
	struct formatted range = format(low), end = format(high);

	if (strcmp(range.text, end.text) != 0)
		APPEND(range.text, " to %s", end.text);
	return range;
}
