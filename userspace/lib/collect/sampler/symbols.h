/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_SYMBOLS_H
#define LAWS_COLLECT_SAMPLER_SYMBOLS_H

/* Maps an address to a kernel function, or to a library in a process, and classifies it. */
#include "collect/sampler/classify.h"

#define MAX_CACHED_PROCESSES 512
#define MAX_CACHED_LIBRARIES 8 /* for each process */

/* The kernel's symbols. Zero-initialise it. */
struct symbols {
	struct symbol *list; /* sorted by address */
	size_t count;
	char *names;
};

/* Rereads /proc/kallsyms. Returns false if it is missing or hides the addresses. */
bool symbols_read(struct symbols *symbols, const char *root);
struct stack_class symbols_classify(struct symbols *symbols, const uint64_t *stack, size_t depth);
bool symbols_contain(const struct symbols *symbols, const char *name);
void symbols_free(struct symbols *symbols);

/* Returns a hash that changes when a module is loaded, unloaded or moved. */
uint64_t symbols_module_hash(const char *root);

/* The libraries that recently sampled processes have mapped. Zero it to empty it. */
struct library_cache {
	struct process_maps {
		uint32_t pid;
		bool denied; /* its mappings may not be read */
		size_t count;
		struct library {
			uint64_t start, end;
			enum work_part part;
		} list[MAX_CACHED_LIBRARIES];
	} processes[MAX_CACHED_PROCESSES];
	size_t next;		   /* the next entry to evict */
	unsigned int lookups_left; /* how many more cache misses may read /proc/PID/maps */
};

enum work_part library_cache_classify(struct library_cache *libraries, const char *root,
				      uint32_t pid, uint64_t address);

#endif /* LAWS_COLLECT_SAMPLER_SYMBOLS_H */
