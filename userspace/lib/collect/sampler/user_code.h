/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_USER_CODE_H
#define LAWS_COLLECT_SAMPLER_USER_CODE_H

/* Recognises TLS and compression by the names of functions, for code that is linked statically. */
#include "snapshot/work.h"

/* @name may be mangled or not. */
enum work_part classify_user_function(const char *name);

/* Poly1305 authenticates records, but with the same instructions as the arithmetic of handshakes. */
bool is_poly1305_function(const char *name);

#endif /* LAWS_COLLECT_SAMPLER_USER_CODE_H */
