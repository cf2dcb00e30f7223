// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collect/host.h"
#include "collect/sysfs.h"

#define STEAL_COLUMN 8

/* "cpu3 user nice system idle iowait irq softirq steal ...", in ticks. */
static void parse_stat_line(char *line, struct snapshot *snapshot)
{
	struct cpu_sample *cpu;
	uint64_t ticks = 0;

	if (!isdigit((unsigned char)line[3]))
		return;
	cpu = snapshot_cpu(snapshot, (unsigned int)strtoul(line + 3, &line, 10));
	for (int column = 0; column < STEAL_COLUMN; column++)
		ticks = strtoull(line, &line, 10);
	if (cpu)
		cpu->steal_ns = ticks * (NS_PER_S / sysconf(_SC_CLK_TCK));
}

static void read_steal(const char *root, struct snapshot *snapshot)
{
	char path[PATH_MAX], line[512];
	FILE *file;

	snprintf(path, sizeof(path), "%s/proc/stat", root);
	file = fopen(path, "re");
	if (!file)
		return;
	while (fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3))
		parse_stat_line(line, snapshot);
	fclose(file);
}

void read_cpus(const char *root, struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->nr_cpus; i++) {
		struct cpu_sample *cpu = &snapshot->cpus[i];
		uint64_t first;

		if (read_number(&first,
				"%s/sys/devices/system/cpu/cpu%u/topology/thread_siblings_list",
				root, cpu->nr) &&
		    first < MAX_CPUS)
			cpu->core = (unsigned int)first;
	}
	read_steal(root, snapshot);
}

bool cpu_exists(const char *root, unsigned int nr)
{
	return path_exists("%s/sys/devices/system/cpu/cpu%u", root, nr);
}
