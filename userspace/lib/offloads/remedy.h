/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_REMEDY_H
#define LAWS_OFFLOADS_REMEDY_H

/* How to make each change of the catalogue, how to undo it, and what can go wrong. */
#include "util/format.h"

/* The values that the rules predict for, and that "laws try" sets. */
#define BIG_TCP_BYTES 185000
#define COALESCING_USECS 50
#define STEERED_FLOWS 32768

enum risk {
	RISK_INTERRUPTS = 1, /* the link may be reset, or the application restarted */
	RISK_REBOOT = 2,
	RISK_SECURITY = 4,
};

struct remedy {
	unsigned int risks;
	const char *apply, *undo;
	const char *caution; /* what else can go wrong; may be NULL */
};

#define OFFLOAD(name, title, flags) extern const struct remedy remedy_##name;
#include "offloads/catalogue.def"
#undef OFFLOAD

/* Other ways to make two of those changes. */
extern const struct remedy remedy_lro, remedy_udp_gso_in_nic;

struct effect;

/* Whole sentences about a change that applies. They allow for a purchase that must come first. */
struct sentence remedy_apply_text(const struct effect *effect);
struct sentence remedy_risk_text(const struct effect *effect);

/* The worst risk in brackets, to follow the change's title. It is empty if there is none. */
struct sentence remedy_risk_aside(const struct effect *effect);

/* A clause about the worst of @risks, such as "needs a reboot", or NULL if there is none. */
const char *risk_words(unsigned int risks);

#endif /* LAWS_OFFLOADS_REMEDY_H */
