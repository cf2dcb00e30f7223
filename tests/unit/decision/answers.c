// SPDX-License-Identifier: GPL-2.0-only
/* The answers for hosts whose right answer is known. */
#include "host.h"

static void bulk_https_is_worth_a_tls_card(void **state)
{
	double low;

	assert_int_equal(decide(&https), PURCHASE_TRIAL);
	assert_string_equal(decision->card->name, "tls");
	assert_null(decision->free);
	low = card("tls")->benefit.low;
	assert_near(decision->break_even_cost_share, low);
	assert_near(decision->servers_saved_share.low, low / (1 + low));
	assert_true(decision->price_assumed && says("10%"));
	assert_true(says("assumes TLS 1.2"));

	/* A vendor's claim that does not pay must not hide the card that does. */
	what_if.share = 0.1;
	assert_int_equal(decide(&https), PURCHASE_TRIAL);
	assert_string_equal(decision->card->name, "tls");
	assert_near(card("custom")->likely.benefit, 14 / 13.6 - 1);
}

static void tls_13_is_named_as_the_reason_not_to_buy(void **state)
{
	struct peers peers = PEERS_UNKNOWN;

	decide(&https);
	peers.tls = peers.ktls_tx = peers.ktls_13 = 1;
	assert_int_equal(decide_with_peers(peers), PURCHASE_NO);
	assert_true(says("uses TLS 1.3"));
}

static void the_price_decides_between_trial_marginal_and_no(void **state)
{
	struct prediction tls;

	decide(&https);
	tls = *card("tls");
	what_if.server_cost = 1000;
	what_if.card_price = 1000 * tls.benefit.low - 1;
	assert_int_equal(decide(&https), PURCHASE_TRIAL);
	assert_false(decision->price_assumed);
	what_if.card_price += 2;
	assert_int_equal(decide(&https), PURCHASE_MARGINAL);
	what_if.card_price = 1000 * tls.likely.benefit + 1;
	assert_int_equal(decide(&https), PURCHASE_NO);
	assert_null(decision->card);
}

static void a_card_gets_no_credit_for_what_a_setting_saves(void **state)
{
	struct host h = { 4,
			  .app = 1,
			  .copy = 0.5,
			  .driver = 2,
			  .bytes = 1e9,
			  .calls = 2e4,
			  .speed = 100e9,
			  .tso = "off [fixed]" };

	assert_int_equal(decide(&h), PURCHASE_TRIAL);
	assert_string_equal(decision->card->name, "modern");
	h.tso = "off";
	assert_int_equal(decide(&h), PURCHASE_NO);
	assert_true(says("First, at no cost: turn on TSO."));
	assert_near(card("modern")->cpus_freed, 0);
}

static void a_card_is_judged_on_what_the_free_changes_leave(void **state)
{
	struct host h = https;

	h.tso = "off";
	h.driver = 2.5;
	decide(&h);
	assert_true(decision->free->cpus_freed > 2);
	assert_near(card("tls")->likely.benefit,
		    card("tls")->cpus_freed /
			    (16 - decision->free->cpus_freed - card("tls")->cpus_freed));
}

static void sendfile_is_the_first_advice_for_a_file_server(void **state)
{
	struct host h = { 4,
			  .app = 0.5,
			  .file_copy = 1.2,
			  .copy = 1.2,
			  .protocol = 0.4,
			  .driver = 0.2,
			  .bytes = 1e9,
			  .calls = 3e4,
			  .speed = 100e9,
			  .tso = "on" };

	assert_int_equal(decide(&h), PURCHASE_NO);
	assert_true(says("First, at no cost: have the application use sendfile."));
}

static void rdma_and_a_tcp_engine_need_evidence_or_permission(void **state)
{
	struct host h = { 8,	       .app = 1,     .copy = 2,	   .protocol = 3,
			  .driver = 1, .bytes = 1e9, .calls = 2e4, .speed = 400e9,
			  .tso = "on" };
	struct peers peers = PEERS_UNKNOWN;
	double all;

	assert_int_equal(decide(&h), PURCHASE_NO);
	assert_near(card("rdma")->likely.benefit, 0);
	peers.rdma_ready = 0;
	assert_int_equal(decide_with_peers(peers), PURCHASE_NO);
	peers.rdma_ready = 1;
	assert_int_equal(decide_with_peers(peers), PURCHASE_TRIAL);
	assert_string_equal(decision->card->name, "rdma");
	all = card("rdma")->cpus_freed;
	peers.rdma_ready = 0.25;
	decide_with_peers(peers);
	assert_near(card("rdma")->cpus_freed, all / 4);

	allow("toe");
	assert_int_equal(decide(&h), PURCHASE_TRIAL);
	assert_string_equal(decision->card->name, "toe");
}

