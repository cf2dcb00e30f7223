// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collect/sampler/classify.h"
#include "collect/sampler/libraries.h"
#include "collect/sysfs.h"
#include "util/format.h"

#define MAX_MAPPINGS 70000
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK)

/* "7f00-7f80 r-xp 00001000 fe:00 1234   /usr/lib/libssl.so.3". Returns false unless it is code. */
static bool parse_mapping(char *line, struct mapping *mapping, const char **path)
{
	char *rest;

	line[strcspn(line, "\n")] = '\0';
	*mapping = (struct mapping){ strtoull(line, &rest, 16) };
	if (*rest != '-')
		return false;
	mapping->end = strtoull(rest + 1, &rest, 16);
	if (strlen(rest) < 6 || rest[3] != 'x')
		return false;
	mapping->offset = strtoull(rest + 5, &rest, 16);
	mapping->file.device = strtoull(rest, &rest, 16) << 32;
	mapping->file.device |= strtoull(rest + (*rest == ':'), &rest, 16);
	mapping->file.inode = strtoull(rest, &rest, 10);
	mapping->file.version = mapping->end - mapping->start;
	*path = rest + strcspn(rest, "/[");
	return true;
}

/* A process's list of mappings. After next_code(), @path points into @line. */
struct maps_file {
	FILE *file;
	int nr_lines;
	char line[PATH_MAX + 128];
	struct mapping mapping;
	const char *path;
};

static bool next_code(struct maps_file *maps)
{
	while (maps->nr_lines++ < MAX_MAPPINGS &&
	       fgets_unlocked(maps->line, sizeof(maps->line), maps->file))
		if (parse_mapping(maps->line, &maps->mapping, &maps->path))
			return true;
	return false;
}

/* Code that no file holds was compiled at run time, as by Java, .NET or Node.js. */
static bool is_generated(const char *path)
{
	return !*path || !strncmp(path, "[anon", 5) || !strncmp(path, "/memfd:", 7);
}

static void add_mapping(struct process_maps *process, struct mapping mapping)
{
	struct mapping *last = process->count ? &process->list[process->count - 1] : NULL;

	/* A compiler may map hundreds of pieces. Nothing of interest lies between two neighbours. */
	if (last && last->part == PART_OPAQUE_CODE && mapping.part == PART_OPAQUE_CODE)
		last->end = mapping.end;
	else if (process->count < MAX_CACHED_MAPPINGS)
		process->list[process->count++] = mapping;
	else /* The list is full, so its last entry stands for all the code that follows. */
		*last = (struct mapping){ last->start, mapping.end, .part = PART_OPAQUE_CODE };
	process->has_shared_tls |= mapping.part == PART_TLS_LIBRARY;
}

static void read_mappings(struct process_maps *process, const char *root)
{
	struct maps_file maps = { open_text("%s/proc/%u/maps", root, process->pid) };
	char program[PATH_MAX] = "";

	/* With the mount option hidepid, a process that may not be inspected seems not to exist. */
	process->denied = !maps.file && (errno == EACCES || errno == EPERM ||
					 (!*root && getpgid((pid_t)process->pid) >= 0));
	if (!maps.file)
		return;
	if (readlink(format_text("%s/proc/%u/exe", root, process->pid).text, program,
		     sizeof(program) - 1) < 0)
		*program = '\0';
	while (next_code(&maps)) {
		struct mapping mapping = maps.mapping;
		const char *path = maps.path;

		if (*path && !strcmp(path, program))
			mapping.is_program = true;
		else if (is_generated(path))
			mapping.part = PART_OPAQUE_CODE;
		else if (*path == '/')
			mapping.part = classify_library(strrchr(path, '/') + 1);
		if (mapping.part || mapping.is_program)
			add_mapping(process, mapping);
	}
	fclose(maps.file);
}

static struct cached_program *find_program(struct library_cache *l, const struct file_id *id)
{
	return FIND(p, l->programs, MAX_CACHED_PROGRAMS,
		    p->last_used && !memcmp(&p->id, id, sizeof(*id)));
}

/* The process may have put anything at the path, so nothing but the mapped file is opened. */
static int open_if_mapped(const char *folder, const char *name, const struct mapping *mapping)
{
	char path[2 * PATH_MAX];
	struct stat status;
	int file, fd = -1;

	snprintf(path, sizeof(path), "%s%s", folder, name);
	file = open(path, O_PATH | O_CLOEXEC);
	if (file < 0)
		return -1;
	if (!fstat(file, &status) && S_ISREG(status.st_mode) &&
	    status.st_ino == mapping->file.inode)
		fd = open(format_text("/proc/self/fd/%d", file).text, OPEN_FLAGS);
	close(file);
	return fd;
}

/*
 * The links in map_files need more privileges than the recorder has. A name starts at the process's
 * root if that is a container's, and at ours if the process has called chroot().
 */
