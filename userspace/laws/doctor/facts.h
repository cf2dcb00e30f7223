/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DOCTOR_FACTS_H
#define LAWS_DOCTOR_FACTS_H

/* What laws doctor finds out about the host. diagnose() draws the conclusions. */
#include "laws/try/settings/journal.h"
#include "snapshot/snapshot.h"

#define CLOCK_SOURCE_DIR "/sys/devices/system/clocksource/clocksource0/"
#define RELEASE_SIZE 72

enum tristate {
	TRISTATE_UNKNOWN,
	TRISTATE_NO,
	TRISTATE_YES,
};

/* laws.ko on disk, and the kernel's rules for loading it. */
struct module_file {
	bool has_directory; /* /lib/modules has a directory for the running kernel */
	bool has_headers, has_dkms_source;
	char path[256];			  /* of laws.ko in that directory, or "" */
	bool indexed;			  /* depmod has listed it, so modprobe would find it */
	char built_for[RELEASE_SIZE];	  /* its kernel release, if that is not the running one */
	char signer[128];		  /* "" if it is unsigned, or libkmod cannot say */
	char certificate[64];		  /* the path of the signer's certificate, or "" */
	enum tristate is_signed, trusted; /* unknown unless the kernel requires a signature */

	bool loading_disabled, signatures_enforced, secure_boot;
	char lockdown[24]; /* the lockdown mode, or "" */
};

/* laws_rdma.ko on disk, and the RDMA core that modprobe would load with it. */
struct rdma_file {
	enum rdma_file_state {
		RDMA_FILE_USABLE, /* or nothing is known against it */
		RDMA_FILE_MISSING,
		RDMA_FILE_PLACEHOLDER, /* the real module failed to build */
		RDMA_FILE_MISMATCH,    /* it was built against another RDMA core */
	} state;
	char core_path[256];
	bool vendor_core; /* the core is not the kernel's own */
};

struct host_facts {
	char host[72], release[RELEASE_SIZE];
	bool loaded, rdma_loaded;
	struct module_file file;    /* only its has_ members are read if the module is loaded */
	struct rdma_file rdma_file; /* read only if laws_rdma is not loaded */

	bool other_net_ns, other_pid_ns, other_user_ns; /* this process is not in the host's */
	bool has_net_admin;

	/* The result of starting a watch, as a command that measures would. */
	enum status watch_status;
	struct error watch_error;
	bool ftrace_off, kprobes_off;
	struct snapshot snapshot; /* has the hooks, the RDMA ports and the links that are up */

	char clock_source[32], clock_sources[256]; /* the current one, and those available */
	double clock_read_ns;

	int sampler_errno;
	long perf_event_paranoid;
	bool symbols_hidden;

	enum journal_state trial;
};

/*
 * Holds a watch for a moment, and changes nothing on the host. @link is the device that --link
 * names, or NULL. The caller frees facts->snapshot.
 */
void host_facts_read(struct host_facts *facts, const char *link);

/* Fills in facts->file and facts->rdma_file, given the release and which modules are loaded. */
void module_files_read(struct host_facts *facts);

#endif /* LAWS_DOCTOR_FACTS_H */
