// SPDX-License-Identifier: GPL-2.0-only
/* Reads CPU topology, idle time and steal time from sysfs and procfs. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collect/host.h"
#include "collect/sysfs.h"

/* Parses "cpu3 user nice system idle iowait irq softirq steal ...", which is in clock ticks. */
static struct cpu_time parse_stat_line(char *line)
{
	struct cpu_time time = { (unsigned int)strtoul(line + 3, &line, 10) };
	uint64_t ns[8];

	for (size_t i = 0; i < ARRAY_SIZE(ns); i++)
		ns[i] = strtoull(line, &line, 10) * (NS_PER_S / sysconf(_SC_CLK_TCK));
	time.idle_ns = ns[3] + ns[4];
	time.steal_ns = ns[7];
	return time;
}

size_t read_cpu_times(const char *root, struct cpu_time **times)
{
	FILE *file = open_text("%s/proc/stat", root);
	size_t count = 0;
	char line[512];

	*times = NULL;
	while (file && fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3))
		if (isdigit((unsigned char)line[3]))
			*PUSH(*times, count) = parse_stat_line(line);
	if (file)
		fclose(file);
	return count;
}

void read_cpus(const char *root, struct snapshot *snapshot)
{
	struct cpu_time *times;
	size_t count = read_cpu_times(root, &times);

	for_each(cpu, snapshot->cpus, snapshot->nr_cpus) {
		uint64_t first;

		if (read_number(&first,
				"%s/sys/devices/system/cpu/cpu%u/topology/thread_siblings_list",
				root, cpu->nr) &&
		    first < MAX_CPUS)
			cpu->core = (unsigned int)first;
	}
	for_each(time, times, count) {
		struct cpu_sample *cpu = snapshot_cpu(snapshot, time->nr);

		if (cpu)
			cpu->steal_ns = time->steal_ns;
	}
	free(times);
}

bool cpu_exists(const char *root, unsigned int nr)
{
	return path_exists("%s/sys/devices/system/cpu/cpu%u", root, nr);
}

unsigned int count_cpus(const char *list, unsigned long low, unsigned long high)
{
	unsigned long count = 0;

	for (char *end; *list >= '0' && *list <= '9'; list = end + (*end == ',')) {
		unsigned long first = strtoul(list, &end, 10);
		unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;

		if (last < first || last >= MAX_CPUS)
			return 0;
		count += delta(first > low ? first : low, (last < high ? last : high) + 1);
	}
	return (unsigned int)count;
}

bool cpu_is_isolated(const char *root, unsigned int nr)
{
	char isolated[1024], tickless[1024];

	read_line(isolated, sizeof(isolated), "%s/sys/devices/system/cpu/isolated", root);
	read_line(tickless, sizeof(tickless), "%s/sys/devices/system/cpu/nohz_full", root);
	return count_cpus(isolated, nr, nr) || count_cpus(tickless, nr, nr);
}
