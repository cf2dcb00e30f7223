// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include <uchar.h>

#include "offloads/card_file.h"

#define START "name = x\noffloads = tso\n"

static struct card card;
static struct error error;

static enum status parse(const char *text)
{
	return card_parse(text, strlen(text), "my.card", &card, &error);
}

static void expect_refusal(const char *problem, const char *words)
{
	if (!problem || !strstr(problem, words))
		assert_string_equal(problem ?: "no error", words);
}

static void expect_the_clean_card(enum status status)
{
	assert_string_equal(status ? error.message : "", "");
	assert_string_equal(card.name, "my-card");
	assert_string_equal(card.title, "Émile's card #2");
	assert_int_equal(card.nr_offloads, 3);
	assert_string_equal(card.offloads[0], "tso");
	assert_string_equal(card.offloads[1], "big_tcp");
	assert_string_equal(card.offloads[2], "tls");
	assert_true(card.bits_per_s == 25e9 && card.packets_per_s == 148.8e6);
	assert_true(card.connections_per_s == 12000 && card.price == 1200.5);
}

#define CLEAN(end)                                                                             \
	"name = my-card" end "title = Émile's card #2" end "offloads = tso, big_tcp, tls" end  \
	"bits_per_s = 25G" end "packets_per_s = 148800000" end "connections_per_s = 12000" end \
	"price = 1200.5"

static void files_are_read_as_people_save_them(void **state)
{
	static const char *const files[] = {
		CLEAN("\n") "\n",
		CLEAN("\n"),
		CLEAN("\r"),
		"\ufeff" CLEAN("\r\n") "\r\n",
		CLEAN(" \t# caf\xe9 = 5\n\n; a note\n// another\n\t"),

		"Price:\t$1,200.50\nNAME:\tmy-card\nTitle:\t“Émile’s card #2”\n"
		"Offloads:\tTSO; BIG TCP; TLS offload,\nBits per second: 25\u00a0Gb/s\n"
		"Packets/s: 148.8\u202fMpps\nConnections-per-s: 12k\n",

		"\"name\"='my‑card'\ntitle=\"Émile's card #2\" # quoted\noffloads=tso big-tcp tls\n"
		"rate=25GbE\npps=148,8 million\ncps=12 000\nprice=1.200,50 €\n",

		"name\u00a0=\u00a0my-card\u200b\ntitle = Émile's card #2\n"
		"offloads = [\"tso\", \"big tcp\", \"tls\"]\nbits_per_s = 25000 Mbit/s\n"
		"packets_per_s = 1.488E+08\nconnections_per_s = 12,000/s\nprice = CHF 1’200.50\n",
	};

	for_each(file, files, ARRAY_SIZE(files))
		expect_the_clean_card(parse(*file));
}

static void utf16_is_read_in_both_byte_orders(void **state)
{
	char16_t text[] = u"\ufeff" CLEAN("\r\n");
	size_t size = sizeof(text) - sizeof(*text);

	expect_the_clean_card(card_parse(text, size, "my.card", &card, &error));
	for_each(unit, text, ARRAY_SIZE(text))
		*unit = __builtin_bswap16(*unit);
	expect_the_clean_card(card_parse(text, size, "my.card", &card, &error));

	assert_int_equal(card_parse(text, size - 1, "my.card", &card, &error), STATUS_FAILED);
	assert_int_equal(card_parse(text + 1, size - 2, "my.card", &card, &error), STATUS_FAILED);
	expect_refusal(error.message, "byte order mark");
}

static void what_a_file_leaves_out_is_unknown(void **state)
{
	assert_int_equal(parse(START "price =   # ask\n"), STATUS_OK);
	assert_string_equal(card.title, "x");
	assert_unknown(card.bits_per_s);
	assert_unknown(card.packets_per_s);
	assert_unknown(card.connections_per_s);
	assert_unknown(card.price);
}

