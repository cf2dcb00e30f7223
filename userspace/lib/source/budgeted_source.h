/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_BUDGETED_SOURCE_H
#define LAWS_SOURCE_BUDGETED_SOURCE_H

/* For live.c: watching within a budget. Each window is scaled to stand for the gap before it too. */
#include "source/meter.h"
#include "snapshot/window_series.h"

struct live;

/* Takes pairs of readings, each of which begins where the last ended. */
struct sink {
	void (*add)(void *data, const struct snapshot *start, const struct snapshot *end);
	void *data;
};

struct windows {
	struct live *live;
	struct sink sink; /* if there is none, they are joined into the series below */
	struct window_series series;
	uint64_t epoch; /* of that */

	struct budget budget;
	struct meter meter;
	uint64_t count;
	bool news;   /* since the last windows_read() */
	bool ending; /* the next is the last */

	enum status status; /* while this is a failure there is no window, and none is due */
	struct error error;
	int64_t attached_ns; /* or tried to */

	struct snapshot start; /* of what the sink has yet to get of an open window */
	bool after_gap;	       /* which it has yet to get too */
	struct usage closed, opened;
	uint64_t given_ns, given_reader_ns; /* at the end of what it has */
};

/* Zero it first, but for the sink. The first reading opens the first window. */
void windows_begin(struct windows *windows, struct live *live, double share);

/* Fails if the module would not answer, and attaches nothing. */
enum status windows_prepare(struct windows *windows, struct error *error);

/* When to call windows_tend(), on CLOCK_MONOTONIC. */
int64_t windows_due(const struct windows *windows);
void windows_tend(struct windows *windows);

/* Whether a reading now would tell of more time, or of a failure. */
bool windows_have_news(const struct windows *windows);

/* As live_read(). With a sink, @snapshot stays empty. */
enum status windows_read(struct windows *windows, struct snapshot *snapshot, struct error *error);
void windows_end(struct windows *windows);

#endif /* LAWS_SOURCE_BUDGETED_SOURCE_H */
