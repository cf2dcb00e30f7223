/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COMMON_MEASURE_H
#define LAWS_COMMON_MEASURE_H

/* Runs a measurement for a duration, or until the user's command exits, and shows its progress. */
#include "laws/common/session.h"

struct measurement {
	int64_t duration_ns; /* 0 for no limit; ignored if there is a command */
	const char *verb;    /* starts the progress line, as in "Measuring" */

	/* tick() is called once a period if the source is ready, but not at the end. */
	int64_t period_ns; /* 0 for no ticks */
	enum status (*tick)(void *data, struct error *error);
	void *data;

	/* The rest is private, and starts zeroed. */
	const char *command;
	pid_t pid;  /* 0 unless the command is running */
	int status; /* from waitpid() */
};

/* Returns when the time is up, the command exits, a tick fails, or SIGINT or SIGTERM arrives. */
enum status measure(struct measurement *measurement, struct session *session, struct error *error);

/* Waits for the command if it is still running. Returns @status, or an error if the command failed. */
enum status measure_finish(struct measurement *measurement, enum status status,
			   struct error *error);

#endif /* LAWS_COMMON_MEASURE_H */
