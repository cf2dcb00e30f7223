/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_RULES_PACKETS_H
#define LAWS_OFFLOADS_RULES_PACKETS_H

/* For rules that work out new counts of packets and frames, and scale the costs to them. */
#include "offloads/rules.h"

/* The counts after a change. */
struct after {
	struct direction out, in;
	double buffers; /* receive buffers, in addition to one for each frame */
};

static inline double data_packets(const struct direction *d)
{
	return d->packets - d->acks;
}

static inline double data_frames(const struct direction *d)
{
	return d->frames - d->acks;
}

struct after unchanged(const struct rule_context *ctx);

/* Lowers the counts of data packets, data frames and ACKs to these. None of them rises. */
void set_counts(struct direction *d, double packets, double frames, double acks);
void set_acks(struct direction *d, double acks);

void scale_to_counts(const struct rule_context *ctx, struct after after);
double messages_in(const struct rule_context *ctx);
double packets_needed(double bytes, double messages, double size);
void merge_received(const struct rule_context *ctx, struct after *after, double frames);
double extra_buffers(const struct rule_context *ctx, const struct after *after, double frame);

#endif /* LAWS_OFFLOADS_RULES_PACKETS_H */
