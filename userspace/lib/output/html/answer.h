/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_HTML_ANSWER_H
#define LAWS_OUTPUT_HTML_ANSWER_H

/*
 * The parts of a page that depend on prices, which a host and a fleet share. Each figure is in an
 * element with a data-show attribute. When a price is edited, assets/prices.js writes the figures
 * again, in the same form. An empty figure hides the tile that it is in.
 */
#include "advice/decision.h"
#include "util/format.h"

/* "12,000" and "1,200 to 3,400". They are empty if the value is unknown. */
struct formatted page_amount(double value);
struct sentence page_amounts(struct range range);

/* The servers that the free changes leave, or nothing if they save none. */
struct sentence page_after_free(const struct tier_size *tier);

/* @key is NULL for a figure that no price changes. */
void page_figure(FILE *out, const char *tag, const char *key, const char *text);
void page_tile(FILE *out, const char *key, const char *figure, const char *words);

/* "trial a card: a TLS offload NIC". */
struct sentence page_headline(const struct decision *d);

/* The free changes with their commands, and then the sentences about the card. */
void page_advice(FILE *out, const struct decision *d, const struct predictions *p);

/* The tiles for what the free changes and the card save, as shares of the servers. */
void page_saving_tiles(FILE *out, const struct decision *d, const struct what_if *what_if);

/* The input for the number of servers in a tier. */
void page_servers_input(FILE *out, size_t tier, double servers);

/* The form. Without @with_servers, each tier has its own input for them. */
void page_prices(FILE *out, const struct what_if *what_if, bool with_servers);

/* The tiles that count servers, from today's to those that are left with cards. */
void page_server_tiles(FILE *out, const struct tier_size *size);

/* The table of the free changes and of the cards, and how to make the free changes. */
void page_plan(FILE *out, const struct decision *d, const struct predictions *p);

/* How to apply and undo one change from the catalogue, and its risk. */
void page_remedy(FILE *out, const struct prediction *change);

#endif /* LAWS_OUTPUT_HTML_ANSWER_H */
