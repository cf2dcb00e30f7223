// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/parse.h"
#include "util/parse_amount.h"
#include "util/plain_text.h"

#define MAX_TEXT 64
#define DIGITS "0123456789"
#define SEPARATORS ".,' _"

#define DOLLARS "USD, CAD, AUD, NZD, SGD, HKD, TWD, MXN"
#define YEN "JPY, CNY"
#define OTHER_CODES "EUR, GBP, CHF, SEK, NOK, DKK, PLN, CZK, HUF, INR, KRW, BRL, ZAR, ILS, AED, TRY"

/* Text such as "$1,200.50" or "148.8 Mpps". The words around the number have no blanks. */
struct amount {
	char before[MAX_TEXT], number[MAX_TEXT], after[MAX_TEXT];
};

static void copy_without_blanks(char *to, const char *from, const char *end)
{
	for (; from < end; from++)
		if (*from != ' ' && *from != '\n')
			*to++ = *from;
	*to = '\0';
}

static const char *split_plain(const char *text, struct amount *a, const char *malformed)
{
	const char *start = text + strcspn(text, DIGITS), *end = start;

	if (strlen(text) >= MAX_TEXT)
		return "it is too long; use at most 63 characters";
	if (!*start)
		return malformed;
	if (memchr(text, '-', start - text))
		return "it is negative; it must be above 0";
	while (isdigit((unsigned char)*end) ||
	       (*end && strchr(SEPARATORS, *end) && isdigit((unsigned char)end[1])))
		end++;
	copy_without_blanks(a->before, text + (*text == '+'), start);
	snprintf(a->number, sizeof(a->number), "%.*s", (int)(end - start), start);
	copy_without_blanks(a->after, end, end + strlen(end));
	return NULL;
}

static const char *split_amount(const char *text, struct amount *a, const char *malformed)
{
	char *plain = plain_text(text);
	const char *problem = split_plain(trim(plain), a, malformed);

	free(plain);
	return problem;
}

/* Removes a leading k, M, "million" or exponent from @unit, and returns what it multiplies by. */
static double take_multiplier(char *unit)
{
	static const struct {
		const char *name;
		double value;
	} words[] = { { "thousand", 1e3 }, { "million", 1e6 }, { "billion", 1e9 },
		      { "k", 1e3 },	   { "m", 1e6 },       { "g", 1e9 } };
	const typeof(*words) *word = FIND(w, words, ARRAY_SIZE(words),
					  !strncasecmp(unit, w->name, strlen(w->name)));
	char *rest = unit + (word ? strlen(word->name) : 0);
	double value = word ? word->value : 1;

	if (tolower((unsigned char)*unit) == 'e' &&
	    isdigit((unsigned char)unit[1 + (unit[1] == '+')]))
		value = pow(10, (double)strtol(unit + 1, &rest, 10));
	memmove(unit, rest, strlen(rest) + 1);
	return value;
}

/* Whether the digits up to @end are in groups, as in 1,200,000 or the Indian 12,00,000. */
static bool is_grouped(const char *number, const char *end)
{
	size_t length = strspn(number, DIGITS);
	char separator = number[length];

	if (length > 3 || *number == '0')
		return false;
	for (number += length; number < end; number += length + 1) {
		length = strspn(number + 1, DIGITS);
		if (*number != separator || (length != 3 && (length != 2 || separator != ',')))
			return false;
	}
	return length == 3;
}

/*
 * A lone comma or point before three digits could mark thousands or decimals. None of these amounts
 * has thousandths, so "1,200" is 1200. With a multiplier, "14.881M" has its usual meaning. The
 * two other cases, "1.200" and "14,881M", are refused.
 */
static const char *read_number(const char *number, double multiplier, double *value)
{
	const char *end = number + strlen(number), *first = strpbrk(number, SEPARATORS);
	const char *last = end, *decimal = end;
	char digits[MAX_TEXT] = "";

	for (const char *c = first; c; c = strpbrk(c + 1, SEPARATORS))
		last = c;
	if (first == last && strchr(".,", *last) && is_grouped(number, end)) {
		if (*last == (multiplier == 1 ? '.' : ','))
			return "its separator could mark either thousands or decimals; write the number in full, without separators";
		decimal = *last == '.' ? last : end;
	} else if (first && strchr(".,", *last) && (first == last || *first != *last)) {
		decimal = last;
	}
	if (first && first < decimal && !is_grouped(number, decimal))
		return "its digits are not in groups of three; write the number without thousands separators";

	for (const char *c = number; *c; c++)
		if (c == decimal || isdigit((unsigned char)*c))
			APPEND(digits, "%c", c == decimal ? '.' : *c);
	/* Multiplying in long double keeps 148.8M equal to 148800000. */
	*value = (double)(strtold(digits, NULL) * multiplier);
	return NULL;
}

