// SPDX-License-Identifier: GPL-2.0-only
/* The free changes that the decision does not count, and how each output says to make a change. */
#include "host.h"

#include "offloads/plan.h"

/* A cache, whose small replies each take a call and a packet. */
static const struct host cache = { 4,
				   .app = 0.5,
				   .copy = 0.1,
				   .protocol = 1,
				   .filtering = 1.5,
				   .driver = 0.5,
				   .bytes = 3e7,
				   .calls = 3e5,
				   .speed = 100e9,
				   .tso = "on" };

static const struct prediction *find(enum prediction_kind kind, const char *name)
{
	const struct predictions *p = &evaluation.host.predicted;

	return FIND(x, p->list, p->count, x->kind == kind && !strcmp(x->name, name));
}

enum format {
	TEXT,
	JSON,
	HTML,
	NR_FORMATS
};

static bool prints(enum format format, const char *words)
{
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));
	bool found;

	if (format == TEXT)
		text_report(out, evaluation.report, NULL, (struct style){ .verbose = true });
	else if (format == JSON)
		json_report(out, evaluation.report, NULL, false);
	else
		html_report(out, evaluation.report, &(struct owner_table){});
	fclose(out);
	found = strstr(text, words);
	free(text);
	return found;
}

static void an_option_that_would_make_a_card_pointless_comes_before_it(void **state)
{
	assert_int_equal(decide(&cache), PURCHASE_TRIAL);
	assert_null(decision->free);
	assert_ptr_equal(plan_best_option(&evaluation.host.predicted),
			 find(PREDICTION_OPTION, "batching"));
	assert_true(card("dpu")->benefit_after_option < ASSUMED_COST_SHARE);
	assert_true(says("batched calls would likely free") && says("Try it first"));
	assert_false(says("gain nothing"));

	allow("batching");
	assert_int_equal(decide(&cache), PURCHASE_NO);
	assert_non_null(find(PREDICTION_FREE_STEP, "batching"));
	assert_null(find(PREDICTION_OPTION, "batching"));
}

static void no_option_is_offered_behind_a_full_link(void **state)
{
	struct host h = cache;

	h.speed = 4.1e8;
	decide(&h);
	assert_int_equal(decision->obstacle, OBSTACLE_LINK);
	assert_false(says("batched"));
	assert_false(prints(TEXT, "How to use batched"));
}

static void jumbo_frames_are_no_option_with_distant_peers(void **state)
{
	struct host h = { 4,
			  .app = 1,
			  .driver = 2,
			  .bytes = 1e9,
			  .calls = 2e4,
			  .speed = 100e9,
			  .tso = "off [fixed]" };
	struct peers peers = PEERS_UNKNOWN;

	decide(&h);
	assert_non_null(find(PREDICTION_OPTION, "jumbo"));
	peers.nearby = 0.1;
	decide_with_peers(peers);
	assert_null(find(PREDICTION_OPTION, "jumbo"));
}

static void a_tier_adds_up_its_options_and_names_tls_13(void **state)
{
	struct fleet fleet = { &what_if };
	struct peers peers = PEERS_UNKNOWN;
	double freed;

	peers.tls = peers.ktls_tx = peers.ktls_13 = 1;
	decide(&https);
	decide_with_peers(peers);
	fleet_add(&fleet, evaluation.report, "tier");
	decide(&cache);
	freed = find(PREDICTION_OPTION, "batching")->cpus_freed;
	fleet_add(&fleet, evaluation.report, "tier");
	fleet_add(&fleet, evaluation.report, "tier");
	fleet_finish(&fleet);
	assert_near(plan_best_option(&fleet.tiers->predicted)->cpus_freed, 2 * freed);
	assert_non_null(strstr(fleet.tiers->message, "batched calls"));
	assert_non_null(
		strstr(fleet.tiers->message, "On 1 of the 3 hosts, the traffic uses TLS 1.3"));
	fleet_free(&fleet);
}

static void every_format_says_how_to_apply_and_undo_and_the_risk(void **state)
{
	static const char *const words[] = {
		"ethtool -K eth0 tso on",     "ethtool -K eth0 tso off",
		"does not interrupt traffic", "iommu.passthrough=1",
		"Remove that parameter",      "It weakens security. It needs a reboot.",
	};
	struct host h = { 4,
			  .app = 1,
			  .driver = 1,
			  .iommu = 1.5,
			  .bytes = 1e9,
			  .calls = 2e5,
			  .speed = 100e9,
			  .tso = "off" };

	decide(&h);
	assert_non_null(find(PREDICTION_FREE_STEP, "tso"));
	assert_non_null(find(PREDICTION_OPTION, "iommu_passthrough"));
	for (enum format format = 0; format < NR_FORMATS; format++)
		for_each(w, words, ARRAY_SIZE(words))
			_assert_true(prints(format, *w), *w, __FILE__, __LINE__);
	assert_true(prints(TEXT, "tso on    # or test it first: laws try tso\n"));
	assert_true(prints(HTML, "laws try tso"));
	assert_false(prints(TEXT, "laws try iommu"));
	assert_true(prints(JSON, "\"weakens_security\": true"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(an_option_that_would_make_a_card_pointless_comes_before_it),
		TEST(no_option_is_offered_behind_a_full_link),
		TEST(jumbo_frames_are_no_option_with_distant_peers),
		TEST(a_tier_adds_up_its_options_and_names_tls_13),
		TEST(every_format_says_how_to_apply_and_undo_and_the_risk),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
