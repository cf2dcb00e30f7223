// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <unistd.h>

#include "unit.h"

#include "offloads/rdma_cost.h"
#include "store/profile.h"

/* Sending takes 100 + m/10, receiving 200 + m/5, alone 1000 + m/5, and the adapter 50 + m/2. */
static const struct rdma_profile linear = {
	"mlx5_0", false, { { 10, 101, 202, 1002, 55 }, { 1e6, 100100, 200200, 201000, 500050 } },
	2,	  30000, 70000,
};

static const uint64_t no_calls[RDMA_COST_BUCKETS];
static const struct call_mix idle = { no_calls, 0 };

static void a_workload_costs_what_its_calls_do_one_by_one(void **state)
{
	uint64_t sizes[2][RDMA_COST_BUCKETS] = { { 999 }, { 999 } };
	double bytes[2] = {}, calls[2] = {}, host;
	unsigned short seed[3] = { 7 };
	struct rdma_profile software = linear;
	struct call_mix out, in;
	struct rdma_cost cost;

	for (int i = 0; i < 3000; i++) {
		unsigned int size = (unsigned int)exp2(5 + 13 * erand48(seed)), way = i % 3 == 0;

		sizes[way][32 - __builtin_clz(size)]++;
		bytes[way] += size;
		calls[way]++;
	}
	out = (struct call_mix){ sizes[0], bytes[0] };
	in = (struct call_mix){ sizes[1], bytes[1] };
	host = 100 * calls[0] + bytes[0] / 10 + 200 * calls[1] + bytes[1] / 5;
	cost = rdma_workload_cost(&linear, out, in, 5);
	assert_near(cost.host_ns, host + 5 * 30000);
	assert_near(cost.host_high_ns, 1000 * 3000 + (bytes[0] + bytes[1]) / 5 + 5 * 30000);
	assert_near(cost.adapter_ns, 50 * calls[0] + bytes[0] / 2 + 5 * 70000);

	software.software = true;
	assert_near(rdma_workload_cost(&software, out, in, 0).adapter_ns,
		    50 * 3000 + (bytes[0] + bytes[1]) / 2);
}

static void sizes_outside_the_profile_are_priced(void **state)
{
	assert_near(rdma_message_cost(&linear, 1).send, 101);
	assert_near(rdma_message_cost(&linear, 3e6).adapter, 3 * 500050);
}

static void the_same_bytes_cost_more_in_small_calls(void **state)
{
	uint64_t small[RDMA_COST_BUCKETS] = { [7] = 16384 },
		 large[RDMA_COST_BUCKETS] = { [21] = 1 };
	struct rdma_cost many = rdma_workload_cost(NULL, (struct call_mix){ small, 0x1p20 }, idle,
						   0);
	struct rdma_cost one = rdma_workload_cost(NULL, (struct call_mix){ large, 0x1p20 }, idle,
						  0);

	assert_near(many.host_ns, 16384 * 250 + 1e9 / 7000);
	assert_near(many.adapter_ns, 16384 * 100);
	assert_near(one.host_ns, 250 + 1e9 / 7000 / 128);
}

static void bytes_without_calls_are_unknown_not_free(void **state)
{
	struct rdma_cost cost = rdma_workload_cost(&linear, idle, (struct call_mix){ no_calls, 9 },
						   1);

	assert_unknown(cost.host_ns);
	assert_unknown(cost.host_high_ns);
	assert_unknown(cost.adapter_ns);
	assert_near(rdma_workload_cost(&linear, idle, idle, 0).host_ns, 0);
}

static struct rdma_profile loaded;
static struct error error;

static enum status load(const char *path)
{
	struct profiles profiles = {};
	enum status status = profile_read(path, &profiles, &error);

	loaded = profiles.rdma;
	return status;
}

/* Writes the profile with the first @old in it replaced, or with @new after it, and reads it. */
static enum status read_changed(const char *old, const char *new)
{
	char path[] = "/tmp/laws-profile-XXXXXX", *text, *at;
	size_t size;
	FILE *memory = open_memstream(&text, &size), *file = fdopen(mkstemp(path), "w");
	enum status status;

	rdma_profile_write(memory, &linear);
	fclose(memory);
	at = must(old ? strstr(text, old) : strchr(text, '\0'));
	fprintf(file, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old ?: ""));
	fclose(file);
	status = load(path);
	unlink(path);
	free(text);
	return status;
}

static void a_profile_reads_back_however_it_was_saved(void **state)
{
	static const char *const changes[][2] = {
		{ "{", "{" },	      { "{", "\xef\xbb\xbf{" }, { "\n", " \t\r\n" },
		{ NULL, "\r\n\r\n" }, { "30000", "3.0e4" },	{ "{", "{ \"note\": [1]," },
	};

	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		assert_int_equal(read_changed(changes[i][0], changes[i][1]), STATUS_OK);
		assert_string_equal(loaded.device, "mlx5_0");
		assert_int_equal(loaded.nr_sizes, 2);
		assert_memory_equal(loaded.sizes, linear.sizes, sizeof(linear.sizes));
		assert_true(loaded.connection_host == 30000 && loaded.connection_adapter == 70000);
	}
}

static void a_bad_profile_is_refused_with_the_reason(void **state)
{
	static const char *const changes[][3] = {
		{ "rdma_profile", "rdma_timings", "its kind is 'rdma_timings'" },
		{ "\"schema\": 1", "\"schema\": 2", "schema is 2" },
		{ "30000", "-1", "\"connection_host_ns\" is -1" },
		{ "30000", "NaN", "\"connection_host_ns\" is NaN" },
		{ "30000", "\"30000\"", "must be a number" },
		{ "30000", "30,000", "line 6 is not valid JSON" },
		{ "\"adapter_ns", "\"adapter", "\"adapter_ns\" is missing" },
		{ "1000000", "10", "not in ascending order" },
		{ "false", "0", "\"software\"" },
		{ "\"sizes\": [", "\"sizes\": [], \"x\": [", "has 0 entries" },
		{ "\"sizes\": [", "\"sizes\": [ null, 3,", "\"bytes\" is missing" },
		{ NULL, "{}", "extra text" },
		{ "{", "[{", "is not valid JSON" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		assert_int_equal(read_changed(changes[i][0], changes[i][1]), STATUS_FAILED);
		if (!strstr(error.message, changes[i][2]) ||
		    !strstr(error.message, "laws-rdma profile"))
			assert_string_equal(error.message, changes[i][2]);
	}
	assert_int_equal(load("/dev/zero"), STATUS_FAILED);
	assert_non_null(strstr(error.message, "larger than 1 MiB"));
	assert_int_equal(load("/"), STATUS_FAILED);
	assert_non_null(strstr(error.message, "Is a directory"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_workload_costs_what_its_calls_do_one_by_one),
		cmocka_unit_test(sizes_outside_the_profile_are_priced),
		cmocka_unit_test(the_same_bytes_cost_more_in_small_calls),
		cmocka_unit_test(bytes_without_calls_are_unknown_not_free),
		cmocka_unit_test(a_profile_reads_back_however_it_was_saved),
		cmocka_unit_test(a_bad_profile_is_refused_with_the_reason),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
