/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_WORDS_H
#define LAWS_WORDS_H

/* For options_parse(). */
#include "laws/options.h"

#define SEE_HELP "see 'laws --help'"

extern const char *const command_names[COMMAND_VERSION + 1];

/* Its index, whatever its case, or -1. */
int find_word(const char *word, const char *const *words, size_t count);

enum status parse_words(struct options *options, int count, char **words, struct error *error);
enum status check_together(const struct options *options, struct error *error);

#endif /* LAWS_WORDS_H */
