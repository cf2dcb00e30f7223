/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_PARSE_AMOUNT_H
#define LAWS_UTIL_PARSE_AMOUNT_H

/*
 * Parsers, in the style of util/parse.h, for the large numbers that people copy from data sheets
 * and quotations. They accept thousands separators, a decimal comma, and k or M.
 */
#include "util/base.h"

#define CURRENCY_SIZE 8

struct price {
	double amount;
	char currency[CURRENCY_SIZE]; /* an ISO 4217 code, "$" or "¥"; empty if none was given */
};

const char *parse_price(const char *text, struct price *price);
const char *parse_packet_rate(const char *text, double *per_s);
const char *parse_connection_rate(const char *text, double *per_s);
const char *parse_servers(const char *text, uint64_t *servers);

/* Whether two prices can be in one currency. "$" can be any dollar, and "" any currency. */
bool currencies_match(const char *one, const char *other);

#endif /* LAWS_UTIL_PARSE_AMOUNT_H */
