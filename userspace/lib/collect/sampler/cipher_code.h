/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_CIPHER_CODE_H
#define LAWS_COLLECT_SAMPLER_CIPHER_CODE_H

/* Tells a TLS library's ciphers from its public-key arithmetic, by their machine instructions. */
#include "snapshot/work.h"

/*
 * Returns PER_BYTE for x86-64 code that encrypts records, PER_CONNECTION for code that does the
 * arithmetic of handshakes, and PER_UNKNOWN for code that shows both or neither.
 */
enum work_unit classify_cipher_code(const uint8_t *code, size_t size);

#endif /* LAWS_COLLECT_SAMPLER_CIPHER_CODE_H */
