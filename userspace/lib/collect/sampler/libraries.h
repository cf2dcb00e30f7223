/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_LIBRARIES_H
#define LAWS_COLLECT_SAMPLER_LIBRARIES_H

/* Classifies an address in a process, by the library or the function that is mapped there. */
#include <sys/stat.h>

#include "collect/sampler/program.h"

#define MAX_CACHED_PROCESSES 512
#define MAX_CACHED_MAPPINGS 16 /* for each process */
#define MAX_CACHED_PROGRAMS 32

/* The code that recently sampled processes have mapped. Starts zeroed. */
struct library_cache {
	struct process_maps {
		uint32_t pid;
		uint64_t samples, reread_at; /* its mappings are read again at this many samples */
		bool denied;		     /* its mappings may not be read */
		bool has_shared_tls;	     /* it has mapped a TLS library */
		size_t count;
		struct mapping {
			uint64_t start, end, offset;
			enum work_part part;
			bool is_program; /* its part comes from the executable's symbols */
			struct file_id {
				uint64_t device, inode;
				/* The mapping's size, or an executable's ctime once it is opened. */
				uint64_t version;
			} file;
		} list[MAX_CACHED_MAPPINGS];
	} processes[MAX_CACHED_PROCESSES];
	struct cached_program {
		struct file_id id;
		uint64_t last_used;
		struct program program;
	} programs[MAX_CACHED_PROGRAMS];
	size_t next;		   /* the next process to evict */
	uint64_t uses;		   /* of programs */
	unsigned int lookups_left; /* how many more cache misses may read /proc/PID/maps */
	int64_t symbols_ns_left;   /* how much longer may be spent on reading files */
};

/* Sets only the part and the unit. */
struct work library_cache_classify(struct library_cache *libraries, const char *root, uint32_t pid,
				   uint64_t address);

/*
 * Has each process read again as soon as lookups allow. Call it now and then, because pids are
 * reused and processes map more code.
 */
void library_cache_expire_processes(struct library_cache *libraries);
void library_cache_free(struct library_cache *libraries);

#endif /* LAWS_COLLECT_SAMPLER_LIBRARIES_H */
