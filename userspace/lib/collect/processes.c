// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads processes from procfs, so that the busy ones can be named without the module's
 * per-process accounting.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "collect/host.h"
#include "collect/sysfs.h"
#include "util/format.h"

#define PF_KTHREAD 0x00200000
#define MAX_DESCRIPTORS 4096 /* a process with more is assumed to be a server */
#define MIN_BUSY_SHARE 0.02  /* of one CPU; less busy processes are not checked */

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
	FLAGS = 9,
	USER_TIME = 14,
	SYSTEM_TIME,
	THREADS = 20,
	START_TIME = 22,
	NR_FIELDS
};

/*
 * Returns false for a kernel thread. The name may contain anything, including newlines and
 * parentheses, so it ends at the last ')'.
 */
static bool read_stat(const char *root, const char *pid, struct process_sample *process)
{
	char text[1024], *name, *rest;
	uint64_t field[NR_FIELDS] = {};

	read_text(text, sizeof(text), "%s/proc/%s/stat", root, pid);
	name = strchr(text, '(');
	rest = strrchr(text, ')');
	if (!name || !rest || rest < name || strlen(rest) < 4)
		return false;
	*rest = '\0';
	rest += 3;
	for (int i = 4; i < NR_FIELDS; i++)
		field[i] = strtoull(rest, &rest, 10);

	*process = (struct process_sample){
		.pid = (uint32_t)strtoul(text, NULL, 10),
		.start = field[START_TIME],
		.one_thread = field[THREADS] == 1,
		.cpu_ns = (field[USER_TIME] + field[SYSTEM_TIME]) *
			  (NS_PER_S / sysconf(_SC_CLK_TCK)),
	};
	APPEND(process->name, "%s", name + 1);
	return !(field[FLAGS] & PF_KTHREAD);
}

/* getxattr() is called only on sockets, because on a network file system it could block. */
static bool is_networking(const char *path)
{
	static const char *const devices[] = { "/dev/net/tun",	 "/dev/tap",
					       "/dev/vhost-net", "/dev/infiniband/",
					       "/dev/vfio/",	 "anon_inode:[io_uring]" };
	char target[64] = "", protocol[32] = "";

	if (readlink(path, target, sizeof(target) - 1) < 0)
		return false;
	if (FIND(device, devices, ARRAY_SIZE(devices), !strncmp(target, *device, strlen(*device))))
		return true;
	return !strncmp(target, "socket:", 7) &&
	       (getxattr(path, "system.sockprotoname", protocol, sizeof(protocol) - 1) < 0 ||
		strstr(protocol, "TCP") || strstr(protocol, "UDP"));
}

static enum sockets find_sockets(const char *root, uint32_t pid)
{
	struct sentence path = format_text("%s/proc/%u/fd", root, pid);
	DIR *dir = opendir(path.text);
	enum sockets found = SOCKETS_NONE;
	const struct dirent *entry;
	size_t count = 0;

	if (!dir)
		return SOCKETS_UNKNOWN;
	while (found == SOCKETS_NONE && (entry = readdir(dir)))
		if (++count > MAX_DESCRIPTORS ||
		    is_networking(format_text("%s/%s", path.text, entry->d_name).text))
			found = SOCKETS_SOME;
	closedir(dir);
	/* A process that has exited lists only "." and "..", so its sockets are unknown. */
	return count > 2 ? found : SOCKETS_UNKNOWN;
}

void read_processes(const char *root, const struct snapshot *earlier, struct snapshot *snapshot)
{
	double elapsed = earlier ? (double)delta(earlier->time_ns, snapshot->time_ns) : 0;
	struct dirent **names = dir_list("%s/proc", root);
	long own = *root ? 0 : getpid(); /* our own time is not application time */
	struct process_sample process;

	/* The entries come in natural order, so the list ends up sorted by pid. */
	for (struct dirent **name = names; *name; name++) {
		const char *pid = (*name)->d_name;

		if (*pid < '1' || *pid > '9' || !read_stat(root, pid, &process) ||
		    process.pid == own)
			continue;
		if (earlier && (double)process_delta(earlier, &process) > MIN_BUSY_SHARE * elapsed)
			process.sockets = find_sockets(root, process.pid);
		*PUSH(snapshot->processes, snapshot->nr_processes) = process;
	}
	dir_list_free(names);
}

uint32_t process_of(const char *root, uint32_t pid)
{
	char text[1024];
	const char *line;

	/* The process name cannot fake this line, because newlines in it are escaped. */
	read_text(text, sizeof(text), "%s/proc/%u/status", root, pid);
	line = strstr(text, "\nTgid:");
	return line ? (uint32_t)strtoul(line + 6, NULL, 10) : 0;
}
