// SPDX-License-Identifier: GPL-2.0-only
/*
 * The text of sysfs and procfs. A made-up host has the files below. The input is a list of changes,
 * each ending in a NUL: a byte that picks a file, and the text that the file has instead.
 */
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/host.h"
#include "fuzz.h"

#define ETH "sys/class/net/eth0/"
#define IPOIB "sys/class/net/ib0/"
#define HCA "sys/class/infiniband/mlx5_0/"
#define SOFT "sys/class/infiniband/rxe0/"

static const struct {
	const char *path, *text;
} files[] = {
	{ "proc/stat", "cpu  1 2 3 4 5 6 7 8\ncpu0 1 2 3 4 5 6 7 8 9\ncpu1 1 2 3 4 5 6 7 8 9\n" },
	{ "sys/devices/system/cpu/cpu1/topology/thread_siblings_list", "0-1\n" },
	{ "proc/7/stat", "7 (a) b) S 1 7 7 0 -1 64 1 2 3 4 50 60 0 0 20 0 1 0 99 1 2\n" },
	{ "proc/7/status", "Name:\ta) b\nTgid:\t7\n" },
	{ "proc/self/mounts", "cgroup2 /sys/fs/cgroup cgroup2 rw 0 0\n" },
	{ "sys/fs/cgroup/web/cpu.max", "50000 100000\n" },
	{ "sys/fs/cgroup/web/cpuset.cpus.effective", "0-3,8\n" },
	{ ETH "device", "" },
	{ ETH "ifindex", "2\n" },
	{ ETH "iflink", "2\n" },
	{ ETH "type", "1\n" },
	{ ETH "speed", "25000\n" },
	{ ETH "statistics/rx_bytes", "1\n" },
	{ ETH "statistics/tx_bytes", "2\n" },
	{ ETH "statistics/rx_packets", "3\n" },
	{ ETH "statistics/tx_packets", "4\n" },
	{ IPOIB "device", "" },
	{ IPOIB "ifindex", "3\n" },
	{ IPOIB "type", "32\n" },
	{ IPOIB "dev_port", "0\n" },
	{ HCA "device/net/ib0", "" },
	{ HCA "node_desc", "host mlx5_0\n" },
	{ HCA "ports/1/rate", "40 Gb/sec (4X QDR)\n" },
	{ HCA "ports/1/gid_attrs/ndevs/0", "" },
	{ HCA "ports/1/counters/port_rcv_data", "5\n" },
	{ HCA "ports/1/counters/port_xmit_data", "6\n" },
	{ HCA "ports/1/counters/port_rcv_packets", "7\n" },
	{ HCA "ports/1/counters/port_xmit_packets", "8\n" },
	{ SOFT "node_desc", "rxe\n" },
	{ SOFT "parent", "eth0\n" },
	{ SOFT "ports/1/rate", "2.5 Gb/sec (1X SDR)\n" },
	{ SOFT "ports/1/gid_attrs/ndevs/0", "eth0\n" },
	{ SOFT "ports/1/hw_counters/rcvd_bytes", "9\n" },
	{ SOFT "ports/1/hw_counters/sent_bytes", "10\n" },
};

static char root[] = "/dev/shm/laws-fuzz-XXXXXX";

static void put_file(size_t index, const char *text, size_t size)
{
	char path[PATH_MAX] = "";
	int fd;

	append(path, sizeof(path), "%s/%s", root, files[index].path);
	for (char *slash = path + strlen(root);
	     access(path, F_OK) && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	if (fd < 0 || write(fd, text, size) != (ssize_t)size || close(fd))
		abort();
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where)
{
	return remove(path);
}

static void remove_root(void)
{
	nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void read_host(void)
{
	struct snapshot snapshot = {};

	for (unsigned int nr = 0; nr < 2; nr++)
		PUSH(snapshot.cpus, snapshot.nr_cpus)->nr = nr;
	*PUSH(snapshot.rows, snapshot.nr_rows) = (struct row_sample){
		.id = 1, .kind = LAWS_ROW_CGROUP, .name = must(strdup("/web"))
	};
	read_limits(root, &snapshot);
	read_processes(root, NULL, &snapshot);
	process_of(root, 7);
	read_cpus(root, &snapshot);
	read_links(root, NULL, &snapshot);

	assert(snapshot.cpus[1].core < MAX_CPUS && snapshot.nr_ports == 2);
	assert(snapshot.rows->limits.quota >= 0 && isfinite(snapshot.rows->limits.quota));
	for (size_t i = 0; i < snapshot.nr_links; i++) {
		const struct link_sample *link = &snapshot.links[i];

		assert(isnan(link->speed) || (link->speed > 0 && isfinite(link->speed)));
		assert(memchr(link->name, '\0', sizeof(link->name)));
	}
	snapshot_free(&snapshot);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static bool intact[ARRAY_SIZE(files)], made;

	if (!made && (!mkdtemp(root) || atexit(remove_root)))
		abort();
	made = true;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		if (!intact[i])
			put_file(i, files[i].text, strlen(files[i].text));
		intact[i] = true;
	}
	for (size_t at = 0, length; at < size; at += length + 2) {
		const char *text = (const char *)data + at + 1;
		size_t index = data[at] % ARRAY_SIZE(files);

		length = strnlen(text, size - at - 1);
		put_file(index, text, length);
		intact[index] = false;
	}
	read_host();
	return 0;
}
