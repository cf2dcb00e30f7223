// SPDX-License-Identifier: GPL-2.0-only
/* Reads CPU topology, reservations, idle time and steal time from sysfs and procfs. */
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

/*
 * Tasks inherit their affinity from init, whose own shows isolcpus, cpuset partitions and systemd's
 * CPUAffinity. In a container pid 1 is not the host's init, and then pid 2 is not kthreadd.
 */
static void read_init_affinity(const char *root, char *list, size_t size)
{
	static const char key[] = "Cpus_allowed_list:";
	char name[16];
	FILE *status = read_line(name, sizeof(name), "%s/proc/2/comm", root) &&
				       !strcmp(name, "kthreadd") ?
			       open_text("%s/proc/1/status", root) :
			       NULL;
	bool found = false;

	while (status && !found && fgets(list, (int)size, status))
		found = !strncmp(list, key, strlen(key)) && strchr(list, '\n');
	if (found) {
		const char *value = list + strlen(key) + strspn(list + strlen(key), " \t");

		memmove(list, value, strlen(value) + 1);
	} else {
		*list = '\0';
	}
	if (status)
		fclose(status);
}

static void find_reserved_cpus(const char *root, struct snapshot *snapshot)
{
	char allowed[4096], isolated[4096], partitions[4096];

	read_init_affinity(root, allowed, sizeof(allowed));
	read_line(isolated, sizeof(isolated), "%s/sys/devices/system/cpu/isolated", root);
	read_line(partitions, sizeof(partitions), "%s/sys/fs/cgroup/cpuset.cpus.isolated", root);
	for_each(cpu, snapshot->cpus, snapshot->nr_cpus)
		cpu->reserved = (*allowed && !count_cpus(allowed, cpu->nr, cpu->nr)) ||
				count_cpus(isolated, cpu->nr, cpu->nr) ||
				count_cpus(partitions, cpu->nr, cpu->nr);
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
	find_reserved_cpus(root, snapshot);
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
	char isolated[4096], tickless[4096];

	read_line(isolated, sizeof(isolated), "%s/sys/devices/system/cpu/isolated", root);
	read_line(tickless, sizeof(tickless), "%s/sys/devices/system/cpu/nohz_full", root);
	return count_cpus(isolated, nr, nr) || count_cpus(tickless, nr, nr);
}
