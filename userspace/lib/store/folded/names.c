// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "collect/sampler/user_code.h"
#include "store/folded/names.h"
#include "util/plain_text.h"

#define FRAME_SIZE 256 /* a longer frame is known by its start */

/* As in frames.c, these match names without their leading underscores. The first match wins. */
/* clang-format off */
static const char *const landmark_patterns[] = {
	[LANDMARK_USER_ROOT] =	"main start libc_start_main* libc_start_call_main start_thread clone "
				"clone3 GI___clone* thread_start",
	[LANDMARK_IDLE_TASK] =	"swapper swapper[-/]*",
	[LANDMARK_KERNEL_LIKE] = "tcp_sendmsg_locked tcp_recvmsg_locked sock_sendmsg sock_recvmsg "
				"sock_write_iter sock_read_iter inet_sendmsg inet_recvmsg vfs_read "
				"vfs_write kthread",
	[LANDMARK_KERNEL] =	"do_syscall_64 x64_sys_* ia32_sys_* arm64_sys_* ksys_* el0_svc* "
				"syscall_return_via_sysret asm_exc_* asm_sysvec_* asm_common_interrupt "
				"common_interrupt irq_entries_start irqentry_text_start ret_from_intr "
				"apic_timer_interrupt reschedule_interrupt call_function*_interrupt "
				"page_fault async_page_fault error_entry native_irq_return_iret "
				"swapgs_restore_regs_and_return_to_usermode el1h_64_* el1_irq "
				"int_ret_from_sys_call retint_* system_call system_call_common* "
				"system_call_vectored* system_call_exception do_trap_ecall_u",
	[LANDMARK_KERNEL_ROOT] = "entry_SYS* system_call_fastpath el0t_64_* el0_sync el0_irq* "
				"ret_from_fork* secondary_startup_64* common_startup_64 start_secondary "
				"secondary_start_kernel start_kernel cpu_startup_entry",
};

/* Scripts mark everything in brackets as the kernel's, but these run in user space. */
static const char user_mappings[] = "vdso* vsyscall stack* heap anon* uprobes";
static const char vdso_functions[] = "__vdso_* __kernel_clock_get* __kernel_gettimeofday "
				"clock_gettime gettimeofday time";
/* clang-format on */

struct known_name {
	const char *name, *file;
	struct function function;
	char text[];
};

/* The pieces of a frame. The file is a module, a library or a program, and may be empty. */
struct spelling {
	char *name;
	const char *file;
	bool is_marked;
};

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* Removes _[k], and the other tags that say how code was compiled: _[i], _[j], _[0] and so on. */
static void take_tags(struct spelling *s)
{
	size_t n = strlen(s->name);

	for (; n >= 4 && s->name[n - 1] == ']' && starts_with(s->name + n - 4, "_["); n -= 4) {
		s->is_marked |= s->name[n - 2] == 'k';
		s->name[n - 4] = '\0';
	}
	if (starts_with(s->name, "[k] ") || starts_with(s->name, "[.] ")) {
		s->is_marked |= s->name[1] == 'k';
		s->name += 4;
	}
}

/* Takes the file from file`name, file!name, "[file] name", "[file <address>]" and "name [file]". */
static void take_file(struct spelling *s)
{
	char *name = s->name, *mark = strpbrk(name, "`! ");
	size_t n = strlen(name);

	if (*name == '[') {
		mark = strstr(name, "] ");
		s->name = mark ? mark + 2 : name + n;
		name += strspn(name, "[");
		s->is_marked |= strstr(name, " <ffff") || starts_with(name, "Missed Kernel Stack");
		name[strcspn(name, "] ")] = '\0';
		s->file = name;
	} else if (mark && *mark != ' ') {
		*mark = '\0';
		s->file = name;
		s->name = mark + 1;
	} else if (mark && strchr("])", name[n - 1])) {
		mark = strrchr(name, ' ');
		if (!strchr("[(", mark[1]))
			return;
		*mark++ = '\0';
		mark += strspn(mark, "[(");
		mark[strcspn(mark, "])")] = '\0';
		s->file = mark;
	}
}

static bool is_kernel_image(const char *file)
{
	return !strcmp(file, "kernel") || starts_with(file, "kernel.kallsyms") ||
	       starts_with(file, "vmlinux");
}

static bool is_address(const char *name)
{
	size_t digits = strspn(name, "0123456789abcdefx");

	return !name[digits] && (isdigit((unsigned char)*name) || digits >= 8);
}

