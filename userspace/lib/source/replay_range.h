/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_REPLAY_RANGE_H
#define LAWS_SOURCE_REPLAY_RANGE_H

/*
 * The intervals of a recording that --from and --to select, each known by the id of the reading that
 * ends it. If the clock was set back, they need not be consecutive.
 */
#include "store/recording.h"

struct replay_range {
	struct id_span {
		int64_t first, last;
	} * spans; /* in ascending order; the caller frees them */
	size_t nr_spans;
	int64_t earliest_ns, latest_ns; /* of the whole recording, as Unix times */
	bool clock_set_back;
};

/* @from and @to are as the user typed them, or NULL. Seek afterwards, because this reads the file. */
enum status replay_range_find(struct replay_range *range, struct recording *recording,
			      const char *from, const char *to, struct error *error);

/* Returns the first selected id that is at least @id, or 0 if there is none. */
int64_t replay_range_next(const struct replay_range *range, int64_t id);

#endif /* LAWS_SOURCE_REPLAY_RANGE_H */
