/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DOCTOR_DIAGNOSIS_H
#define LAWS_DOCTOR_DIAGNOSIS_H

/*
 * The checks of laws doctor: what would prevent a report on this host or make it less accurate,
 * and how to fix it. laws(8) lists the codes.
 */
#include "laws/doctor/facts.h"
#include "output/style.h"

#define MAX_FIX_COMMANDS 3

enum check_status {
	CHECK_UNKNOWN,
	CHECK_OK,
	CHECK_WARNING, /* a report would be incomplete or less accurate */
	CHECK_PROBLEM, /* there would be no report */
};

enum check_id {
	MODULE_CHECK,
	SIGNATURE_CHECK,
	NAMESPACE_CHECK,
	PERMISSION_CHECK,
	HOOKS_CHECK,
	CLOCK_CHECK,
	LINKS_CHECK,
	RDMA_CHECK,
	SAMPLER_CHECK,
	TRIAL_CHECK,
	NR_CHECKS
};

struct check {
	const char *name;
	enum check_status status;
	char message[800];

	/* Only a warning or a problem has a code and a fix. */
	const char *code;
	char fix[640];
	char commands[MAX_FIX_COMMANDS][200];
	size_t nr_commands;
};

struct diagnosis {
	const struct host_facts *facts;
	struct check checks[NR_CHECKS];
};

extern const char *const check_status_names[];

void diagnose(struct diagnosis *diagnosis, const struct host_facts *facts);

void diagnosis_print_text(FILE *out, const struct diagnosis *diagnosis, struct style style);
struct json_object *diagnosis_to_json(const struct diagnosis *diagnosis);

/* The rest is shared by diagnosis.c and diagnosis_module.c. */
void check_set(struct check *check, enum check_status status, const char *code, const char *fmt,
	       ...) PRINTF_LIKE(4, 5);
#define check_pass(check, ...) check_set(check, CHECK_OK, NULL, __VA_ARGS__)

/* These add a sentence, or a shell command, to the fix. */
void check_fix(struct check *check, const char *sentence);
void check_command(struct check *check, const char *fmt, ...) PRINTF_LIKE(2, 3);

void check_module(struct check *check, const struct host_facts *facts);
void check_signature(struct check *check, const struct host_facts *facts);
void check_rdma(struct check *check, const struct host_facts *facts);

#endif /* LAWS_DOCTOR_DIAGNOSIS_H */
