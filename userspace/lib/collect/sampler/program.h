/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_PROGRAM_H
#define LAWS_COLLECT_SAMPLER_PROGRAM_H

/* Finds the TLS and compression code in a file, which is untrusted. */
#include "snapshot/work.h"

struct program {
	bool has_symbols; /* false if it is stripped, damaged or too large, so that it may hide more */
	struct code_range {
		uint64_t start, end; /* offsets in the file */
		enum work_part part;
		enum work_unit unit;
		bool is_poly1305;
	} * ranges; /* sorted */
	size_t count;
};

/* Reads an executable's symbols. */
void program_read(struct program *program, int fd);

/* Finds the ciphers and the public-key arithmetic in a TLS library's code, between two offsets. */
void program_read_tls_library(struct program *program, int fd, uint64_t start, uint64_t end);

struct work program_classify(const struct program *program, uint64_t offset);
void program_free(struct program *program);

#endif /* LAWS_COLLECT_SAMPLER_PROGRAM_H */
