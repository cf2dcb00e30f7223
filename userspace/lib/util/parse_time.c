// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "util/parse_time.h"
#include "util/parse.h"

#define DAY_S 86400
#define MAX_UNIX_SECONDS 7.2e9 /* the year 2198; in nanoseconds, this still fits in 63 bits */

static const char malformed[] =
	"it is not a time; write '2026-12-25 14:00', 14:00, +10m (after the start of the recording) or -1h (before its end)";

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

/* Parses HH:MM or HH:MM:SS.FRACTION. Returns the rest of the text, or NULL if it is neither. */
static const char *parse_time_of_day(const char *text, struct tm *parts, double *fraction)
{
	char *rest = strptime(text, "%H:%M:%S", parts);

	if (rest && *rest == '.')
		*fraction = strtod(rest, &rest);
	if (rest)
		return *fraction < 1 ? rest : NULL;
	parts->tm_sec = 0;
	return strptime(text, "%H:%M", parts);
}

/* Converts to Unix time. An empty @zone means local time. Returns NAN for a bad date or zone. */
static double to_unix_seconds(struct tm parts, const char *zone)
{
	struct tm offset = {};
	int day = parts.tm_mday;
	const char *rest = strcasecmp(zone, "UTC") ? strptime(zone, "%z", &offset) : "";
	time_t seconds;

	if (*zone && (!rest || *skip_blanks(rest)))
		return NAN;
	parts.tm_isdst = -1;
	seconds = *zone ? timegm(&parts) - offset.tm_gmtoff : mktime(&parts);
	return parts.tm_mday == day ? (double)seconds : NAN;
}

/*
 * Chooses the date for a time of day: the one that puts it inside the recording, or else closest
 * to it. Five days are enough to try, since a longer recording contains every time of day twice.
 */
static const char *find_day(struct tm clock, const char *zone, double first, double last,
			    double *seconds)
{
	double nearest = INFINITY;
	int inside = 0;

	for (int day = -1; day <= 3; day++) {
		struct tm parts;
		double at, distance;

		gmtime_r(&(time_t){ (time_t)first + (time_t)day * DAY_S }, &parts);
		clock.tm_year = parts.tm_year;
		clock.tm_mon = parts.tm_mon;
		clock.tm_mday = parts.tm_mday;
		at = to_unix_seconds(clock, zone);
		distance = fmax(fmax(first - at, at - last), 0);
		if (isnan(at))
			return malformed;
		inside += distance == 0;
		if (distance < nearest) {
			nearest = distance;
			*seconds = at;
		}
	}
	if (inside > 1)
		return "that time occurs on several days of the recording; add the date, as in '2026-12-25 14:00'";
	return NULL;
}

/* Parses a date, a time of day, or both. */
static const char *parse_calendar(const char *text, double first, double last, bool is_end,
				  double *seconds)
{
	struct tm parts = {};
	const char *date_end = strptime(text, "%Y-%m-%d", &parts), *rest, *problem = NULL;
	double fraction = 0;

	if (date_end && !*skip_blanks(date_end)) {
		*seconds = to_unix_seconds(parts, "");
		parts.tm_mday += is_end;
		parts.tm_isdst = -1;
		if (!isnan(*seconds))
			*seconds = (double)mktime(&parts);
		return NULL;
	}
	rest = parse_time_of_day(date_end ? date_end + !!strchr("Tt_", *date_end) : text, &parts,
				 &fraction);
	if (!rest)
		return malformed;
	if (date_end)
		*seconds = to_unix_seconds(parts, skip_blanks(rest));
	else
		problem = find_day(parts, skip_blanks(rest), first, last, seconds);
	*seconds += fraction;
	return problem;
}

bool time_is_relative(const char *text)
{
	return *skip_blanks(text) == '+' || *skip_blanks(text) == '-';
}

const char *parse_time(const char *text, int64_t first_ns, int64_t last_ns, bool is_end,
		       int64_t *ns)
{
	double seconds = NAN, first = (double)first_ns / NS_PER_S,
	       last = (double)last_ns / NS_PER_S;
	const char *problem = NULL;
	int64_t length;
	char *rest;

	text = skip_blanks(text);
	if (time_is_relative(text)) {
		problem = parse_duration(text + 1, &length);
		if (!problem)
			seconds = *text == '+' ? first + (double)length / NS_PER_S :
						 fmax(last - (double)length / NS_PER_S, 0);
	} else if (*text == '@') {
		seconds = strtod(text + 1, &rest);
		problem = rest == text + 1 || *skip_blanks(rest) ? malformed : NULL;
	} else {
		problem = parse_calendar(text, first, last, is_end, &seconds);
	}
	if (problem || !(seconds >= 0 && seconds < MAX_UNIX_SECONDS))
		return problem ?: malformed;
	*ns = llround(seconds * NS_PER_S);
	return NULL;
}