static void errors_name_the_file_the_line_the_key_and_the_cause(void **state)
{
	static const char *const cases[][2] = {
		{ START "prize = 5", "my.card, line 3: unknown key 'prize'; choose from: name," },
		{ START "\r\n\r\nprice 5", "my.card, line 5: 'price 5' is not of the form" },
		{ START "NAME = y", "my.card, line 3: name was already given on line 1" },
		{ START "price = -5", "my.card, line 3: invalid price '-5': it is negative" },
		{ START "price = 5 \x80",
		  "line 3: invalid price '5 \x80': it has a control character, or is not UTF-8" },
		{ START "title = \033[2J", "line 3: invalid title '\033[2J': it has a control" },
		{ START "rate = 25", "line 3: invalid bits_per_s '25': it has no unit" },
		{ START "rate = 2x25G", "line 3: invalid bits_per_s '2x25G': its unit is unknown" },
		{ START "pps = 148.8",
		  "line 3: invalid packets_per_s '148.8': it is out of range" },
		{ START "pps = 25 Gb/s", "packets_per_s '25 Gb/s': it is not a packet rate" },
		{ START "cps = 0", "invalid connections_per_s '0': it is out of range" },
		{ "offloads = tso, magic",
		  "line 1: invalid offloads 'tso, magic': 'magic' is not" },
		{ "offloads = more_cpus", "'more_cpus' is not an offload of a card" },
		{ "offloads = tso, TSO", "it lists tso twice" },
		{ "name = 12345678901234567890123456789012", "it is too long; use at most 31" },
		{ "name = x\noffloads = ,",
		  "cannot use my.card as a card: it needs a line such as 'offloads" },
		{ "offloads = tso", "it needs a line such as 'name" },
		{ "", "cannot use my.card as a card: it is empty" },
		{ "\ufeff# nothing\r\n", "has only comments" },
	};

	for_each(c, cases, ARRAY_SIZE(cases))
		expect_refusal(parse((*c)[0]) ? error.message : NULL, (*c)[1]);
}

static void prices_are_read_as_people_write_them(void **state)
{
	static const struct {
		const char *text;
		struct price price;
	} cases[] = {
		{ "1,200", { 1200 } },
		{ "12k", { 12000 } },
		{ "1.2K", { 1200 } },
		{ "1,5k€", { 1500, "EUR" } },
		{ "12,50", { 12.5 } },
		{ "0.125", { 0.125 } },
		{ "1200.000", { 1200 } },
		{ "1.200.000", { 1.2e6 } },
		{ "1\u202f200,50\u00a0€", { 1200.5, "EUR" } },
		{ "$ 1,200.50", { 1200.5, "$" } },
		{ "$1200 usd", { 1200, "USD" } },
		{ "1200EUR", { 1200, "EUR" } },
		{ "1200 GBP", { 1200, "GBP" } },
		{ "12 KRW", { 12, "KRW" } },
		{ "₹12,00,000", { 1.2e6, "INR" } },
		{ " £1.2m\r\n", { 1.2e6, "GBP" } },
	};
	struct price price;

	for_each(c, cases, ARRAY_SIZE(cases)) {
		assert_null(parse_price(c->text, &price));
		assert_near(price.amount, c->price.amount);
		assert_string_equal(price.currency, c->price.currency);
	}
}

static void prices_that_make_no_sense_are_refused(void **state)
{
	static const char *const cases[][2] = {
		{ "0", "out of range" },
		{ "1e999", "out of range" },
		{ "$-5", "negative" },
		{ "−5", "negative" },
		{ "(1,200)", "not a price" },
		{ "nan", "not a price" },
		{ "inf", "not a price" },
		{ "", "not a price" },
		{ "10%", "not a price" },
		{ ".5k", "not a price" },
		{ "0x10", "not a price" },
		{ "900-1200", "not a price" },
		{ "100/month", "not a price" },
		{ "$5 EUR", "two currencies" },
		{ "1.200", "thousands or decimals" },
		{ "1,200k", "thousands or decimals" },
		{ "1,2,3", "groups of three" },
		{ "900 1200", "groups of three" },
		{ "1,200.500,5", "groups of three" },
	};
	struct price price;

	for_each(c, cases, ARRAY_SIZE(cases))
		expect_refusal(parse_price((*c)[0], &price), (*c)[1]);
}

