/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DOCTOR_CHECKUP_H
#define LAWS_DOCTOR_CHECKUP_H

/* The facts that laws doctor goes by. */
#include "snapshot/snapshot.h"

#define RELEASE_SIZE 72

enum answer {
	ANSWER_UNKNOWN,
	ANSWER_NO,
	ANSWER_YES,
};

/* laws.ko on disk, and the kernel's rules for loading it. */
struct module_file {
	bool has_directory; /* /lib/modules has one for the running kernel */
	bool has_headers, has_dkms_source;
	char path[256];		      /* for the running kernel, or "" */
	bool indexed;		      /* modprobe would find it */
	char built_for[RELEASE_SIZE]; /* if that is another kernel than the running one */
	char signer[128];	      /* "" if it is unsigned */
	char certificate[64];	      /* the signer's, if it was found */
	enum answer is_signed, trusted;

	bool loading_disabled, signatures_enforced, secure_boot;
	char lockdown[24]; /* the mode; "" for none */
};

struct checkup {
	char host[72], release[RELEASE_SIZE];
	bool loaded, rdma_loaded;
	struct module_file file;

	bool foreign_network, foreign_pids, foreign_users; /* namespaces */
	bool has_net_admin;

	/* What came of asking for a watch, as any other command does. */
	enum status watch;
	struct error refusal;
	bool ftrace_off, kprobes_off;
	struct snapshot snapshot; /* its hooks, its RDMA ports, and the links that are up */

	char clock[32], clocks[256]; /* the clock source, and those on offer */
	double clock_read_ns;

	int sampler_errno;
	long perf_paranoia;
	bool symbols_hidden;
};

#endif /* LAWS_DOCTOR_CHECKUP_H */
