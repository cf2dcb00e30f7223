// SPDX-License-Identifier: GPL-2.0-only
/* Tests the metrics that the exporter makes from snapshots. */
#include "unit.h"

#include "snapshot/scale.h"
#include "laws-exporter/prometheus.h"
#include "readings.h"

#define CGROUP_O(name) "cgroup_cpu_seconds_total{cgroup=\"" name "\",class=\"network\"}"
#define HOST_O "cpu_seconds_total{class=\"network\",state=\"tcp_send\"}"

static const struct what_if ideal = { NAN, NAN, NAN, NAN, NAN };

static struct snapshot before, now;
static struct metric_counters counters;
static char *text;

static int set_up(void **state)
{
	now = first_reading();
	snapshot_copy(&before, &now);
	counters = (struct metric_counters){ &ideal, 2 };
	return 0;
}

static int tear_down(void **state)
{
	metric_counters_free(&counters);
	snapshot_free(&before);
	snapshot_free(&now);
	free(text);
	text = NULL;
	return 0;
}

static void publish(void)
{
	size_t size;
	FILE *out;

	metric_counters_add(&counters, &before, &now);
	snapshot_free(&before);
	snapshot_copy(&before, &now);
	free(text);
	out = must(open_memstream(&text, &size));
	prometheus_metrics(out,
			   &(struct metrics){ true, .counters = &counters,
					      .report = metric_counters_report(&counters),
					      .decision = metric_counters_decision(&counters) });
	fclose(out);
}

static void publish_after(uint64_t seconds)
{
	pass(&now, seconds * NS_PER_S);
	publish();
}

static double metric(const char *series)
{
	char key[200] = "";
	const char *line;

	append(key, sizeof(key), "\nlaws_%s ", series);
	line = strstr(text, key);
	return line ? strtod(line + strlen(key), NULL) : NAN;
}

static void counters_leave_out_the_hooks(void **state)
{
	serve(&now, "/web", 2000 * MS, 4000 * MS);
	publish_after(10);
	assert_near(metric(HOST_O), 4);
	assert_near(metric(CGROUP_O("/web")), 4);
	assert_near(metric("own_cpu_seconds_total{part=\"hooks\"}"), 0.4);
	assert_near(metric("link_bytes_total{link=\"eth0\",direction=\"tx\"}"), 400e6);
	assert_near(metric("gamma"), 0.5);
	assert_near(metric("sigma"), 0.32 / 0.4);
}

static void the_exporters_own_time_is_not_counted_as_hooks(void **state)
{
	serve(&now, "/web", 2000 * MS, 4000 * MS);
	now.cpus->counts.state[LAWS_STATE_APP].self = now.marked_ns = 1000 * MS;
	publish_after(10);
	assert_near(metric("own_cpu_seconds_total{part=\"hooks\"}"), 0.4);
	assert_near(metric("gamma"), 0.25);
}

static void a_window_adds_the_estimate_for_its_gap(void **state)
{
	serve(&now, "/web", 200 * MS, 400 * MS);
	pass(&now, NS_PER_S);
	scale_to_cover_gap(&before, &now, 19 * NS_PER_S, 9);
	publish();
	assert_near(metric("covered_seconds_total"), 20);
	assert_near(metric("watched_seconds_total"), 1);
	assert_near(metric(HOST_O), 4);
	assert_near(metric(CGROUP_O("/web")), 4);
	assert_near(metric("own_cpu_seconds_total{part=\"hooks\"}"), 0.04);
	assert_near(metric("warning_info{code=\"windows\"}"), 1);
}

static void unknown_values_have_no_series(void **state)
{
	publish();
	assert_null(strstr(text, "laws_cpu_seconds_total"));
	publish_after(10);
	assert_null(strstr(text, "laws_gamma"));
	now.links->speed = NAN;
	serve(&now, "/web", 2000 * MS, 4000 * MS);
	publish_after(10);
	assert_near(metric("gamma"), 0.5);
	assert_null(strstr(text, "laws_sigma"));
	assert_null(strstr(text, "laws_link_speed"));

	/* The same names appear once their values are known, so none of them is misspelt. */
	now.links->speed = 1e9;
	publish_after(1);
	assert_true(strstr(text, "laws_cpu_seconds_total") && strstr(text, "laws_gamma") &&
		    strstr(text, "laws_sigma") && strstr(text, "laws_link_speed"));
}

