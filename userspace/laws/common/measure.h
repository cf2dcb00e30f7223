/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COMMON_MEASURE_H
#define LAWS_COMMON_MEASURE_H

/* Letting a time pass, or the options' command run, with progress on a terminal. */
#include "laws/common/session.h"

struct measurement {
	int64_t duration_ns; /* unless there is a command; 0 for no end */
	const char *verb;    /* "Measuring" */

	/* Called every period, if there is one and a reading would say something, but not at the end. */
	int64_t period_ns;
	enum status (*tick)(void *data, struct error *error);
	void *data;

	/* The rest starts as zero. */
	const char *command;
	pid_t pid; /* 0 once it has been waited for, or if there is none */
	int status;
};

/* Returns when the time is up, the command ends, a tick fails, or we are asked to stop. */
enum status measure(struct measurement *measurement, struct session *session, struct error *error);

/* Waits for a command that is still running. Returns @status, or else how the command fared. */
enum status measure_finish(struct measurement *measurement, enum status status,
			   struct error *error);

#endif /* LAWS_COMMON_MEASURE_H */
