// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

#include "core/params.h"

#define LEAST 16

#define LIMIT(name, initial, most, what)                   \
	unsigned int laws_##name = initial;                \
	enum {                                             \
		most_##name = most                         \
	};                                                 \
	module_param_named(name, laws_##name, uint, 0444); \
	MODULE_PARM_DESC(name, what " (16 to " #most ", default " #initial ")")

LIMIT(max_blocked, 8192, 262144, "Threads that can sleep in TCP calls at once and be counted");
LIMIT(max_sockets, 65536, 16777216, "Sockets whose owner and locality are remembered");
LIMIT(max_processes, 2048, 65536, "Processes that have a row of their own");
LIMIT(max_cgroups, 1024, 65536, "Cgroups that have a row of their own");
LIMIT(max_devices, 128, 4096, "Network devices that have a row of their own");

unsigned short laws_ftrace_linger = 600;
module_param_named(ftrace_linger, laws_ftrace_linger, ushort, 0444);
MODULE_PARM_DESC(
	ftrace_linger,
	"Seconds that ftrace is kept ready after the last watch (0 to 65535, default 600)");

static int __init check(const char *name, unsigned int value, unsigned int most)
{
	if (value >= LEAST && value <= most)
		return 0;
	pr_err("laws: %s=%u is out of range; use %u to %u\n", name, value, LEAST, most);
	return -EINVAL;
}

#define CHECK(name) check(#name, laws_##name, most_##name)

int __init laws_params_check(void)
{
	if (CHECK(max_blocked) || CHECK(max_sockets) || CHECK(max_processes) ||
	    CHECK(max_cgroups) || CHECK(max_devices))
		return -EINVAL;
	return 0;
}
