/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_SYMBOLS_H
#define LAWS_COLLECT_SAMPLER_SYMBOLS_H

/* What is at an address: one of the kernel's functions, or a library in a process. */
#include "collect/sampler/classify.h"

#define KNOWN_PROCESSES 512
#define KNOWN_LIBRARIES 8 /* in each */

/* Zero it to begin. */
struct symbols {
	struct symbol *list; /* by address */
	size_t count;
	char *names;
};

/* Replaces what it held. False if the file is missing or hides the addresses. */
bool symbols_read(struct symbols *symbols, const char *root);
struct work symbols_work(struct symbols *symbols, const uint64_t *stack, size_t depth);
bool symbols_have(const struct symbols *symbols, const char *name);
void symbols_free(struct symbols *symbols);

/* Changes when a module comes, goes or moves. */
uint64_t hash_of_modules(const char *root);

/* Zero it to begin, and again to forget. */
struct libraries {
	struct mapped {
		uint32_t pid;
		size_t count;
		struct library {
			uint64_t start, end;
			enum work_part part;
		} list[KNOWN_LIBRARIES];
	} processes[KNOWN_PROCESSES];
	size_t next;	      /* to be replaced */
	unsigned int allowed; /* how many more processes may be looked up */
};

enum work_part libraries_part(struct libraries *libraries, const char *root, uint32_t pid,
			      uint64_t address);

#endif /* LAWS_COLLECT_SAMPLER_SYMBOLS_H */
