// SPDX-License-Identifier: GPL-2.0-only
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collect/sampler/privileges.h"
#include "util/base.h"

bool has_net_admin(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	return !syscall(SYS_capget, &header, sets) && sets->effective & CAP_TO_MASK(CAP_NET_ADMIN);
}

enum status drop_sampling_privileges(struct error *error)
{
	static const unsigned long dropped[] = { CAP_SYS_ADMIN, CAP_PERFMON, CAP_SETPCAP };
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};
	bool is_admin;

	if (syscall(SYS_capget, &header, sets))
		return fail(
			error, STATUS_NOT_PERMITTED,
			"cannot read this process's capabilities: %m; allow the capget system call");
	is_admin = sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].permitted & CAP_TO_MASK(CAP_SYS_ADMIN);

	for_each(cap, dropped, ARRAY_SIZE(dropped)) {
		struct __user_cap_data_struct *set = &sets[CAP_TO_INDEX(*cap)];

		/* The bounding set matters only to execve(), and stays without CAP_SETPCAP. */
		prctl(PR_CAPBSET_DROP, *cap, 0UL, 0UL, 0UL);
		set->effective &= ~CAP_TO_MASK(*cap);
		set->permitted &= ~CAP_TO_MASK(*cap);
		set->inheritable &= ~CAP_TO_MASK(*cap);
	}
	/* The kernel also removes them from the ambient set. */
	if (syscall(SYS_capset, &header, sets) && is_admin)
		return fail(
			error, STATUS_NOT_PERMITTED,
			"cannot give up CAP_SYS_ADMIN: %m; allow the capset system call, or start without that capability");
	return STATUS_OK;
}
