/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_MIX_H
#define LAWS_ANALYSIS_MIX_H

/* A mix is a set of stack samples. It gives the proportions of the kinds of work in each state. */
#include "analysis/interval.h"

#define FIRST_PART_OF_A PART_SYSCALL

struct mix {
	const struct state_info *states;
	struct mix_entry {
		struct work work;
		double samples; /* a fraction if the host's samples were divided */
	} * entries;
	size_t count;
	double in_state[MAX_STATES], all, of_o;
	double measuring; /* the samples in laws itself, which the others leave out */
	/* In each state, the share of the driver's sending that was really an interrupt handler. */
	double late[MAX_STATES];
	bool has_own_app;	    /* the samples of application time are an owner's own */
	unsigned int unknown_parts; /* as in struct breakdown */
};

/* Makes the mix of the whole host. The caller frees its entries. */
void mix_make(struct mix *mix, const struct interval *interval);

/* Narrows the host's mix to the interval's owner or chosen CPUs, if it has any. */
void mix_narrow(struct mix *mix, const struct interval *interval);

/* Call the first on the host's mix, and the second after narrowing it. */
void mix_find_late_samples(struct mix *mix, const struct interval *host);
void mix_move_late_samples(struct mix *mix);

static inline bool mix_is_overhead(const struct mix *mix, size_t id)
{
	return mix->states[id].class == LAWS_CLASS_OVERHEAD;
}

#endif /* LAWS_ANALYSIS_MIX_H */