static int open_library(const char *root, uint32_t pid, const struct mapping *wanted)
{
	struct maps_file maps = { open_text("%s/proc/%u/maps", root, pid) };
	int fd = -1;

	if (!maps.file)
		return -1;
	while (next_code(&maps)) {
		if (maps.mapping.start != wanted->start)
			continue;
		fd = open_if_mapped(format_text("%s/proc/%u/root", root, pid).text, maps.path,
				    wanted);
		fd = fd >= 0 ? fd : open_if_mapped(root, maps.path, wanted);
		break;
	}
	fclose(maps.file);
	return fd;
}

static struct cached_program *load_program(struct library_cache *l, const char *root, uint32_t pid,
					   struct mapping *mapping)
{
	/* The link to the executable works for a deleted file, and for one in a container. */
	int fd = mapping->is_program ?
			 open(format_text("%s/proc/%u/exe", root, pid).text, OPEN_FLAGS) :
			 open_library(root, pid, mapping);
	struct cached_program *cached;
	struct stat status = {};

	/* All files that cannot be opened share one entry, which has no symbols. */
	if (fd >= 0 && fstat(fd, &status))
		status = (struct stat){};
	if (mapping->is_program || !status.st_ino)
		mapping->file = (struct file_id){ status.st_dev, status.st_ino ?: 1,
						  (uint64_t)status.st_ctim.tv_sec * NS_PER_S +
							  (uint64_t)status.st_ctim.tv_nsec };
	cached = find_program(l, &mapping->file);
	if (!cached) {
		cached = l->programs;
		for_each(other, l->programs, MAX_CACHED_PROGRAMS)
			cached = other->last_used < cached->last_used ? other : cached;
		program_free(&cached->program);
		cached->id = mapping->file;
		if (S_ISREG(status.st_mode) && mapping->is_program)
			program_read(&cached->program, fd);
		else if (S_ISREG(status.st_mode))
			program_read_tls_library(&cached->program, fd, mapping->offset,
						 mapping->offset + mapping->end - mapping->start);
	}
	if (fd >= 0)
		close(fd);
	return cached;
}

/* A file that there is no time to read is like one without symbols. */
static const struct program *program_of(struct library_cache *l, const char *root, uint32_t pid,
					struct mapping *mapping)
{
	static const struct program unread;
	struct cached_program *cached = find_program(l, &mapping->file);

	if (!cached && l->symbols_ns_left > 0) {
		int64_t before = own_cpu_ns();

		cached = load_program(l, root, pid, mapping);
		l->symbols_ns_left -= own_cpu_ns() - before;
	}
	if (!cached)
		return &unread;
	cached->last_used = ++l->uses;
	return &cached->program;
}

static struct work classify_in_file(struct library_cache *l, const char *root,
				    const struct process_maps *process, struct mapping *mapping,
				    uint64_t address)
{
	const struct program *program = program_of(l, root, process->pid, mapping);
	struct work work = program_classify(program, address - mapping->start + mapping->offset);

	if (!mapping->is_program)
		work.part = mapping->part;
	/* A program that uses a shared TLS library is taken to have no other. */
	else if (!work.part && !process->has_shared_tls && !program->has_symbols)
		work.part = PART_OPAQUE_CODE;
	return work;
}

struct work library_cache_classify(struct library_cache *l, const char *root, uint32_t pid,
				   uint64_t address)
{
	struct process_maps *process = FIND(cached, l->processes, MAX_CACHED_PROCESSES,
					    cached->pid == pid);
	struct mapping *mapping;

	/* A process that was first seen as it started may since have loaded libraries, or run exec(). */
	if (l->lookups_left && (!process || process->samples >= process->reread_at)) {
		uint64_t samples = process ? process->samples : 0;

		l->lookups_left--;
		process = process ?: &l->processes[l->next++ % MAX_CACHED_PROCESSES];
		*process = (struct process_maps){ pid, samples, 4 * samples + 8 };
		read_mappings(process, root);
	}
	/* A process that there is no time to look up may be running TLS code. */
	if (!process)
		return (struct work){ .part = PART_OPAQUE_CODE };
	process->samples++;
	mapping = FIND(m, process->list, process->count, address >= m->start && address < m->end);
	if (!mapping)
		return (struct work){ .part = process->denied ? PART_HIDDEN_CODE :
								PART_UNCLASSIFIED };
	if (!mapping->is_program && mapping->part != PART_TLS_LIBRARY)
		return (struct work){ .part = mapping->part };
	return classify_in_file(l, root, process, mapping, address);
}

void library_cache_expire_processes(struct library_cache *l)
{
	for_each(process, l->processes, MAX_CACHED_PROCESSES)
		process->samples = process->reread_at = 0;
}

void library_cache_free(struct library_cache *l)
{
	for_each(cached, l->programs, MAX_CACHED_PROGRAMS)
		program_free(&cached->program);
	memset(l, 0, sizeof(*l));
}
