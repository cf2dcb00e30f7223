// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include "snapshot/scope.h"
#include "util/parse.h"

static void expect_refusal(const char *problem, const char *words)
{
	assert_non_null(problem);
	assert_non_null(strstr(problem ?: "", words));
}

static void rates_are_read_as_people_write_them(void **state)
{
	static const struct {
		const char *text;
		double bits;
	} cases[] = {
		{ "25G", 25e9 },       { "25Gb/s", 25e9 },     { "25 Gbit", 25e9 },
		{ "25gbe", 25e9 },     { "25000Mb/s", 25e9 },  { "2.5G", 2.5e9 },
		{ "2,5G", 2.5e9 },     { " 25GbE\r\n", 25e9 }, { "25Gbps", 25e9 },
		{ "25 GBit/s", 25e9 }, { "10GigE", 10e9 },     { "3GB/s", 24e9 },
		{ "3GBps", 24e9 },     { "1.6T", 1.6e12 },     { "100 Gb/sec", 1e11 },
		{ "1e9 bit/s", 1e9 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		double bits = 0;

		assert_null(parse_rate(cases[i].text, &bits));
		assert_near(bits, cases[i].bits);
	}
}

static void doubtful_rates_are_refused(void **state)
{
	double bits;

	expect_refusal(parse_rate("25000", &bits), "25Gb/s");
	expect_refusal(parse_rate("25GB", &bits), "bits or bytes");
	expect_refusal(parse_rate("25,000Mb/s", &bits), "thousands or decimals");
	expect_refusal(parse_rate("25GiB/s", &bits), "unit is unknown");
	expect_refusal(parse_rate("-25G", &bits), "not a rate");
	expect_refusal(parse_rate("", &bits), "not a rate");
	expect_refusal(parse_rate("0G", &bits), "out of range");
	expect_refusal(parse_rate("1e999G", &bits), "out of range");
}

static void times_have_units(void **state)
{
	static const struct {
		const char *text;
		double seconds;
	} cases[] = {
		{ "5", 5 },	  { "0.5", 0.5 },   { ".5", 0.5 },     { "0,25", 0.25 },
		{ "500ms", 0.5 }, { "90s", 90 },    { "10 min", 600 }, { "10m", 600 },
		{ "2H", 7200 },	  { "7d", 604800 },
	};
	int64_t ns = 0;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_null(parse_duration(cases[i].text, &ns));
		assert_near((double)ns, cases[i].seconds * 1e9);
	}
	expect_refusal(parse_duration("0", &ns), "out of range");
	expect_refusal(parse_duration("367d", &ns), "out of range");
	expect_refusal(parse_duration("1m30s", &ns), "90s");
	expect_refusal(parse_duration("inf", &ns), "not a time");
}

static void ratios_are_finite_and_not_negative(void **state)
{
	static const char *const bad[] = { "-1",    "nan", "NaN", "inf", "0x10",
					   "1.2.3", "",	   "++1", "1 2" };
	double value = 0;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		expect_refusal(parse_ratio(bad[i], &value), "negative or not a number");
	expect_refusal(parse_ratio("1e400", &value), "out of range");
	expect_refusal(parse_share("40", &value), "40%");
	assert_null(parse_share("40 %", &value));
	assert_near(value, 0.4);
	assert_null(parse_ratio("0,125", &value));
	assert_near(value, 0.125);
}

static void counts_are_whole(void **state)
{
	uint64_t count = 0;

	assert_null(parse_count("12", &count));
	assert_int_equal(count, 12);
	expect_refusal(parse_count("0", &count), "whole number");
	expect_refusal(parse_count("1.000", &count), "whole number");
}

static void cpu_lists_are_those_of_taskset(void **state)
{
	static const char *const bad[] = { "", "3-1", "1-", "-1", "a", "1,,2", "1;2" };
	static struct cpu_list list;

	assert_null(parse_cpu_list("0-2, 8\n", &list));
	for (int nr = 0; nr < MAX_CPUS; nr++)
		assert_int_equal(list.has[nr], nr <= 2 || nr == 8);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		expect_refusal(parse_cpu_list(bad[i], &list), "0-3,8");
	expect_refusal(parse_cpu_list("0-99999999999999999999", &list), "out of range");
}

static void overlong_values_are_refused(void **state)
{
	char text[200] = "";
	double value;

	memset(text, '1', sizeof(text) - 1);
	expect_refusal(parse_ratio(text, &value), "too long");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rates_are_read_as_people_write_them),
		cmocka_unit_test(doubtful_rates_are_refused),
		cmocka_unit_test(times_have_units),
		cmocka_unit_test(ratios_are_finite_and_not_negative),
		cmocka_unit_test(counts_are_whole),
		cmocka_unit_test(cpu_lists_are_those_of_taskset),
		cmocka_unit_test(overlong_values_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