/* Stores the currency that @word names, or "" if @word is empty. Fails if it names none. */
static bool find_currency(const char *word, char *currency)
{
	static const struct {
		const char *code, *spellings;
	} signs[] = {
		{ "$", "$, dollar, dollars" },
		{ "USD", "US$, $US, $USD, USD$" },
		{ "CAD", "C$, CA$" },
		{ "AUD", "A$, AU$" },
		{ "BRL", "R$" },
		{ "EUR", "€, euro, euros" },
		{ "GBP", "£" },
		{ "¥", "¥, ￥" },
		{ "INR", "₹, Rs, Rs." },
		{ "KRW", "₩" },
	};
	const typeof(*signs) *sign = FIND(s, signs, ARRAY_SIZE(signs),
					  is_one_of(word, s->spellings));

	if (!sign && !is_one_of(word, ", " DOLLARS ", " YEN ", " OTHER_CODES))
		return false;
	snprintf(currency, CURRENCY_SIZE, "%.7s", sign ? sign->code : word);
	for (; *currency; currency++)
		if (*currency >= 'a' && *currency <= 'z')
			*currency += 'A' - 'a';
	return true;
}

static bool sign_covers(const char *sign, const char *code)
{
	return !*sign || (!strcmp(sign, "$") && is_one_of(code, DOLLARS)) ||
	       (!strcmp(sign, "¥") && is_one_of(code, YEN));
}

bool currencies_match(const char *one, const char *other)
{
	return !strcmp(one, other) || sign_covers(one, other) || sign_covers(other, one);
}

const char *parse_price(const char *text, struct price *price)
{
	static const char malformed[] =
		"it is not a price; write one amount, such as 1200, $1,200.50, 12k or 1200 EUR";
	char before[CURRENCY_SIZE], after[CURRENCY_SIZE];
	struct amount a;
	const char *problem = split_amount(text, &a, malformed);
	double multiplier, value;

	if (problem)
		return problem;
	/* The G of GBP is not a multiplier. */
	multiplier = find_currency(a.after, after) ? 1 : take_multiplier(a.after);
	if (!find_currency(a.before, before) || !find_currency(a.after, after))
		return malformed;
	if (!currencies_match(before, after))
		return "it names two currencies; give only one";
	problem = read_number(a.number, multiplier, &value);
	if (problem)
		return problem;
	if (!(value >= 0.01 && value <= 1e12))
		return "it is out of range; use a price from 0.01 to 1e12";
	*price = (struct price){ value };
	APPEND(price->currency, "%s", strlen(after) > strlen(before) ? after : before);
	return NULL;
}

/* Parses a number that may be followed by one of @units. */
static const char *parse_with_unit(const char *text, const char *units, const char *malformed,
				   double *value)
{
	struct amount a;
	const char *problem = split_amount(text, &a, malformed);
	double multiplier;

	if (problem)
		return problem;
	multiplier = take_multiplier(a.after);
	if (*a.before || !is_one_of(a.after, units))
		return malformed;
	return read_number(a.number, multiplier, value);
}

const char *parse_packet_rate(const char *text, double *per_s)
{
	const char *problem = parse_with_unit(
		text,
		", /s, /sec, pps, p/s, fps, pkt/s, pkts/s, packets, packets/s, packets/sec, packets/second, packetspersecond, frames/s",
		"it is not a packet rate; write one such as 148.8 Mpps, 30M or 2,000,000", per_s);

	/* The minimum catches a figure that was copied without its "Mpps". */
	if (!problem && !(*per_s >= 1e3 && *per_s <= 1e12))
		return "it is out of range; use a rate from 1 kpps to 1000 Gpps, with its unit";
	return problem;
}

const char *parse_connection_rate(const char *text, double *per_s)
{
	const char *problem = parse_with_unit(
		text,
		", /s, /sec, cps, conn/s, conns/s, connections, connections/s, connections/sec, connections/second, connectionspersecond",
		"it is not a connection rate; write one such as 500k, 2M cps or 120,000", per_s);

	if (!problem && !(*per_s >= 1 && *per_s <= 1e12))
		return "it is out of range; use a rate from 1 to 1e12 connections a second";
	return problem;
}

const char *parse_servers(const char *text, uint64_t *servers)
{
	static const char malformed[] =
		"it is not a number of servers; write a whole number from 1 to 10,000,000";
	double value = 0;
	const char *problem = parse_with_unit(text, ", server, servers, hosts", malformed, &value);

	if (problem)
		return problem;
	if (!(value >= 1 && value <= 1e7) || value != floor(value))
		return malformed;
	*servers = (uint64_t)value;
	return NULL;
}
