/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DOCTOR_DIAGNOSIS_H
#define LAWS_DOCTOR_DIAGNOSIS_H

/* What stands between this host and a true report, and the cures. The codes are in laws(8). */
#include "laws/doctor/checkup.h"

#define MAX_CURE_COMMANDS 3

enum health {
	HEALTH_UNKNOWN,
	HEALTH_OK,
	HEALTH_WARNING, /* a report would lack something, or be less true */
	HEALTH_PROBLEM, /* there would be no report */
};

enum subject {
	SUBJECT_MODULE,
	SUBJECT_SIGNATURE,
	SUBJECT_NAMESPACE,
	SUBJECT_PERMISSION,
	SUBJECT_HOOKS,
	SUBJECT_CLOCK,
	SUBJECT_LINKS,
	SUBJECT_RDMA,
	SUBJECT_SAMPLER,
	NR_SUBJECTS
};

struct check {
	enum health health;
	const char *code; /* of a warning or a problem; otherwise NULL */
	char message[800], cure[480];
	char commands[MAX_CURE_COMMANDS][200];
	size_t nr_commands;
};

struct diagnosis {
	const struct checkup *facts;
	struct check checks[NR_SUBJECTS];
};

extern const char *const subject_names[NR_SUBJECTS];
extern const char *const health_names[];

void diagnose(struct diagnosis *diagnosis, const struct checkup *facts);

/* Between diagnosis.c and diagnosis_module.c. */
void check_is(struct check *check, enum health health, const char *code, const char *fmt, ...)
	PRINTF_LIKE(4, 5);
void check_cure(struct check *check, const char *cure);
void check_command(struct check *check, const char *fmt, ...) PRINTF_LIKE(2, 3);
void diagnose_module(struct diagnosis *diagnosis);

#endif /* LAWS_DOCTOR_DIAGNOSIS_H */