/* bpftrace's kstack(perf) writes "ffffffff81234567 tcp_ack+12". */
static void take_address(struct spelling *s)
{
	size_t digits = strspn(s->name, "0123456789abcdef");

	if (digits < 6 || s->name[digits] != ' ')
		return;
	s->is_marked |= starts_with(s->name, "ffff");
	s->name += digits + 1;
}

static struct spelling take_apart(char *frame)
{
	struct spelling s = { trim(frame), "" };

	take_tags(&s);
	take_address(&s);
	take_file(&s);
	take_tags(&s);
	s.file = strrchr(s.file, '/') ? strrchr(s.file, '/') + 1 : s.file;
	/* What follows these is an offset, a version, or a place in the source. */
	s.name[strcspn(s.name, "+@ ")] = '\0';
	if (is_address(s.name) || !strcmp(s.name, "unknown")) {
		s.is_marked |= starts_with(s.name, "ffff") || starts_with(s.name, "0xffff");
		*s.name = '\0';
	}
	s.is_marked |= is_kernel_image(s.file);
	if (is_kernel_image(s.file))
		s.file = "";
	if (s.is_marked)
		s.is_marked = !matches_patterns(user_mappings, s.file) &&
			      !matches_patterns(vdso_functions, s.name);
	return s;
}

/* Copies the C identifier that a kernel function would have. It is empty for other languages. */
static void kernel_name(char *to, const char *name)
{
	size_t n = 0;

	name += strspn(name, "_");
	while (isalnum((unsigned char)name[n]) || name[n] == '_')
		n++;
	if (name[n] && (!strchr(".:(", name[n]) || name[n + 1] == ':'))
		n = 0;
	snprintf(to, FRAME_SIZE, "%.*s", (int)n, name);
}

static enum landmark find_landmark(const char *name, const char *identifier,
				   const struct frame *frame)
{
	if (!strcmp(name, "-") || !strcmp(name, "--"))
		return LANDMARK_DELIMITER;
	if (!strcmp(name, ","))
		return LANDMARK_SEPARATOR;
	if (!strcmp(name, "runtime.goexit") || !strcmp(name, "runtime.goexit.abi0"))
		return LANDMARK_USER_ROOT;
	for (size_t i = 0; i < ARRAY_SIZE(landmark_patterns); i++)
		if (landmark_patterns[i] &&
		    matches_patterns(landmark_patterns[i],
				     i == LANDMARK_IDLE_TASK ? name : identifier))
			return i;
	return frame->role || frame->work.state || frame->work.unit ? LANDMARK_KERNEL_LIKE :
								      LANDMARK_NONE;
}

static struct function describe(const char *name, const char *file)
{
	char identifier[FRAME_SIZE], module[FRAME_SIZE];
	struct function f = { .is_unnamed = !*name };

	kernel_name(identifier, name);
	snprintf(module, sizeof(module), "%.*s", (int)strcspn(file, "."), file);
	f.in_kernel = classify_symbol(identifier, *module ? module : NULL);
	f.in_user = (*file ? classify_library(file) : 0) ?: classify_user_function(name);
	f.landmark = find_landmark(name, identifier, &f.in_kernel);
	f.switches = matches_patterns("finish_task_switch schedule", identifier);
	return f;
}

static int by_name(const void *left, const void *right)
{
	const struct known_name *x = left, *y = right;

	return strcmp(x->name, y->name) ?: strcmp(x->file, y->file);
}

static struct known_name *add_entry(struct folded_names *names, struct spelling s)
{
	struct known_name *entry =
		must(malloc(sizeof(*entry) + strlen(s.name) + strlen(s.file) + 2));
	char *file = stpcpy(entry->text, s.name) + 1;

	stpcpy(file, s.file);
	entry->name = entry->text;
	entry->file = file;
	entry->function = describe(s.name, s.file);
	must(tsearch(entry, &names->tree, by_name));
	names->count++;
	return entry;
}

bool folded_names_find(struct folded_names *names, const char *text, size_t length,
		       struct folded_frame *frame)
{
	char copy[FRAME_SIZE];
	struct known_name **found;
	struct spelling s;

	*(char *)mempcpy(copy, text, length < sizeof(copy) ? length : sizeof(copy) - 1) = '\0';
	s = take_apart(copy);
	found = tfind(&(struct known_name){ s.name, s.file }, &names->tree, by_name);
	if (!found && names->count == MAX_FOLDED_NAMES)
		return false;
	*frame = (struct folded_frame){ &(found ? *found : add_entry(names, s))->function,
					s.is_marked };
	return true;
}

void folded_names_free(struct folded_names *names)
{
	tdestroy(names->tree, free);
	*names = (struct folded_names){};
}
