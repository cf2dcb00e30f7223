/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_PROGRAM_H
#define LAWS_COLLECT_SAMPLER_PROGRAM_H

/* Finds the TLS and compression code in an executable, from its symbols. The file is untrusted. */
#include "snapshot/work.h"

struct program {
	bool has_symbols; /* false if it is stripped, damaged or too large, so that it may hide more */
	struct code_range {
		uint64_t start, end; /* offsets in the file */
		enum work_part part;
	} * ranges; /* sorted */
	size_t count;
};

void program_read(struct program *program, int fd);
enum work_part program_classify(const struct program *program, uint64_t offset);
void program_free(struct program *program);

#endif /* LAWS_COLLECT_SAMPLER_PROGRAM_H */