static void a_reload_causes_neither_a_drop_nor_a_spike(void **state)
{
	serve(&now, "/web", 0, 4000 * MS);
	publish_after(10);
	snapshot_free(&now);
	now = first_reading();
	now.epoch++;
	serve(&now, "/web", 0, 9000 * MS);
	publish_after(20);
	assert_near(metric(HOST_O), 4);
	serve(&now, "/web", 0, 1000 * MS);
	publish_after(10);
	assert_near(metric(HOST_O), 5);
	assert_near(metric(CGROUP_O("/web")), 5);
	assert_near(metric("covered_seconds_total"), 20);
}

static void only_a_much_busier_cgroup_replaces_another(void **state)
{
	serve(&now, "/small", 0, 100 * MS);
	serve(&now, "/large", 0, 2000 * MS);
	serve(&now, "/tiny", 0, 10 * MS);
	publish_after(10);
	serve(&now, "/new", 0, 200 * MS);
	publish_after(10);
	assert_near(metric(CGROUP_O("/small")), 0.1);
	assert_near(metric(CGROUP_O("(other)")), 0.21);
	serve(&now, "/new", 0, 900 * MS);
	publish_after(10);
	assert_unknown(metric(CGROUP_O("/small")));
	assert_near(metric(CGROUP_O("/new")), 0.9);

	serve(&now, "/new", 0, 900 * MS);
	publish_after(1000);
	assert_unknown(metric(CGROUP_O("/large")));
	assert_near(metric(CGROUP_O("/new")), 1.8);
}

#define OVERFLOW_WARNING "warning_info{code=\"cgroups_overflowed\"}"

static void a_full_table_gets_a_warning_for_a_time(void **state)
{
	struct row_sample *row, *overflow;

	serve(&now, "/web", 0, 1000 * MS);
	publish_after(10);
	assert_unknown(metric(OVERFLOW_WARNING));

	serve(&now, "/late", 0, 3000 * MS);
	row = FIND(r, now.rows, now.nr_rows, !strcmp(r->name, "/late"));
	overflow = FIND(r, now.rows, now.nr_rows, r->kind == LAWS_ROW_OVERFLOW);
	if (!row || !overflow)
		abort();
	overflow->counts = row->counts;
	row->counts = (struct counts){};
	publish_after(10);
	assert_near(metric(OVERFLOW_WARNING), 1);
	assert_near(metric("cgroup_overflow_cpu_seconds_total"), 3);

	publish_after(200);
	assert_unknown(metric(OVERFLOW_WARNING));
}

static void a_cgroup_at_the_deepest_level_gets_the_warning(void **state)
{
	char path[200] = "";

	publish_after(1);

	for (int level = 1; level <= LAWS_MAX_CGROUP_LEVEL; level++) {
		assert_unknown(metric(OVERFLOW_WARNING));
		APPEND(path, "/d");
		serve(&now, path, 0, 100 * MS);
		publish_after(1);
	}
	assert_near(metric(OVERFLOW_WARNING), 1);
}

static void a_cgroup_name_cannot_break_out_of_its_label(void **state)
{
	serve(&now, "/a\"} 1\n\xce", 0, 1000 * MS);
	publish_after(10);
	assert_near(metric(CGROUP_O("/a\\\"} 1\\\\x0a\\\\xce")), 1);
}

#define CHECKSUM_GAIN(estimate) \
	"change_benefit_ratio{change=\"checksum\",estimate=\"" estimate "\"}"
#define MODERN_GAIN "card_benefit_ratio{card=\"modern\",estimate=\"likely\"}"

