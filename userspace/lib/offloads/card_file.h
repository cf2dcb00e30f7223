/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_CARD_FILE_H
#define LAWS_OFFLOADS_CARD_FILE_H

/* Card files, and the generic classes that are built in. Documentation/cards.md has the format. */
#include "store/card.h"

/* The classes, from the simplest card to the most specialized. */
const struct card *card_classes(size_t *count);

/* Gets the class that @name names, or else reads the file of that name. */
enum status card_find(const char *name, struct card *card, struct error *error);

/* Parses the contents of a card file. Errors call it @path. */
enum status card_parse(const void *bytes, size_t size, const char *path, struct card *card,
		       struct error *error);

#endif /* LAWS_OFFLOADS_CARD_FILE_H */