static void a_rate_alone_promises_nothing(void **state)
{
	struct host h = { 4,
			  .app = 0.7,
			  .protocol = 2,
			  .driver = 1,
			  .bytes = 2e7,
			  .calls = 3e5,
			  .speed = 25e9,
			  .tso = "on" };

	what_if.nic_rate = 25e9;
	assert_int_equal(decide(&h), PURCHASE_NO);
	assert_true(predictions_nic(&evaluation.host.predicted)->likely.benefit > 4);
	assert_true(says("promises no gain"));
}

static void a_share_is_of_the_overhead_that_can_be_offloaded(void **state)
{
	struct host h = { 4,
			  .app = 2,
			  .copy = 2,
			  .bytes = 1e9,
			  .calls = 2e4,
			  .speed = 100e9,
			  .local_share = 0.5,
			  .tso = "on" };

	what_if.share = 0.8;
	decide(&h);
	assert_near(predictions_nic(&evaluation.host.predicted)->cpus_freed, 0.8);
	assert_near(card("custom")->cpus_freed, 0.8);
}

static void a_host_with_room_pays_by_shrinking_its_tier(void **state)
{
	struct host h = { 64,		.app = 4.4,   .copy = 4,      .driver = 14,
			  .bytes = 1e9, .calls = 2e4, .speed = 400e9, .tso = "off [fixed]" };
	double b;

	what_if.servers = 120;
	what_if.target_load = 0.6;
	what_if.server_cost = 10000;
	what_if.card_price = 500;
	assert_int_equal(decide(&h), PURCHASE_TRIAL);
	b = decision->card->benefit.low;
	assert_near(decision->tier.needed, 70);
	assert_near(decision->tier.with_card.high, ceil(70 / (1 + b)));
	assert_near(decision->tier.net_saving.low, 70 * 10000 - ceil(70 / (1 + b)) * 10500);
	assert_true(says("50 could go without any card"));
}

static void a_small_tier_must_save_whole_servers(void **state)
{
	unsigned int seen[PURCHASE_BUY] = {};

	what_if.server_cost = 1000;
	what_if.card_price = 100;
	for (what_if.servers = 1; what_if.servers < 30; what_if.servers++) {
		seen[decide(&https)]++;
		assert_int_equal(decision->purchase == PURCHASE_TRIAL,
				 decision->tier.net_saving.low > 0);
	}
	assert_true(seen[PURCHASE_NO] && seen[PURCHASE_TRIAL] > 20);
	what_if.servers = 1;
	assert_int_equal(decide(&https), PURCHASE_NO);
	assert_string_equal(obstacle_name(decision->obstacle), "few_servers");
}

static void the_servers_that_free_changes_save_are_a_range(void **state)
{
	struct host h = https;
	char words[64] = "";

	h.tso = "off";
	h.driver = 2.5;
	what_if.servers = 1000;
	decide(&h);
	APPEND(words, "So %.0f to %.0f could go",
	       floor(1000 * saved_share(decision->free->benefit.low)),
	       floor(1000 * saved_share(decision->free->likely.benefit)));
	assert_true(says(words));
}

static void an_unknown_link_speed_gives_the_cpu_bound_gain(void **state)
{
	struct host h = https;
	struct range known;

	decide(&h);
	known = card("tls")->benefit;
	h.speed = NAN;
	assert_int_equal(decide(&h), PURCHASE_TRIAL);
	assert_near(card("tls")->benefit.low, known.low);
	assert_near(decision->peak_bits_per_s,
		    8.0 * (double)end.links->flow.tx_bytes * 16 / 14 * (1 + known.high));
	assert_true(says("--link-speed"));
}

