// SPDX-License-Identifier: GPL-2.0-only
/* Fuzzes the parsers of the sampler and the catalogue. The input serves as every file and reply. */
#include <netlink/msg.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/features.h"
#include "collect/host.h"
#include "collect/sampler/libraries.h"
#include "collect/sampler/symbols.h"
#include "fuzz.h"

static const char *const directories[] = { "proc", "proc/net", "proc/7" };
static const char *const files[] = { "proc/kallsyms", "proc/modules",	  "proc/7/maps",
				     "proc/net/snmp", "proc/net/netstat", "proc/net/snmp6" };
static char root[] = "/dev/shm/laws-fuzz-XXXXXX";

static const char *under_root(const char *name)
{
	static char path[100];

	snprintf(path, sizeof(path), "%s/%s", root, name);
	return path;
}

static void remove_tree(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		unlink(under_root(files[i]));
	for (size_t i = ARRAY_SIZE(directories); i--;)
		rmdir(under_root(directories[i]));
	rmdir(root);
}

static FILE *make_tree(void)
{
	FILE *file = must(tmpfile());
	char target[40];

	if (!mkdtemp(root) || atexit(remove_tree))
		abort();
	snprintf(target, sizeof(target), "/proc/self/fd/%d", fileno(file));
	for (size_t i = 0; i < ARRAY_SIZE(directories); i++)
		mkdir(under_root(directories[i]), 0700);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		if (symlink(target, under_root(files[i])))
			abort();
	return file;
}

static void read_stack(const uint8_t *data, size_t size)
{
	static struct library_cache libraries;
	struct symbols symbols = {};
	uint64_t stack[8] = { 1, 0x10, 0x100 };
	struct work work;

	memcpy(stack + 3, data, size < 40 ? size : 40);
	symbols_read(&symbols, root);
	work = symbols_classify(&symbols, stack, ARRAY_SIZE(stack)).work;
	assert(work.part < NR_PARTS && work.unit < NR_UNITS && (size_t)work.state < MAX_STATES);
	symbols_free(&symbols);
	symbols_module_hash(root);
	libraries.processes->pid = libraries.next = 0;
	libraries.lookups_left = 1;
	assert(library_cache_classify(&libraries, root, 7, 0x10).part < NR_PARTS);
}

static void read_executable(int fd)
{
	struct program program;

	program_read(&program, fd);
	assert(program_classify(&program, 0x1000).part < NR_PARTS);
	program_free(&program);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct nlmsghdr *reply = must(calloc(1, NLMSG_HDRLEN + size));
	struct snapshot snapshot = {};
	static FILE *file;

	file = file ?: make_tree();
	if (ftruncate(fileno(file), 0) || pwrite(fileno(file), data, size, 0) != (ssize_t)size)
		abort();
	read_stack(data, size);
	read_executable(fileno(file));
	read_stack_counts(root, &snapshot);

	reply->nlmsg_len = NLMSG_HDRLEN + size;
	memcpy(nlmsg_data(reply), data, size);
	decode_features(reply, "eth0", &snapshot);
	decode_sizes(reply, "eth0", &snapshot);
	snapshot_free(&snapshot);
	free(reply);
	return 0;
}
