/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_WORK_H
#define LAWS_SNAPSHOT_WORK_H

/*
 * The classification of stack samples: which kind of work a CPU was doing, and for what.
 * Recordings store the values of these enums, so never change one.
 */
#include "snapshot/counts.h"

/* The kind of work. The first group is part of the network overhead. */
enum work_part {
	PART_UNCLASSIFIED = 0,
	PART_COPY = 1,
	PART_PAGES = 2,
	PART_CHECKSUM = 3,
	PART_SEGMENTATION = 4,
	PART_PROTOCOL = 5,
	PART_FILTERING = 6,
	PART_DRIVER = 7,
	PART_WAKEUPS = 8,
	PART_CRYPTO = 9,
	PART_RDMA = 10,

	/* These are part of the application time. */
	PART_SYSCALL = 11,
	PART_EPOLL = 12,
	PART_FILE_COPY = 13,
	PART_SPLICE = 14,
	PART_TLS_LIBRARY = 15,
	PART_COMPRESSION = 16,

	PART_MEASURING = 17,
	PART_HIDDEN_CODE = 18, /* user code in a process whose libraries laws may not list */
	PART_OPAQUE_CODE = 19, /* user code that has no symbols, and so may include TLS */
	NR_PARTS
};

/* The unit that the work is done for. Its cost grows with the number of these. */
enum work_unit {
	PER_UNKNOWN = 0,
	PER_SEND = 1,
	PER_RECEIVE = 2,
	PER_CONNECTION = 3,
	PER_PACKET_OUT = 4, /* before segmentation */
	PER_FRAME_OUT = 5,  /* handed to the driver */
	PER_BUFFER_IN = 6,  /* taken from the driver's ring */
	PER_FRAME_IN = 7,   /* before aggregation */
	PER_PACKET_IN = 8,  /* after aggregation */
	PER_INTERRUPT = 9,
	PER_ACK = 10,  /* an ACK received for data that was sent */
	PER_BYTE = 11, /* in either direction */
	NR_UNITS
};

/*
 * Work that reports show as a part of its own, because it has a remedy of its own. It is done on
 * behalf of one of the parts above, and grows and shrinks with that part.
 */
enum work_subpart {
	SUBPART_UNKNOWN = 0, /* the sampler did not look, as in older recordings */
	SUBPART_NONE = 1,
	SUBPART_IOMMU = 2,
	SUBPART_LOCKS = 3,
	SUBPART_ZEROING = 4,
	SUBPART_CONNTRACK = 5,
	NR_SUBPARTS
};

#define FIRST_SUBPART SUBPART_IOMMU

struct work {
	enum laws_state state;
	enum work_part part;
	enum work_unit unit;
	enum work_subpart subpart;
};

struct work_count {
	struct work work;
	uint64_t samples;
};

/* The perf event that took the samples, or the reason why there are none. */
enum sampling {
	SAMPLING_OFF = 0,
	SAMPLING_CYCLES = 1,
	SAMPLING_CLOCK = 2,
	SAMPLING_DENIED = 3,
	SAMPLING_NO_SYMBOLS = 4,
	SAMPLING_FAILED = 5,
};

static inline bool is_sampled(enum sampling sampling)
{
	return sampling == SAMPLING_CYCLES || sampling == SAMPLING_CLOCK;
}

static inline bool is_same_work(struct work x, struct work y)
{
	return x.state == y.state && x.part == y.part && x.unit == y.unit && x.subpart == y.subpart;
}

/* Returns why sampling failed and how to fix it, or NULL if it did not fail. */
const char *sampling_problem(enum sampling sampling);

/* Returns the counter for @work in a list, and appends one if the list has none. */
uint64_t *sample_count_of(struct work_count **samples, size_t *count, struct work work);

/*
 * The index of @work in counts.samples, which has no units. Returns -1 for work that does not belong
 * to the task that it ran in. Recordings store these indexes.
 */
int task_sample_index(struct work work);

/* A name for JSON, and one for people. */
struct label {
	const char *key, *words;
};

extern const struct label part_labels[NR_PARTS], subpart_labels[NR_SUBPARTS], unit_labels[NR_UNITS];

#endif /* LAWS_SNAPSHOT_WORK_H */
