// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include "advice/evaluation.h"
#include "collect/features.h"
#include "offloads/card_file.h"
#include "offloads/catalogue.h"
#include "offloads/predict.h"
#include "output/output.h"

/* One second on a synthetic host that sends. Work is in CPUs, and is sampled 10,000 times a CPU. */
struct host {
	unsigned int cpus;
	double app, tls, file_copy;		  /* application time */
	double copy, protocol, driver, filtering; /* network overhead */
	double bytes, calls, connections, speed;
	double local_share;
	const char *tso;
	bool unsampled;
};

static struct snapshot start, end;
static struct what_if what_if;
static struct evaluation evaluation;
static const struct decision *const decision = &evaluation.host.advice.decision;
static unsigned short seed[3];

/* Bulk HTTPS. The TLS library takes half of the CPU time. */
static const struct host https = { 16,		 .app = 3,	  .tls = 7,
				   .copy = 2,	 .protocol = 1.5, .driver = 0.5,
				   .bytes = 1e9, .calls = 6e4,	  .speed = 100e9,
				   .tso = "on" };

static void spend(enum laws_state state, enum work_part part, enum work_unit unit, double cpus,
		  const struct host *h)
{
	uint64_t ns = llround(cpus * NS_PER_S / h->cpus);

	for_each(cpu, end.cpus, end.nr_cpus) {
		cpu->counts.state[state].all += ns;
		cpu->counts.state[state].local += llround((double)ns * h->local_share);
		cpu->counts.state[LAWS_STATE_IDLE].all -= ns;
	}
	if (!h->unsampled)
		*sample_count_of(&end.samples, &end.nr_samples,
				 (struct work){ state, part, unit }) = llround(cpus * 1e4);
}

static void add_traffic(const struct host *h)
{
	struct link_sample link = {
		.name = "eth0", .index = 2, .counted = true, .speed = h->speed
	};
	double remote = h->bytes * (1 - h->local_share);
	uint64_t packets = llround(h->calls), frames = llround(fmax(remote / 1448, h->calls));
	struct counts *counts = &end.cpus->counts;

	counts->counter[LAWS_C_TCP_TX_BYTES] = llround(h->bytes);
	counts->counter[LAWS_C_TCP_TX_LOCAL_BYTES] = llround(h->bytes - remote);
	counts->counter[LAWS_C_TCP_TX_CALLS] =
		counts->tx_sizes[h->calls ? ilogb(h->bytes / h->calls) + 1 : 0] = packets;
	counts->counter[LAWS_C_TCP_ACCEPTS] = llround(h->connections);
	*PUSH(start.links, start.nr_links) = link;
	link.flow = (struct flow){ 66 * packets, llround(remote) + 66 * frames, packets, frames };
	*PUSH(end.links, end.nr_links) = link;
	end.stack = (struct stack_counts){ packets, packets, frames, frames, packets };
}

static void build(const struct host *h)
{
	static const char *const on[] = { "sg", "gro", "rx-gro-hw", "rx-checksum",
					  "tx-checksum-ip-generic" };

	snapshot_free(&start);
	snapshot_free(&end);
	start = end = (struct snapshot){ .host = "web-7",
					 .has_ledger = true,
					 .has_stack = true,
					 .sampling = h->unsampled ? SAMPLING_OFF : SAMPLING_CLOCK };
	end.time_ns = end.links_time_ns = end.watched_ns = NS_PER_S;
	end.states[LAWS_STATE_IDLE].class = LAWS_CLASS_IDLE;
	end.states[LAWS_STATE_APP].class = LAWS_CLASS_APP;
	end.states[LAWS_STATE_TCP_SEND].class = LAWS_CLASS_OVERHEAD;
	for (unsigned int nr = 0; nr < h->cpus; nr++) {
		struct cpu_sample cpu = { .nr = nr, .core = nr };

		*PUSH(start.cpus, start.nr_cpus) = cpu;
		cpu.watched_ns = cpu.counts.state[LAWS_STATE_IDLE].all = NS_PER_S;
		*PUSH(end.cpus, end.nr_cpus) = cpu;
	}
	spend(LAWS_STATE_APP, PART_UNCLASSIFIED, PER_UNKNOWN, h->app, h);
	spend(LAWS_STATE_APP, PART_TLS_LIBRARY, PER_UNKNOWN, h->tls, h);
	spend(LAWS_STATE_APP, PART_FILE_COPY, PER_UNKNOWN, h->file_copy, h);
	spend(LAWS_STATE_TCP_SEND, PART_COPY, PER_SEND, h->copy, h);
	spend(LAWS_STATE_TCP_SEND, PART_PROTOCOL, PER_PACKET_OUT, h->protocol, h);
	spend(LAWS_STATE_TCP_SEND, PART_FILTERING, PER_PACKET_OUT, h->filtering, h);
	spend(LAWS_STATE_TCP_SEND, PART_DRIVER, PER_FRAME_OUT, h->driver, h);
	add_traffic(h);

	for (size_t i = 0; i < ARRAY_SIZE(on); i++)
		add_setting(&end, "eth0", on[i], "on");
	add_setting(&end, "", "kernel", "6.12.0");
	add_setting(&end, "eth0", "tso", h->tso);
	add_setting(&end, "eth0", "mtu", "1500");
	add_setting(&end, "eth0", "maxmtu", "9000");
	add_setting(&end, "eth0", "tls-hw-tx-offload", "off [fixed]");
	add_setting(&end, "eth0", "tls-hw-rx-offload", "off [fixed]");
}

