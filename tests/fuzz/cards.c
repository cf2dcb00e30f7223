// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes card files. One that is refused is named in the message; one that is read makes sense. */
#include <math.h>

#include "offloads/card_file.h"
#include "offloads/catalogue.h"
#include "util/escape.h"
#include "fuzz.h"

static bool is_absent_or_within(double value, double min, double max)
{
	return isnan(value) || (value >= min && value <= max);
}

static void check_text(const char *text, size_t size)
{
	char *escaped;

	assert(*text && memchr(text, 0, size));
	escaped = escape(text, true);
	assert(!strcmp(escaped, text));
	free(escaped);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct error error = {};
	struct card card;

	if (card_parse(data, size, "fuzzed.card", &card, &error)) {
		assert(strstr(error.message, "fuzzed.card"));
		return 0;
	}
	check_text(card.name, sizeof(card.name));
	check_text(card.title, sizeof(card.title));
	assert(card.nr_offloads >= 1 && card.nr_offloads <= MAX_CARD_OFFLOADS);
	for (size_t i = 0; i < card.nr_offloads; i++)
		assert(!strcmp(catalogue_find(card.offloads[i])->name, card.offloads[i]));
	assert(is_absent_or_within(card.bits_per_s, 1e3, 1e15));
	assert(is_absent_or_within(card.packets_per_s, 1e3, 1e12));
	assert(is_absent_or_within(card.connections_per_s, 1, 1e12));
	assert(is_absent_or_within(card.price, 0.01, 1e12));
	assert(strlen(card.currency) <= 3);
	return 0;
}
