/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_MODEL_DESIGN_H
#define LAWS_RDMA_MODEL_DESIGN_H

/* The ways to move a message that "laws-rdma channel" compares. The values are sent to servers. */
#include "util/base.h"

enum design {
	/* Eager: the message is copied through a registered ring buffer. */
	DESIGN_BASIC,
	DESIGN_PIGGYBACK,
	DESIGN_PIPELINE,
	/* Rendezvous: the application's buffer is registered, and nothing is copied. */
	DESIGN_READ,
	DESIGN_WRITE,
	/* For strided data. */
	DESIGN_PACK,
	DESIGN_GATHER,
	/* Raw verbs with no protocol, as a baseline. */
	DESIGN_RAW_SEND,
	DESIGN_RAW_WRITE,
	DESIGN_RAW_READ,
	NR_DESIGNS,
};

/* The name that --designs and the output use. */
const char *design_name(enum design design);

static inline bool design_is_zero_copy(enum design design)
{
	return design == DESIGN_READ || design == DESIGN_WRITE;
}

static inline bool design_is_strided(enum design design)
{
	return design == DESIGN_PACK || design == DESIGN_GATHER;
}

static inline bool design_is_raw(enum design design)
{
	return design >= DESIGN_RAW_SEND;
}

#endif /* LAWS_RDMA_MODEL_DESIGN_H */