static enum purchase decide(const struct host *h)
{
	static const struct cpu_list every_cpu;
	static const struct query query = { &every_cpu, &what_if };

	evaluation_free(&evaluation);
	build(h);
	evaluation_make(&evaluation, &start, &end, &query, NULL);
	return decision->purchase;
}

/* Decides again on the same measurements, as if the sockets had been sampled. */
static enum purchase decide_with_peers(struct peers peers)
{
	struct report *r = &evaluation.host;

	r->measured.peers = peers;
	predictions_free(&r->predicted);
	predictions_make(&r->predicted, &r->measured, &what_if);
	verdict_make(&r->advice, &r->predicted);
	return decision->purchase;
}

static const struct prediction *card(const char *name)
{
	const struct predictions *p = &evaluation.host.predicted;

	return must((void *)FIND(x, p->list, p->count, x->card && !strcmp(x->name, name)));
}

static bool says(const char *words)
{
	return strstr(evaluation.host.advice.verdict, words);
}

static void allow(const char *name)
{
	what_if.allowed |= 1ULL << (catalogue_find(name) - catalogue);
}

static struct card class_named(const char *name)
{
	struct card class;

	assert_int_equal(card_find(name, &class, &(struct error){}), STATUS_OK);
	return class;
}

static int set_up(void **unused)
{
	what_if = (struct what_if){ NAN, NAN, NAN, NAN, NAN };
	memcpy(seed, (unsigned short[]){ 14, 7, 1 }, sizeof(seed));
	return 0;
}

static int tear_down(void **unused)
{
	evaluation_free(&evaluation);
	snapshot_free(&start);
	snapshot_free(&end);
	return 0;
}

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

static double between(double low, double high)
{
	return low * pow(high / low, erand48(seed));
}

static double perhaps(double chance, double value)
{
	return erand48(seed) < chance ? value : 0;
}

static struct host random_host(void)
{
	struct host h = { (unsigned int)between(1, 64), .bytes = between(1e6, 3e9),
			  .local_share = perhaps(0.2, erand48(seed)) };
	double *work[] = { &h.app,	&h.tls,	   &h.file_copy, &h.copy,
			   &h.protocol, &h.driver, &h.filtering };
	double busy = h.cpus * between(0.08, 0.99), sum = 0;

	for (size_t i = 0; i < ARRAY_SIZE(work); i++)
		sum += *work[i] = perhaps(i == 1 || i == 2 ? 0.5 : 1, between(0.02, 1));
	for (size_t i = 0; i < ARRAY_SIZE(work); i++)
		*work[i] *= busy / sum;
	h.calls = fmax(round(h.bytes / between(100, 60000)), 1);
	h.connections = perhaps(0.5, h.calls / between(2, 1e4));
	h.speed = erand48(seed) < 0.2 ? NAN : h.bytes * 8 * between(2, 200);
	h.tso = (const char *[]){ "on", "off", "off [fixed]" }[nrand48(seed) % 3];
	h.unsampled = erand48(seed) < 0.05;

	what_if = (struct what_if){ NAN, NAN,
				    NAN, NAN,
				    NAN, .allowed = (uint64_t)perhaps(0.4, (double)nrand48(seed)) };
	what_if.servers = (uint64_t)perhaps(0.5, between(1, 5000));
	what_if.target_load = perhaps(0.5, between(0.3, 1));
	what_if.server_cost = perhaps(0.5, between(1000, 50000));
	what_if.card_price = perhaps(0.7, what_if.server_cost * between(0.01, 1));
	what_if.share = perhaps(0.15, between(0.05, 1)) ?: NAN;
	what_if.nic_rate = perhaps(0.15, between(1e8, 1e11)) ?: NAN;
	return h;
}

