// SPDX-License-Identifier: GPL-2.0-only
/* What must hold for the decision on any host. */
#include "host.h"

static unsigned short seed[3];

static void reseed(void)
{
	memcpy(seed, (unsigned short[]){ 14, 7, 1 }, sizeof(seed));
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
	double *work[] = { &h.app,    &h.tls,	    &h.file_copy, &h.copy,     &h.protocol,
			   &h.driver, &h.filtering, &h.iommu,	  &h.conntrack };
	double busy = h.cpus * between(0.08, 0.99), sum = 0;

	for (size_t i = 0; i < ARRAY_SIZE(work); i++)
		sum += *work[i] = perhaps(i == 1 || i == 2 || i > 6 ? 0.5 : 1, between(0.02, 1));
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

	reseed();
	for (int i = 0; i < 400; i++) {
		struct host h = random_host();
		const struct predictions *p = &evaluation.host.predicted;
		/* Only kTLS, batching and reusing connections act on the application's own work. */
		bool own = h.tls * h.file_copy > 0 ||
			   what_if.allowed & (catalogue_bit(catalogue_find("batching")) |
					      catalogue_bit(catalogue_find("connection_reuse")));
		double touched = (h.tls + h.file_copy + h.copy + h.protocol + h.driver +
				  h.filtering + h.iommu + h.conntrack + own * h.app) *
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

	reseed();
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

static void nothing_that_weakens_security_is_advised_unless_it_is_allowed(void **state)
{
	unsigned int listed = 0, advised = 0;

	reseed();
	for (int i = 0; i < 300; i++) {
		struct host h = random_host();
		const struct predictions *p = &evaluation.host.predicted;

		decide(&h);
		for_each(x, p->list, p->count) {
			if (!x->rule || !(x->effect.risks & RISK_SECURITY))
				continue;
			listed += x->kind == PREDICTION_OPTION;
			if (x->kind == PREDICTION_FREE_STEP && decision->free) {
				assert_true(what_if.allowed & catalogue_bit(x->rule));
				assert_true(says("weakens security"));
				advised++;
			} else if (x->kind == PREDICTION_OPTION) {
				assert_false(says(x->rule->title));
			}
		}
	}
	assert_true(listed > 50 && advised > 10);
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

	reseed();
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
	reseed();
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
	const struct CMUnitTest tests[] = {
		TEST(no_combination_frees_more_than_the_time_that_it_acts_on),
		TEST(a_dearer_or_slower_card_never_gets_a_better_decision),
		TEST(nothing_that_weakens_security_is_advised_unless_it_is_allowed),
		TEST(no_sentence_contradicts_the_decision),
		TEST(the_report_fits_one_screen),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
