// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "offloads/card_file.h"
#include "offloads/catalogue.h"
#include "util/embed.h"
#include "util/escape.h"
#include "util/format.h"
#include "util/key_file.h"
#include "util/parse.h"
#include "util/plain_text.h"

#define MAX_FILE_BYTES 65536

/* The entries of the catalogue that no card brings with it. */
#define NOT_ON_CARDS \
	"sendfile, coalescing, flow_steering, iommu_passthrough, notrack, ktls_sendfile, batching, connection_reuse, faster_link, more_cpus"

#define CLASS(name) EMBED(name##_card, EMBEDDED_FILE("cards/" #name ".card"))
CLASS(modern);
CLASS(tls);
CLASS(rdma);
CLASS(dpu);
CLASS(toe);

enum key {
	NAME,
	TITLE,
	OFFLOADS,
	BITS,
	PACKETS,
	CONNECTIONS,
	PRICE,
	NR_KEYS
};

/* The first spelling of each key is the one that is documented. */
static const char *const key_spellings[NR_KEYS][4] = {
	[NAME] = { "name" },
	[TITLE] = { "title" },
	[OFFLOADS] = { "offloads", "offload" },
	[BITS] = { "bits_per_s", "bits per second", "bits/s", "rate" },
	[PACKETS] = { "packets_per_s", "packets per second", "packets/s", "pps" },
	[CONNECTIONS] = { "connections_per_s", "connections per second", "connections/s", "cps" },
	[PRICE] = { "price" },
};

struct reader {
	struct card *card;
	unsigned int line_of[NR_KEYS]; /* 0 until the key is seen */
	char problem[400];	       /* room for a message that is not a constant */
};

static enum key find_key(const char *typed)
{
	for (enum key key = 0; key < NR_KEYS; key++)
		if (FIND(name, key_spellings[key], ARRAY_SIZE(*key_spellings),
			 *name && names_match(typed, *name)))
			return key;
	return NR_KEYS;
}

static bool is_printable(const char *text)
{
	char *escaped = escape(text, true);
	bool same = !strcmp(escaped, text);

	free(escaped);
	return same;
}

static const char *set_text(struct reader *r, const char *value, char *to, size_t size)
{
	if ((size_t)snprintf(to, size, "%s", value) < size)
		return NULL;
	APPEND(r->problem, "it is too long; use at most %zu bytes", size - 1);
	return r->problem;
}

static bool can_be_on_card(const struct offload_rule *rule)
{
	return !is_one_of(rule->name, NOT_ON_CARDS);
}

static const char *unknown_offload(struct reader *r, const char *name)
{
	char names[sizeof(r->problem)] = "";

	for (const struct offload_rule *rule = catalogue; rule->name; rule++)
		if (can_be_on_card(rule))
			append_item(names, sizeof(names), rule->name);
	APPEND(r->problem, "'%.40s' is not an offload of a card; choose from: %s", name, names);
	return r->problem;
}

static const char *set_offloads(struct reader *r, char *list)
{
	struct card *card = r->card;
	const struct offload_rule *rule;
	const char *name;

	while ((name = catalogue_next_name(&list))) {
		rule = catalogue_find(name);
		if (!rule || !can_be_on_card(rule))
			return unknown_offload(r, name);
		if (FIND(known, card->offloads, card->nr_offloads, !strcmp(*known, rule->name))) {
			APPEND(r->problem, "it lists %s twice; remove one", rule->name);
			return r->problem;
		}
		if (card->nr_offloads == MAX_CARD_OFFLOADS)
			return "it lists too many offloads; leave some out";
		snprintf(card->offloads[card->nr_offloads++], sizeof(*card->offloads), "%s",
			 rule->name);
	}
	return NULL;
}

static const char *set_price(struct card *card, const char *value)
{
	struct price price = {};
	const char *problem = parse_price(value, &price);

	card->price = price.amount;
	APPEND(card->currency, "%s", price.currency);
	return problem;
}

static const char *set_value(struct reader *r, enum key key, char *value)
{
	struct card *card = r->card;

	if (!is_printable(value))
		return "it has a control character, or is not UTF-8; retype it, and save the file as UTF-8";
	switch (key) {
	case NAME:
		return set_text(r, value, card->name, sizeof(card->name));
	case TITLE:
		return set_text(r, value, card->title, sizeof(card->title));
	case OFFLOADS:
		return set_offloads(r, value);
	case BITS:
		return parse_rate(value, &card->bits_per_s);
	case PACKETS:
		return parse_packet_rate(value, &card->packets_per_s);
	case CONNECTIONS:
		return parse_connection_rate(value, &card->connections_per_s);
	default:
		return set_price(card, value);
	}
}