/* Of 6 busy seconds in 10, the host spends 2 on checksums. @offload is the state of that feature. */
static void serve_with_checksums(const char *offload, uint64_t samples)
{
	static const char *const features[] = { "tx-checksum-ip-generic", "tx-checksum-ipv4",
						"rx-checksum" };
	struct work checksum = { LAWS_STATE_TCP_SEND, PART_CHECKSUM, PER_SEND };
	struct work protocol = { LAWS_STATE_TCP_SEND, PART_PROTOCOL, PER_SEND };

	for (now.nr_settings = 0; now.nr_settings < ARRAY_SIZE(features);) {
		const char *feature = features[now.nr_settings];
		struct setting *setting = PUSH(now.settings, now.nr_settings);

		APPEND(setting->name, "eth0 %s", feature);
		APPEND(setting->value, "%s", offload);
	}
	now.sampling = SAMPLING_CLOCK;
	serve(&now, "/web", 2000 * MS, 4000 * MS);
	*sample_count_of(&now.samples, &now.nr_samples, checksum) += samples / 2;
	*sample_count_of(&now.samples, &now.nr_samples, protocol) += samples / 2;
	publish_after(10);
}

static void a_setting_is_a_free_change_and_no_card_gets_its_gain(void **state)
{
	now.links->speed = 100e9;
	serve_with_checksums("off", 1000);
	assert_near(metric(CHECKSUM_GAIN("likely")), 6.0 / 4 - 1);
	assert_near(metric("change_cpus_freed{change=\"checksum\"}"), 0.2);
	assert_near(metric("change_recommended{change=\"checksum\"}"), 1);
	assert_near(metric("free_changes_cpus_freed"), 0.2);
	assert_true(!(metric(MODERN_GAIN) > 0));
	/* Nothing says whether this link has TSO, but there are no files to send. */
	assert_null(strstr(text, "change=\"tso\""));
	assert_true(metric("change_cpus_freed{change=\"sendfile\"}") == 0);
}

static void a_card_is_ranked_even_if_the_link_states_no_speed(void **state)
{
	now.links->speed = NAN;
	serve_with_checksums("off [fixed]", 1000);
	assert_near(metric(CHECKSUM_GAIN("likely")), 0.5);
	assert_true(metric(CHECKSUM_GAIN("low")) > 0.1);
	assert_near(metric(MODERN_GAIN), 0.5);
	assert_near(metric("decision_info{purchase=\"trial\",card=\"modern\",reason=\"\"}"), 1);
	assert_true(metric("cards_blocked") == 0);
}

static void a_full_link_blocks_every_card(void **state)
{
	now.links->speed = 340e6;
	serve_with_checksums("off [fixed]", 1000);
	assert_near(metric("decision_info{purchase=\"no\",card=\"\",reason=\"link\"}"), 1);
	assert_near(metric("cards_blocked"), 1);
}

static void scarce_samples_add_up_for_ten_minutes_and_are_then_forgotten(void **state)
{
	now.links->speed = 100e9;
	serve_with_checksums("off", 2);
	assert_null(strstr(text, "laws_change_"));
	assert_null(strstr(text, "laws_card"));
	assert_near(metric("warning_info{code=\"few_samples\"}"), 1);
	for (int interval = 1; interval < 60; interval++)
		serve_with_checksums("off", 2);
	assert_near(metric(CHECKSUM_GAIN("likely")), 0.5);
	for (int interval = 0; interval < 120; interval++)
		serve_with_checksums("off", 0);
	assert_null(strstr(text, "laws_change_"));
	assert_near(metric("gamma"), 0.5);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(counters_leave_out_the_hooks),
		TEST(the_exporters_own_time_is_not_counted_as_hooks),
		TEST(a_window_adds_the_estimate_for_its_gap),
		TEST(unknown_values_have_no_series),
		TEST(a_reload_causes_neither_a_drop_nor_a_spike),
		TEST(only_a_much_busier_cgroup_replaces_another),
		TEST(a_full_table_gets_a_warning_for_a_time),
		TEST(a_cgroup_at_the_deepest_level_gets_the_warning),
		TEST(a_cgroup_name_cannot_break_out_of_its_label),
		TEST(a_setting_is_a_free_change_and_no_card_gets_its_gain),
		TEST(a_card_is_ranked_even_if_the_link_states_no_speed),
		TEST(a_full_link_blocks_every_card),
		TEST(scarce_samples_add_up_for_ten_minutes_and_are_then_forgotten),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
