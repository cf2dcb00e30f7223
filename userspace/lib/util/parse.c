// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/parse.h"
#include "util/plain_text.h"

#define MAX_TEXT 64
#define MAX_LIST 256
#define MAX_RATIO 1e9
#define MIN_RATIO 1e-9
#define MAX_SECONDS (366 * 86400.0)
#define DIGITS "0123456789"

#define RATE_FORMS "write bits as 25G, 25Gb/s, 25Gbit, 25GbE or 2500M, and bytes as 3GB/s"
#define TIME_FORMS "write a number of seconds, or a time such as 500ms, 90s, 10m, 2h or 7d"

struct quantity {
	double number;
	char unit[MAX_TEXT]; /* with blanks removed */
};

/*
 * Splits text such as "2.5 Gb/s" into its number and its unit. Returns @malformed if there is no
 * number. strtod() is safe to use because the programs never change the numeric locale.
 */
static const char *parse_quantity(const char *text, struct quantity *result, const char *malformed)
{
	char copy[MAX_TEXT] = "", *plain = plain_text(text), *rest = trim(plain), *comma;
	bool fits = strlen(rest) < sizeof(copy);
	size_t used = 0;

	APPEND(copy, "%s", rest + (*rest == '+'));
	free(plain);
	if (!fits)
		return "it is too long; use at most 63 characters";

	comma = copy + strspn(copy, DIGITS);
	if (*comma == ',') {
		if (*copy != '0' && strspn(comma + 1, DIGITS) == 3)
			return "the comma could mark either thousands or decimals; leave it out, or use a decimal point";
		*comma = '.';
	}
	/* Refuse the signs, "nan", "inf" and hexadecimal numbers that strtod() would accept. */
	if (!isdigit((unsigned char)copy[*copy == '.']) || !strncasecmp(copy, "0x", 2))
		return malformed;
	result->number = strtod(copy, &rest);

	for (; *rest; rest++)
		if (*rest != ' ')
			result->unit[used++] = *rest;
	result->unit[used] = '\0';
	return NULL;
}

bool is_one_of(const char *word, const char *list)
{
	char needle[MAX_LIST] = "", haystack[MAX_LIST] = "";

	append(needle, MAX_LIST, ", %s, ", word);
	append(haystack, MAX_LIST, ", %s, ", list);
	return strcasestr(haystack, needle);
}

/* Returns 1 to 4 if @unit starts with k, M, G or T in either case, and otherwise 0. */
static int prefix_power(const char *unit)
{
	for (int power = 1; power <= 4; power++)
		if (tolower((unsigned char)*unit) == " kmgt"[power])
			return power;
	return 0;
}

const char *parse_rate(const char *text, double *bits_per_s)
{
	struct quantity q;
	const char *problem = parse_quantity(text, &q, "it is not a rate; " RATE_FORMS);
	const char *unit = q.unit;

	if (problem)
		return problem;
	if (!*unit)
		return "it has no unit; " RATE_FORMS;

	q.number *= pow(1000, prefix_power(unit));
	unit += prefix_power(unit) > 0;
	if (!strcmp(unit, "B") || !strcmp(unit, "BPS"))
		return "it could mean bits or bytes; " RATE_FORMS;
	if (is_one_of(unit, "byte, bytes, byte/s, bytes/s") ||
	    (*unit == 'B' && is_one_of(unit, "b/s, b/sec, bps")))
		q.number *= 8;
	else if (
		!is_one_of(
			unit,
			", b, b/s, b/sec, bps, bit, bits, bit/s, bits/s, bit/sec, bits/sec, be, e, ig, ige"))
		return "its unit is unknown; " RATE_FORMS;

	if (q.number < 1e3 || q.number > 1e15)
		return "it is out of range; use a rate from 1 kb/s to 1000 Tb/s";
	*bits_per_s = q.number;
	return NULL;
}

