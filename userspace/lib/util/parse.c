// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/parse.h"

#define MAX_TEXT 64
#define MAX_RATIO 1e9
#define MIN_RATIO 1e-9
#define MAX_SECONDS (366 * 86400.0)
#define DIGITS "0123456789"
#define BLANKS " \t\r\n"

#define RATE_FORMS "write bits as 25G, 25Gb/s, 25Gbit, 25GbE or 2500M, and bytes as 3GB/s"
#define TIME_FORMS "write seconds, or a time such as 500ms, 90s, 10m, 2h or 7d"
#define RATIO_FORMS "write a number of 0 or more, such as 1.5 or 40%"

struct quantity {
	double number;
	char unit[MAX_TEXT]; /* without any blanks */
};

/* Splits "2.5 Gb/s". The program's numeric locale is always C. */
static const char *parse_quantity(const char *text, struct quantity *result, const char *malformed)
{
	char copy[MAX_TEXT] = "", *rest, *comma;
	size_t used = 0;

	text += strspn(text, BLANKS);
	if (strlen(text) >= sizeof(copy))
		return "it is too long; use at most 63 characters";
	append(copy, sizeof(copy), "%s", text + (*text == '+'));

	comma = copy + strspn(copy, DIGITS);
	if (*comma == ',') {
		if (*copy != '0' && strspn(comma + 1, DIGITS) == 3)
			return "the comma may mark thousands or decimals; leave it out, or use a point";
		*comma = '.';
	}
	/* strtod() would also take signs, "nan", "inf" and hexadecimal. */
	if (!isdigit((unsigned char)copy[*copy == '.']) || !strncasecmp(copy, "0x", 2))
		return malformed;
	result->number = strtod(copy, &rest);

	for (; *rest; rest++)
		if (!strchr(BLANKS, *rest))
			result->unit[used++] = *rest;
	result->unit[used] = '\0';
	return NULL;
}

/* Whether @word is one of @words, which are separated and surrounded by spaces. */
static bool is_one_of(const char *word, const char *words)
{
	char spaced[MAX_TEXT + 2] = "";

	append(spaced, sizeof(spaced), " %s ", word);
	return strcasestr(words, spaced);
}

const char *parse_rate(const char *text, double *bits_per_s)
{
	static const char prefixes[] = "kmgt";
	struct quantity q;
	const char *problem = parse_quantity(text, &q, "it is not a rate; " RATE_FORMS);
	const char *prefix, *unit = q.unit;

	if (problem)
		return problem;
	if (!*unit)
		return "it has no unit; " RATE_FORMS;

	prefix = strchr(prefixes, tolower((unsigned char)*unit));
	if (prefix) {
		q.number *= pow(1000, (double)(prefix - prefixes + 1));
		unit++;
	}
	if (!strcmp(unit, "B") || !strcmp(unit, "BPS"))
		return "it may mean bits or bytes; " RATE_FORMS;
	if (is_one_of(unit, " byte bytes byte/s bytes/s ") ||
	    (*unit == 'B' && is_one_of(unit, " b/s b/sec bps ")))
		q.number *= 8;
	else if (*unit &&
		 !is_one_of(unit,
			    " b b/s b/sec bps bit bits bit/s bits/s bit/sec bits/sec be e ig ige "))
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
		{ " ms msec ", 0.001 },
		{ "  s sec secs second seconds ", 1 },
		{ " m min mins minute minutes ", 60 },
		{ " h hr hrs hour hours ", 3600 },
		{ " d day days ", 86400 },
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

const char *parse_ratio(const char *text, double *ratio)
{
	static const char malformed[] = "it is negative or not a number; " RATIO_FORMS;
	struct quantity q;
	const char *problem = parse_quantity(text, &q, malformed);

	if (problem)
		return problem;
	if (!strcmp(q.unit, "%"))
		q.number /= 100;
	else if (*q.unit)
		return malformed;
	if (q.number > MAX_RATIO || (q.number > 0 && q.number < MIN_RATIO))
		return "it is out of range; use 0, or a number from 1e-9 to 1e9";
	*ratio = q.number;
	return NULL;
}

const char *parse_share(const char *text, double *share)
{
	const char *problem = parse_ratio(text, share);

	if (!problem && *share > 1)
		return "it is more than the whole; write a share as 0.4 or 40%";
	return problem;
}

const char *parse_budget(const char *text, double *share)
{
	static const char malformed[] = "it is not a percentage; write one as 1, 0.5 or 2%";
	struct quantity q;
	const char *problem = parse_quantity(text, &q, malformed);

	if (problem)
		return problem;
	if (*q.unit && strcmp(q.unit, "%") != 0)
		return malformed;
	if (q.number < 0.01 || q.number > 100)
		return "it is out of range; use from 0.01 to 100, which watches all the time";
	*share = q.number / 100;
	return NULL;
}

const char *parse_file_size(const char *text, int64_t *bytes)
{
	static const char malformed[] =
		"it is not a size; write one as 500M or 2GB, or 2GiB for powers of two";
	static const char prefixes[] = "kmgt";
	struct quantity q;
	const char *problem = parse_quantity(text, &q, malformed), *prefix, *rest;

	if (problem)
		return problem;
	prefix = *q.unit ? strchr(prefixes, tolower((unsigned char)*q.unit)) : NULL;
	rest = q.unit + !!prefix;
	if (prefix)
		q.number *= pow(*rest == 'i' ? 1024 : 1000, (double)(prefix - prefixes + 1));
	rest += prefix && *rest == 'i';
	if (*rest && strcasecmp(rest, "b") != 0)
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