static void a_card_s_limits_cap_its_gain(void **state)
{
	struct card tls = class_named("tls");
	double packets;

	decide(&https);
	packets = measured_packets(&evaluation.host.measured);
	what_if.cards = &tls;
	what_if.nr_cards = 1;
	/* The CPUs could do 16/14 of today's packets without a card. */
	tls.packets_per_s = packets * 16 / 14 * 1.05;
	assert_int_equal(decide(&https), PURCHASE_NO);
	assert_near(card("tls")->likely.benefit, 0.05);
	tls.packets_per_s = NAN;
	tls.bits_per_s = 8.0 * (double)end.links->flow.tx_bytes * 16 / 14 / 2;
	assert_int_equal(decide(&https), PURCHASE_NO);
	assert_near(card("tls")->likely.benefit, -0.5);
}

static void assert_refused(enum purchase purchase, const char *reason)
{
	assert_int_equal(purchase, PURCHASE_NO);
	assert_string_equal(obstacle_name(decision->obstacle), reason);
}

static void no_card_lifts_the_link_the_peer_or_handshakes(void **state)
{
	struct peers peers = PEERS_UNKNOWN;
	struct host h = https;

	h.speed = 8.5e9;
	assert_refused(decide(&h), "link");

	h = https;
	h.cpus = 32;
	assert_int_equal(decide(&h), PURCHASE_TRIAL);
	peers.peer_limited = 0.9;
	assert_refused(decide_with_peers(peers), "peer");
	h.cpus = 256;
	assert_refused(decide(&h), "idle");
	assert_refused(decide_with_peers(peers), "peer");
	peers.peer_limited = 0;
	assert_refused(decide_with_peers(peers), "idle");
	peers.loss_limited = 0.9;
	assert_refused(decide_with_peers(peers), "packet_loss");

	h = (struct host){ 4,
			   .app = 0.3,
			   .tls = 3.2,
			   .protocol = 0.5,
			   .bytes = 1e7,
			   .calls = 8000,
			   .connections = 2000,
			   .speed = 10e9,
			   .tso = "on" };
	assert_refused(decide(&h), "connections");
	h.bytes = 4000;
	h.calls = h.connections = 20;
	assert_refused(decide(&h), "connections");
}

static void what_cannot_be_seen_is_no_decision(void **state)
{
	struct host h = https;

	h.unsampled = true;
	assert_int_equal(decide(&h), PURCHASE_UNKNOWN);
	h = (struct host){ 4, .app = 3.5, .speed = 10e9, .tso = "on" };
	assert_int_equal(decide(&h), PURCHASE_UNKNOWN);
}

static void only_a_measured_card_on_a_like_workload_is_bought(void **state)
{
	struct change_profile profile = {
		{ 0.8, 0.05 }, 0, 16000, 1, { { "driver", "old", "new" } }, 1
	};
	struct host h = {
		4, .app = 1.5, .copy = 2, .bytes = 1e9, .calls = 6e4, .speed = 100e9, .tso = "on"
	};

	what_if.change_profile = &profile;
	assert_int_equal(decide(&h), PURCHASE_BUY);
	assert_near(decision->card->benefit.low, 3.5 / 2 - 1);
	profile.call_bytes = 200;
	assert_int_equal(decide(&h), PURCHASE_TRIAL);
	profile.call_bytes = 16000;
	profile.share.margin = NAN;
	assert_int_equal(decide(&h), PURCHASE_TRIAL);
	profile.settings[0] = (struct setting_change){ "gso", "off", "on" };
	assert_int_equal(decide(&h), PURCHASE_NO);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(bulk_https_is_worth_a_tls_card),
		TEST(tls_13_is_named_as_the_reason_not_to_buy),
		TEST(the_price_decides_between_trial_marginal_and_no),
		TEST(a_card_gets_no_credit_for_what_a_setting_saves),
		TEST(a_card_is_judged_on_what_the_free_changes_leave),
		TEST(sendfile_is_the_first_advice_for_a_file_server),
		TEST(rdma_and_a_tcp_engine_need_evidence_or_permission),
		TEST(a_rate_alone_promises_nothing),
		TEST(a_share_is_of_the_overhead_that_can_be_offloaded),
		TEST(a_host_with_room_pays_by_shrinking_its_tier),
		TEST(a_small_tier_must_save_whole_servers),
		TEST(the_servers_that_free_changes_save_are_a_range),
		TEST(an_unknown_link_speed_gives_the_cpu_bound_gain),
		TEST(a_card_s_limits_cap_its_gain),
		TEST(no_card_lifts_the_link_the_peer_or_handshakes),
		TEST(what_cannot_be_seen_is_no_decision),
		TEST(only_a_measured_card_on_a_like_workload_is_bought),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