const char *parse_duration(const char *text, int64_t *ns)
{
	static const struct {
		const char *names;
		double seconds;
	} units[] = {
		{ "ms, msec", 0.001 },
		{ ", s, sec, secs, second, seconds", 1 },
		{ "m, min, mins, minute, minutes", 60 },
		{ "h, hr, hrs, hour, hours", 3600 },
		{ "d, day, days", 86400 },
	};
	struct quantity q;
	const char *problem = parse_quantity(text, &q, "it is not a time; " TIME_FORMS);

	if (problem)
		return problem;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		double seconds = q.number * units[i].seconds;

		if (!is_one_of(q.unit, units[i].names))
			continue;
		if (seconds < 0.01 || seconds > MAX_SECONDS)
			return "it is out of range; use a time from 10ms to 366d";
		*ns = llround(seconds * NS_PER_S);
		return NULL;
	}
	return "its unit is unknown; " TIME_FORMS;
}

/* Parses a number that has either no unit or a percent sign. */
static const char *parse_percentage(const char *text, struct quantity *q, const char *malformed)
{
	return parse_quantity(text, q, malformed) ?: is_one_of(q->unit, ", %") ? NULL : malformed;
}

const char *parse_ratio(const char *text, double *ratio)
{
	struct quantity q;
	const char *problem = parse_percentage(
		text, &q,
		"it is negative or not a number; write a number such as 1.5, or a percentage such as 40%");

	if (problem)
		return problem;
	*ratio = *q.unit ? q.number / 100 : q.number;
	if (*ratio > MAX_RATIO || (*ratio > 0 && *ratio < MIN_RATIO))
		return "it is out of range; use 0, or a number from 1e-9 to 1e9";
	return NULL;
}

const char *parse_share(const char *text, double *share)
{
	const char *problem = parse_ratio(text, share);

	if (!problem && *share > 1)
		return "it is more than 100%; write a share as 0.4 or 40%";
	return problem;
}

const char *parse_budget(const char *text, double *share)
{
	struct quantity q;
	const char *problem = parse_percentage(
		text, &q, "it is not a percentage; write one such as 1, 0.5 or 2%");

	if (problem)
		return problem;
	if (q.number < 0.01 || q.number > 100)
		return "it is out of range; use a percentage from 0.01 to 100, where 100 means no limit";
	*share = q.number / 100;
	return NULL;
}

const char *parse_file_size(const char *text, int64_t *bytes)
{
	static const char malformed[] =
		"it is not a size; write one such as 500M or 2GB, or 2GiB for powers of two";
	struct quantity q;
	const char *problem = parse_quantity(text, &q, malformed);
	bool prefixed, binary;

	if (problem)
		return problem;
	prefixed = prefix_power(q.unit);
	binary = prefixed && q.unit[1] == 'i';
	q.number *= pow(binary ? 1024 : 1000, prefix_power(q.unit));
	if (!is_one_of(q.unit + prefixed + binary, ", b"))
		return malformed;
	if (q.number < 100e3 || q.number > 1e14)
		return "it is out of range; use a size from 100k to 100T";
	*bytes = (int64_t)q.number;
	return NULL;
}

const char *parse_count(const char *text, uint64_t *count)
{
	static const char malformed[] = "it is not a count; write a whole number from 1 to 1e9";
	struct quantity q;
	const char *problem = parse_quantity(text, &q, malformed);

	if (problem)
		return problem;
	if (*q.unit || strpbrk(text, ".,") || q.number < 1 || q.number > 1e9 ||
	    q.number != floor(q.number))
		return malformed;
	*count = (uint64_t)q.number;
	return NULL;
}

const char *parse_text(const char *text, const char **result)
{
	*result = text;
	return NULL;
}

const char *parse_path(const char *text, const char **path)
{
	*path = text;
	return *text && strcmp(text, "-") != 0 ? NULL : "give the name of a file";
}
