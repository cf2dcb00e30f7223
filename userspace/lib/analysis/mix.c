// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/mix.h"

/* Work that takes 6% of an owner's time has a 95% chance to show in this many samples. */
#define MIN_OWN_SAMPLES 50

/* A scope with this share of the host's time in a state has the host's mix of work there. */
#define NEARLY_ALL 0.95

/* Every service makes system calls and copies bytes, but only some do these kinds of work. */
#define OPTIONAL_PARTS                                                                           \
	(1U << PART_CRYPTO | 1U << PART_FILE_COPY | 1U << PART_SPLICE | 1U << PART_TLS_LIBRARY | \
	 1U << PART_COMPRESSION)

static void add_up(struct mix *mix)
{
	memset(mix->in_state, 0, sizeof(mix->in_state));
	mix->all = mix->of_o = 0;
	for_each(e, mix->entries, mix->count) {
		mix->in_state[e->work.state] += e->samples;
		mix->all += e->samples;
		mix->of_o += mix_is_overhead(mix, e->work.state) ? e->samples : 0;
	}
}

/* A newer release may have recorded kinds of work that this one does not know. */
void mix_make(struct mix *mix, const struct interval *in)
{
	*mix = (struct mix){ in->end->states };
	for_each(count, in->samples, in->nr_samples) {
		struct work work = count->work;

		mix->measuring += work.part == PART_MEASURING ? (double)count->samples : 0;
		if ((size_t)work.state >= MAX_STATES || work.part == PART_MEASURING ||
		    !count->samples)
			continue;
		if ((size_t)work.part >= NR_PARTS ||
		    mix_is_overhead(mix, work.state) == (work.part >= FIRST_PART_OF_A))
			work.part = PART_UNCLASSIFIED;
		if ((size_t)work.unit >= NR_UNITS)
			work.unit = PER_UNKNOWN;
		if ((size_t)work.subpart >= NR_SUBPARTS)
			work.subpart = SUBPART_NONE;
		*PUSH(mix->entries, mix->count) = (struct mix_entry){ work,
								      (double)count->samples };
	}
	add_up(mix);
}

/* The samples that an owner's rows hold, and the host's samples of the same kinds. */
struct own_samples {
	double in_state[MAX_STATES], all;
	double host[NR_TASK_SAMPLES];
};

static void count_own_samples(struct own_samples *own, const struct mix *mix,
			      const struct interval *in)
{
	*own = (struct own_samples){};
	for_each(e, mix->entries, mix->count) {
		int index = task_sample_index(e->work);

		if (index < 0)
			continue;
		if (own->host[index] == 0) {
			own->in_state[e->work.state] += (double)in->counts.samples[index];
			own->all += (double)in->counts.samples[index];
		}
		own->host[index] += e->samples;
	}
}

/*
 * Whether the owner has about as many samples in a state as its time there should give. It has not
 * if its processes had no rows, or if an older release made most of the recording.
 */
static bool has_own_samples(const struct own_samples *own, enum laws_state state, double expected)
{
	return own->all >= MIN_OWN_SAMPLES && own->in_state[state] >= expected / 2 - sqrt(expected);
}

void mix_narrow(struct mix *mix, const struct interval *in)
{
	struct own_samples own;

	count_own_samples(&own, mix, in);
	for_each(e, mix->entries, mix->count) {
		enum laws_state state = e->work.state;
		double share = fmin(
			(double)in->counts.state[state].all / (double)in->host_state_ns[state], 1);
		bool is_own = has_own_samples(&own, state, share * mix->in_state[state]);
		int index = task_sample_index(e->work);

		if (index < 0 && own.all >= MIN_OWN_SAMPLES) {
			/* Softirqs and interrupts work for all owners, so they keep the host's mix. */
			e->samples *= share;
		} else if (is_own && own.in_state[state] > 0) {
			double of_host = (double)in->counts.samples[index] / own.host[index];

			/*
			 * Rows have no units, so each part keeps the host's mix of those. But one
			 * service's TLS handshakes say nothing about another's.
			 */
			if (e->work.part == PART_TLS_LIBRARY && of_host < NEARLY_ALL)
				e->work.unit = PER_UNKNOWN;
			e->samples *= of_host;
			mix->has_own_app |= state == LAWS_STATE_APP;
		} else {
			if (share < NEARLY_ALL && OPTIONAL_PARTS & 1U << e->work.part) {
				/* Time that is too short to be sampled cannot hide much. */
				mix->unknown_parts |= share > 0 && !is_own ? 1U << e->work.part : 0;
				e->work = (struct work){ state, .subpart = e->work.subpart };
			}
			e->samples *= own.all >= MIN_OWN_SAMPLES ? share : 1;
		}
	}
	add_up(mix);
}

static bool is_driver_sending(struct work work, enum work_subpart subpart)
{
	return work.part == PART_DRIVER && work.unit == PER_FRAME_OUT && work.subpart == subpart;
}

/*
 * The CPU clock cannot fire inside an interrupt handler, so such a sample lands on the code that was
 * interrupted. The CPU clock is used in virtual machines, where a NIC can complete a frame, and
 * interrupt, while the driver is still ringing its doorbell. The samples that the handlers lack are
 * then a surplus in the driver, and would make all the other work of sending seem too cheap.
 */
void mix_find_late_samples(struct mix *mix, const struct interval *host)
{
	double surplus[MAX_STATES] = {}, busy = 0, total = 0, lacking;

	if (host->end->sampling != SAMPLING_CLOCK)
		return;
	for (size_t id = 0; id < MAX_STATES; id++)
		busy += mix->states[id].class == LAWS_CLASS_IDLE ? 0 : interval_state_ns(host, id);
	for (size_t id = 0; id < MAX_STATES; id++) {
		if (mix_is_overhead(mix, id))
			surplus[id] = mix->in_state[id] -
				      mix->all * interval_state_ns(host, id) / busy;
		total += fmax(surplus[id], 0);
	}
	lacking = -surplus[LAWS_STATE_NET_IRQ];
	for_each(e, mix->entries, mix->count) {
		double extra = surplus[e->work.state];

		if (lacking > 0 && extra > 0 && is_driver_sending(e->work, SUBPART_NONE))
			mix->late[e->work.state] =
				fmin(extra * fmin(lacking / total, 1) / e->samples, 1);
	}
}

/* The handler unmaps what the driver mapped, so the IOMMU is given the same share of both. */
void mix_move_late_samples(struct mix *mix)
{
	struct work handler = { LAWS_STATE_NET_IRQ, PART_DRIVER, PER_FRAME_OUT, SUBPART_NONE };
	double late = 0, driver = 0, iommu = 0, iommu_share;

	for_each(e, mix->entries, mix->count) {
		if (is_driver_sending(e->work, SUBPART_NONE)) {
			late += e->samples * mix->late[e->work.state];
			e->samples *= 1 - mix->late[e->work.state];
			driver += e->samples;
		}
		iommu += is_driver_sending(e->work, SUBPART_IOMMU) ? e->samples : 0;
	}
	if (!(late > 0))
		return;
	iommu_share = iommu > 0 ? iommu / (iommu + driver) : 0;
	*PUSH(mix->entries, mix->count) = (struct mix_entry){ handler, late * (1 - iommu_share) };
	handler.subpart = SUBPART_IOMMU;
	*PUSH(mix->entries, mix->count) = (struct mix_entry){ handler, late * iommu_share };
	add_up(mix);
}
