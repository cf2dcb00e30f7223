/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_CARD_H
#define LAWS_STORE_CARD_H

/* A card that could be bought: the offloads that it has, its limits and its price. */
#include "util/parse_amount.h"

#define MAX_CARD_OFFLOADS 32

/* A number is NAN if the card's file does not give it. */
struct card {
	char name[32];			      /* for programs, such as "tls" */
	char title[64];			      /* for sentences, such as "a TLS offload NIC" */
	char offloads[MAX_CARD_OFFLOADS][32]; /* names from the catalogue */
	size_t nr_offloads;

	double bits_per_s;    /* in each direction */
	double packets_per_s; /* frames on the wire, in both directions together */
	double connections_per_s;
	double price;
	char currency[CURRENCY_SIZE]; /* as in struct price */
};

#endif /* LAWS_STORE_CARD_H */
