/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_WORK_H
#define LAWS_SNAPSHOT_WORK_H

/* What a sample of a stack was doing. Recordings hold these numbers: add new ones at the end. */
#include "snapshot/counts.h"

/* The kind of work. */
enum work_part {
	PART_UNCLASSIFIED,
	PART_COPY,
	PART_PAGES,
	PART_CHECKSUM,
	PART_SEGMENTATION,
	PART_PROTOCOL,
	PART_FILTERING,
	PART_DRIVER,
	PART_WAKEUPS,
	PART_CRYPTO,
	PART_RDMA,

	/* These are of a. */
	PART_SYSCALL,
	PART_EPOLL,
	PART_FILE_COPY,
	PART_SPLICE,
	PART_TLS_LIBRARY,
	PART_COMPRESSION,

	PART_MEASURING,
	NR_PARTS
};

/* What it is done once for. */
enum work_unit {
	PER_UNKNOWN,
	PER_SEND,
	PER_RECEIVE,
	PER_CONNECTION,
	PER_PACKET_OUT, /* before segmentation */
	PER_FRAME_OUT,	/* handed to the driver */
	PER_BUFFER_IN,	/* taken from the driver's ring */
	PER_FRAME_IN,	/* before aggregation */
	PER_PACKET_IN,	/* after it */
	PER_INTERRUPT,
	PER_ACK, /* received, for what was sent */
	NR_UNITS
};

struct work {
	enum laws_state state;
	enum work_part part;
	enum work_unit unit;
};

struct work_count {
	struct work work;
	uint64_t samples;
};

/* Why there are no samples, or what took them. */
enum sampling {
	SAMPLING_OFF,
	SAMPLING_CYCLES,
	SAMPLING_CLOCK,
	SAMPLING_DENIED,
	SAMPLING_NO_SYMBOLS,
	SAMPLING_FAILED,
};

static inline bool is_sampled(enum sampling sampling)
{
	return sampling == SAMPLING_CYCLES || sampling == SAMPLING_CLOCK;
}

static inline bool is_same_work(struct work x, struct work y)
{
	return x.state == y.state && x.part == y.part && x.unit == y.unit;
}

/* What kept it from sampling, and the cure; NULL if nothing did. */
const char *sampling_problem(enum sampling sampling);

/* The count for @work in a list, to which it is added if need be. */
uint64_t *sample_count_of(struct work_count **samples, size_t *count, struct work work);

struct label {
	const char *key, *words;
};

extern const struct label part_labels[NR_PARTS], unit_labels[NR_UNITS];

#endif /* LAWS_SNAPSHOT_WORK_H */
