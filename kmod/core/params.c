// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

#include "core/params.h"

#define MIN_LIMIT 16

/* Defines a parameter together with its upper limit, which laws_params_check() enforces. */
#define LIMIT(name, initial, max, description)             \
	unsigned int laws_##name = initial;                \
	enum {                                             \
		limit_of_##name = max                      \
	};                                                 \
	module_param_named(name, laws_##name, uint, 0444); \
	MODULE_PARM_DESC(name, description " (16 to " #max ", default " #initial ")")

LIMIT(max_blocked, 8192, 262144, "Maximum threads asleep in TCP calls that are tracked");
LIMIT(max_sockets, 65536, 16777216, "Maximum sockets whose owner and locality are tracked");
LIMIT(max_processes, 2048, 65536, "Maximum processes accounted individually");
LIMIT(max_cgroups, 1024, 65536, "Maximum cgroups accounted individually");
LIMIT(max_devices, 128, 4096, "Maximum network devices accounted individually");

unsigned short laws_ftrace_linger = 600;
module_param_named(ftrace_linger, laws_ftrace_linger, ushort, 0444);
MODULE_PARM_DESC(
	ftrace_linger,
	"Seconds that ftrace stays registered after the last watch ends (0 to 65535, default 600)");

static int __init check_range(const char *name, unsigned int value, unsigned int max)
{
	if (value >= MIN_LIMIT && value <= max)
		return 0;
	pr_err("laws: %s=%u is out of range; use %u to %u\n", name, value, MIN_LIMIT, max);
	return -EINVAL;
}

#define CHECK(name) check_range(#name, laws_##name, limit_of_##name)

int __init laws_params_check(void)
{
	if (CHECK(max_blocked) || CHECK(max_sockets) || CHECK(max_processes) ||
	    CHECK(max_cgroups) || CHECK(max_devices))
		return -EINVAL;
	return 0;
}
