/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A hook is one attachment to a kernel tracepoint or function. Each file of handlers describes its
 * hooks in a table, and hooks.c attaches and detaches them.
 */
#ifndef LAWS_HOOKS_H
#define LAWS_HOOKS_H

#include <linux/kprobes.h>
#include <linux/tracepoint.h>

#include "core/ftrace.h"
#include "uapi/laws.h"

/*
 * Flags for struct laws_hook:
 *
 * LAWS_REQUIRED      The figures would be wrong without this hook, so the watch fails without it.
 * LAWS_PAIRED        It opens a span that the previous table entry closes, and is attached only
 *                    if that entry is.
 * LAWS_LARGE_POOL    The kretprobe needs an instance for each of max_blocked sleeping threads.
 * LAWS_CALIBRATION   It hooks a dummy function of this module, and is listed only if it fails.
 * LAWS_SOME_KERNELS  The function exists only in some kernels, so its absence is not an error.
 * LAWS_FALLBACK      It is attached only if the previous table entry is not.
 * LAWS_EXPECTED      Its module is known to be loaded, so a missing function is an error.
 * LAWS_BY_ADDRESS    The entry is unused until its address is set.
 * LAWS_MEDIUM_POOL   The kretprobe needs instances for some hundreds of sleeping threads.
 * LAWS_LARGE_DATA    The kretprobe needs LAWS_LARGE_DATA_SIZE bytes of private data.
 * LAWS_GATED         The tracepoint's handler checks laws_gate_is_closed(), so it can stay attached
 *                    between watches. Use it for events that are much rarer than packets.
 */
#define LAWS_REQUIRED BIT(0)
#define LAWS_PAIRED BIT(1)
#define LAWS_LARGE_POOL BIT(2)
#define LAWS_CALIBRATION BIT(3)
#define LAWS_SOME_KERNELS BIT(4)
#define LAWS_FALLBACK BIT(5)
#define LAWS_EXPECTED BIT(6)
#define LAWS_BY_ADDRESS BIT(7)
#define LAWS_MEDIUM_POOL BIT(8)
#define LAWS_LARGE_DATA BIT(9)
#define LAWS_GATED BIT(10)

/*
 * Use this for calls in which it is rare for many threads to sleep. On some kernels one sleeping
 * thread keeps a kretprobe's whole pool allocated after the watch has ended, and there a large pool
 * would waste too much memory.
 */
#define LAWS_LARGE_POOL_IF_CHEAP (LAWS_PROBE_PINS_POOL ? LAWS_MEDIUM_POOL : LAWS_LARGE_POOL)

/* The sizes of the private data that a kretprobe's entry handler passes to its exit handler. */
#define LAWS_DATA_SIZE 16
#define LAWS_LARGE_DATA_SIZE 32

/* A kretprobe's entry handler returns one of these, to say whether its exit handler runs. */
#define LAWS_RUN_EXIT 0
#define LAWS_SKIP_EXIT 1

struct laws_hook {
	const char *name;
	/*
	 * If this is set, the hook is optional. It names the target's module, which may not be
	 * loaded, or is "" if no particular module is known.
	 */
	const char *module;
	bool (*is_needed)(void); /* if set, an optional hook is attached only when this is true */
	enum laws_hook_kind kind;
	unsigned int flags;
	union {
		void *probe;		/* LAWS_HOOK_TRACEPOINT */
		struct ftrace_ops *ops; /* LAWS_HOOK_FTRACE; only non-optional hooks share one */
		struct {		/* LAWS_HOOK_KRETPROBE */
			kretprobe_handler_t entry, exit;
		};
	};

	/*
	 * The remaining fields change only under laws_watch_lock().
	 *
	 * addr is the tracepoint or function. It is cached from the first watch on, and cleared
	 * when its module is unloaded. It cannot dangle for a hook whose module field is NULL,
	 * because those targets are built in or are in ipv6.ko, which cannot be unloaded.
	 */
	void *addr;
	struct kretprobe *kretprobe; /* changes under missed_mutex as well */
	u32 missed;		     /* the kretprobe's count of misses when it was last read */
	bool attached;
	bool absent; /* the slow lookup failed, and is not repeated for every watch */
	int error;   /* why the hook is not attached, or is attached but does not fire */
};

/* tracepoint_probe_register() accepts any function, so check the prototype at compile time. */
#define LAWS_TRACEPOINT(event, fn, hook_flags, ...)                                             \
	{                                                                                       \
		.name = #event, .kind = LAWS_HOOK_TRACEPOINT,                                   \
		.flags = (hook_flags) + 0 * sizeof((check_trace_callback_type_##event(fn), 0)), \
		.probe = (fn), __VA_ARGS__                                                      \
	}

#define LAWS_FTRACE(function, ftrace_ops, hook_flags)                               \
	{                                                                           \
		.name = #function, .kind = LAWS_HOOK_FTRACE, .flags = (hook_flags), \
		.ops = (ftrace_ops)                                                 \
	}

#define LAWS_KRETPROBE(function, on_entry, on_exit, hook_flags, ...)                   \
	{                                                                              \
		.name = #function, .kind = LAWS_HOOK_KRETPROBE, .flags = (hook_flags), \
		.entry = (on_entry), .exit = (on_exit), __VA_ARGS__                    \
	}

/* Attaches nothing. It only looks up the function's address, for laws_hook_matches(). */
#define LAWS_CALLBACK(function)                               \
	{                                                     \
		.name = #function, .kind = LAWS_HOOK_CALLBACK \
	}

/* Returns whether @function is the target of a LAWS_HOOK_CALLBACK entry. */
static __always_inline bool laws_hook_matches(const struct laws_hook *hook, const void *function)
{
	return (unsigned long)READ_ONCE(hook->addr) - (unsigned long)function <= LAWS_ENTRY_PAD;
}

/* Indexes all the tables as one list. Returns NULL past its end. */
struct laws_hook *laws_hook_at(unsigned int index);

#define for_each_hook(hook, i) for ((i) = 0; ((hook) = laws_hook_at(i)); (i)++)

/* Hold laws_watch_lock() to call these, or to read a hook's state. */
int laws_hooks_attach(unsigned int max_blocked, const char **failed);
void laws_hooks_set_extension(struct laws_hook *table);
void laws_hooks_attach_optional(u32 detail);
void laws_hook_remove(struct laws_hook *hook);
int laws_hooks_verify(const char **failed);
void laws_hooks_detach(bool standby);
void laws_hooks_detach_detail(u32 detail);
void laws_hooks_release(u32 detail);
bool laws_hooks_stuck(void);

/* Waits for every handler that is running now. */
void laws_hooks_synchronize(void);

/*
 * These do not need laws_watch_lock(). They return how many calls kretprobes have missed, and about
 * how many interrupts attaching and detaching have sent to other CPUs.
 */
u64 laws_hooks_missed(void);
u64 laws_hooks_interrupts(void);

#endif /* LAWS_HOOKS_H */