static void no_combination_frees_more_than_the_time_that_it_acts_on(void **state)
{
	unsigned int stacked = 0;

	for (int i = 0; i < 400; i++) {
		struct host h = random_host();
		const struct predictions *p = &evaluation.host.predicted;
		double touched = (h.tls + h.file_copy + h.copy + h.protocol + h.driver +
				  h.filtering) *
				 (1 + 1e-3),
		       steps = 0;
		const struct prediction *free;

		decide(&h);
		free = predictions_find(p, PREDICTION_FREE);
		for_each(x, p->list, p->count) {
			steps += x->kind == PREDICTION_FREE_STEP ? x->cpus_freed : 0;
			if (x->kind != PREDICTION_CARD)
				continue;
			stacked += free && x->cpus_freed > 0;
			assert_true(steps + x->cpus_freed <= touched);
			assert_true(steps + x->cpus_freed_range.high <= touched + h.app);
			assert_true(x->benefit.low <= x->likely.benefit &&
				    x->likely.benefit <= x->benefit.high);
		}
		if (free)
			assert_float_equal(free->cpus_freed, steps, 1e-4);
	}
	assert_true(stacked > 100);
}

static void a_dearer_or_slower_card_never_gets_a_better_decision(void **state)
{
	static const char *const classes[] = { "modern", "tls", "rdma", "dpu", "toe" };
	unsigned int worse = 0;

	for (int i = 0; i < 300; i++) {
		struct host h = random_host();
		struct card c = class_named(classes[i % ARRAY_SIZE(classes)]);
		double *limits[] = { &c.bits_per_s, &c.packets_per_s, &c.connections_per_s };
		double today[] = { 8 * h.bytes, h.calls + h.bytes / 1448, h.connections + 1 };
		size_t which = nrand48(seed) % 4;
		enum purchase before;

		what_if.cards = &c;
		what_if.nr_cards = 1;
		what_if.server_cost = 10000;
		what_if.card_price = 0;
		c.price = between(100, 3000);
		if (which < 3)
			*limits[which] = today[which] * between(2, 50);
		before = decide(&h);
		if (which < 3)
			*limits[which] /= between(1, 20);
		else
			c.price *= between(1, 20);
		assert_true(decide(&h) <= before);
		worse += decision->purchase < before;
	}
	assert_true(worse > 10);
}

static char *printed(bool verbose)
{
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	text_report(out, evaluation.report, NULL, (struct style){ .verbose = verbose });
	fclose(out);
	return text;
}

static void no_sentence_contradicts_the_decision(void **state)
{
	static const char *const phrases[][4] = {
		[PURCHASE_UNKNOWN] = { "no decision" },
		[PURCHASE_NO] = { "do not buy" },
		[PURCHASE_MARGINAL] = { "is marginal" },
		[PURCHASE_TRIAL] = { "trial a", "trial the" },
		[PURCHASE_BUY] = { "then buy", "buy the" },
	};
	unsigned int seen[ARRAY_SIZE(phrases)] = {};

	for (int i = 0; i < 400; i++) {
		struct host h = random_host();
		enum purchase purchase = decide(&h);
		char *text = printed(true);

		for (char *c = text; (c = strchr(c, '\n'));)
			*c = ' ';
		seen[purchase]++;
		for (enum purchase other = 0; other < ARRAY_SIZE(phrases); other++) {
			bool said = false;

			for (const char *const *phrase = phrases[other]; *phrase; phrase++)
				said |= strcasestr(text, *phrase) ||
					strcasestr(evaluation.host.advice.verdict, *phrase);
			assert_int_equal(said, other == purchase);
		}
		assert_int_equal(says("would save"), purchase > PURCHASE_NO);
		assert_int_equal(says("at no cost"), !!decision->free);
		assert_null(strstr(text, "nan"));
		free(text);
	}
	for (enum purchase purchase = 0; purchase < PURCHASE_BUY; purchase++)
		assert_true(seen[purchase] >= 5);
}

static void the_report_fits_one_screen(void **state)
{
	for (int i = 0; i < 400; i++) {
		struct host h = random_host();
		size_t lines = 0, widest = 0;
		char *text;

		decide(&h);
		text = printed(false);
		for (char *rest = text, *line; (line = strsep(&rest, "\n")) && rest; lines++)
			widest = strlen(line) > widest ? strlen(line) : widest;
		free(text);
		if (lines > 24 || widest > 80)
			_assert_true(false, printed(false), __FILE__, __LINE__);
	}
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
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
		TEST(an_unknown_link_speed_gives_the_cpu_bound_gain),
		TEST(a_card_s_limits_cap_its_gain),
		TEST(no_card_lifts_the_link_the_peer_or_handshakes),
		TEST(what_cannot_be_seen_is_no_decision),
		TEST(only_a_measured_card_on_a_like_workload_is_bought),
		TEST(no_combination_frees_more_than_the_time_that_it_acts_on),
		TEST(a_dearer_or_slower_card_never_gets_a_better_decision),
		TEST(no_sentence_contradicts_the_decision),
		TEST(the_report_fits_one_screen),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