/* The amounts are whole cents, so the expected value needs no parsing. */
static void any_grouping_of_any_price_gives_its_value(void **state)
{
	static const char *const styles[][2] = { { "", "." },  { "", "," },  { ",", "." },
						 { ".", "," }, { " ", "," }, { "'", "." } };
	unsigned short seed[3] = { 14 };
	struct price price;

	for (int round = 0; round < 3000; round++) {
		const char *const *style = styles[round % ARRAY_SIZE(styles)];
		long cents = 1 + (nrand48(seed) >> nrand48(seed) % 28);
		char digits[20] = "", text[40] = "";

		APPEND(digits, "%ld", cents / 100);
		for (const char *c = digits; *c; c++)
			APPEND(text, "%s%c", c > digits && strlen(c) % 3 == 0 ? style[0] : "", *c);
		APPEND(text, "%s%02ld", style[1], cents % 100);
		assert_null(parse_price(text, &price));
		assert_int_equal(lround(price.amount * 100), cents);
	}
}

static void a_sign_matches_the_currencies_that_use_it(void **state)
{
	assert_true(currencies_match("$", "CAD") && currencies_match("JPY", "¥"));
	assert_true(currencies_match("", "EUR") && currencies_match("EUR", "EUR"));
	assert_false(currencies_match("$", "EUR"));
	assert_false(currencies_match("USD", "CAD"));
}

static void servers_are_whole(void **state)
{
	static const char *const wrong[] = { "0", "2.5", "2,5", "nan", "1e9", "12%", "" };
	uint64_t servers;

	assert_null(parse_servers("1,200", &servers));
	assert_int_equal(servers, 1200);
	assert_null(parse_servers("1.1k servers", &servers));
	assert_int_equal(servers, 1100);
	for_each(text, wrong, ARRAY_SIZE(wrong))
		expect_refusal(parse_servers(*text, &servers), "whole number");
}

static void each_class_adds_its_own_offload_to_the_stateless_ones(void **state)
{
	static const char *const names[] = { "modern", "tls", "rdma", "dpu", "toe" };
	static const char *const stateless[] = { "checksum", "tso",	"gro",		 "hw_gro",
						 "big_tcp",  "udp_gso", "tunnel_offload" };
	size_t count;
	const struct card *classes = card_classes(&count);

	assert_int_equal(count, ARRAY_SIZE(names));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const struct card *c = &classes[i];

		assert_string_equal(c->name, names[i]);
		for (size_t n = 0; n < ARRAY_SIZE(stateless); n++)
			assert_string_equal(c->offloads[n], stateless[n]);
		assert_string_equal(c->offloads[ARRAY_SIZE(stateless)], i ? names[i] : "");
		assert_true(isnan(c->bits_per_s) && isnan(c->packets_per_s));
		assert_true(isnan(c->connections_per_s) && isnan(c->price));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(files_are_read_as_people_save_them),
		cmocka_unit_test(utf16_is_read_in_both_byte_orders),
		cmocka_unit_test(what_a_file_leaves_out_is_unknown),
		cmocka_unit_test(errors_name_the_file_the_line_the_key_and_the_cause),
		cmocka_unit_test(prices_are_read_as_people_write_them),
		cmocka_unit_test(prices_that_make_no_sense_are_refused),
		cmocka_unit_test(any_grouping_of_any_price_gives_its_value),
		cmocka_unit_test(a_sign_matches_the_currencies_that_use_it),
		cmocka_unit_test(servers_are_whole),
		cmocka_unit_test(each_class_adds_its_own_offload_to_the_stateless_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