static enum status unknown_key(const char *where, const char *typed, struct error *error)
{
	char names[200] = "";

	for (enum key key = 0; key < NR_KEYS; key++)
		append_item(names, sizeof(names), *key_spellings[key]);
	return fail(error, STATUS_FAILED, "%s: unknown key '%.40s'; choose from: %s", where, typed,
		    names);
}

static enum status read_line(struct reader *r, const char *path, const struct key_line *line,
			     struct error *error)
{
	struct sentence where = format_text("%.200s, line %u", path, line->number), value;
	enum key key = find_key(line->key);
	const char *problem;

	if (!line->value)
		return fail(
			error, STATUS_FAILED,
			"%s: '%.40s' is not of the form 'key = value'; put each value on one line, and start a comment with #",
			where.text, line->key);
	if (key == NR_KEYS)
		return unknown_key(where.text, line->key, error);
	if (r->line_of[key])
		return fail(
			error, STATUS_FAILED,
			"%s: %s was already given on line %u; remove one of them, since a file describes one card",
			where.text, *key_spellings[key], r->line_of[key]);
	r->line_of[key] = line->number;

	value = format_text("%s", line->value); /* since a list is cut up as it is read */
	problem = *line->value ? set_value(r, key, line->value) : NULL;
	if (problem)
		return fail(error, STATUS_FAILED, "%s: invalid %s '%.80s': %s", where.text,
			    *key_spellings[key], value.text, problem);
	return STATUS_OK;
}

static enum status reject(const char *path, const char *reason, struct error *error)
{
	return fail(error, STATUS_FAILED,
		    "cannot use %.300s as a card: %s; see CARD FILES in laws(8) for the format",
		    path, reason);
}

enum status card_parse(const void *bytes, size_t size, const char *path, struct card *card,
		       struct error *error)
{
	char *text = plain_file_text(bytes, size), *rest = text;
	enum status status = STATUS_OK;
	struct reader reader = { card };
	struct key_line line = {};

	*card = (struct card){
		.bits_per_s = NAN, .packets_per_s = NAN, .connections_per_s = NAN, .price = NAN
	};
	if (!text)
		return reject(path,
			      "it is not plain text in UTF-8, or in UTF-16 with a byte order mark",
			      error);
	while (!status && key_file_next(&rest, &line))
		status = read_line(&reader, path, &line, error);
	free(text);

	if (status)
		return status;
	if (!line.key)
		return reject(path, "it is empty, or has only comments", error);
	if (!*card->name)
		return reject(path, "it needs a line such as 'name = my-card'", error);
	if (!card->nr_offloads)
		return reject(path, "it needs a line such as 'offloads = tso, gro, tls'", error);
	if (!*card->title)
		memcpy(card->title, card->name, sizeof(card->name));
	return STATUS_OK;
}

const struct card *card_classes(size_t *count)
{
	static const char *const files[] = { modern_card, tls_card, rdma_card, dpu_card, toe_card };
	static struct card classes[ARRAY_SIZE(files)];
	struct error error;

	*count = ARRAY_SIZE(files);
	for (size_t i = 0; i < *count; i++) {
		if (!*classes[i].name && card_parse(files[i], strlen(files[i]), "a built-in class",
						    &classes[i], &error)) {
			fprintf(stderr, "%s\n", error.message);
			abort();
		}
	}
	return classes;
}

static enum status read_file(FILE *file, const char *path, struct card *card, struct error *error)
{
	char *bytes = must(malloc(MAX_FILE_BYTES + 1));
	size_t size = fread(bytes, 1, MAX_FILE_BYTES + 1, file);
	enum status status;

	if (ferror(file))
		status = reject(path, strerror(errno), error);
	else if (size > MAX_FILE_BYTES)
		status = reject(path, "it is larger than 64 KiB", error);
	else
		status = card_parse(bytes, size, path, card, error);
	free(bytes);
	return status;
}

enum status card_find(const char *name, struct card *card, struct error *error)
{
	size_t count;
	const struct card *classes = card_classes(&count);
	char names[200] = "";
	enum status status;
	FILE *file;

	for_each(class, classes, count) {
		if (!strcasecmp(name, class->name)) {
			*card = *class;
			return STATUS_OK;
		}
		append_item(names, sizeof(names), class->name);
	}
	file = fopen(name, "re");
	if (!file)
		return fail(
			error, errno == ENOENT ? STATUS_USAGE : STATUS_FAILED,
			"cannot open the card '%.300s': %s; name a card file, or one of these classes: %s",
			name, strerror(errno), names);
	status = read_file(file, name, card, error);
	fclose(file);
	return status;
}
