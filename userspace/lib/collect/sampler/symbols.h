/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_SYMBOLS_H
#define LAWS_COLLECT_SAMPLER_SYMBOLS_H

/* Maps an address to a kernel function, and classifies it. */
#include "collect/sampler/classify.h"

/* The kernel's symbols. Zero-initialise it. */
struct symbols {
	struct symbol *list; /* sorted by address */
	size_t count;
	char *names;
};

/* Rereads /proc/kallsyms. If it is missing or hides the addresses, fails and changes nothing. */
bool symbols_read(struct symbols *symbols, const char *root);
struct stack_class symbols_classify(struct symbols *symbols, const uint64_t *stack, size_t depth);
bool symbols_contain(const struct symbols *symbols, const char *name);
void symbols_free(struct symbols *symbols);

/* Returns a hash that changes when a module is loaded, unloaded or moved. */
uint64_t symbols_module_hash(const char *root);

#endif /* LAWS_COLLECT_SAMPLER_SYMBOLS_H */
