/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_RULES_TLS_LIBRARY_H
#define LAWS_OFFLOADS_RULES_TLS_LIBRARY_H

/* For rules that act on only one of the two jobs of a TLS library. */
#include "offloads/rules.h"

enum tls_work {
	TLS_RECORDS,
	TLS_HANDSHAKES
};

/* The TLS libraries' time for that job, in ns per byte. */
double tls_library_ns(const struct rule_context *ctx, enum tls_work job);

/* Leaves @share of that time. */
void scale_tls_library(const struct rule_context *ctx, enum tls_work job, double share);

/* Adds the handshakes' share to the reason, and how it is known. */
void explain_handshakes(const struct rule_context *ctx);

#endif /* LAWS_OFFLOADS_RULES_TLS_LIBRARY_H */
