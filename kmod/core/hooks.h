/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_HOOKS_H
#define LAWS_HOOKS_H

#include <linux/kprobes.h>
#include <linux/tracepoint.h>

#include "core/ftrace.h"
#include "uapi/laws.h"

#define LAWS_REQUIRED BIT(0)	 /* the figures would be false without it, so the watch fails */
#define LAWS_PAIRED BIT(1)	 /* opens a span that only the hook before it in its table closes */
#define LAWS_SLEEPS BIT(2)	 /* a kretprobe in which many threads may be asleep at once */
#define LAWS_DECOY BIT(3)	 /* on a function of ours, for calibration; not listed */
#define LAWS_SOME_KERNELS BIT(4) /* not missed where its module lacks it */
#define LAWS_INSTEAD BIT(5)	 /* used only where the hook before it is not found */
#define LAWS_LOADED BIT(6)	 /* its module is known to be loaded */
#define LAWS_BY_ADDRESS BIT(7)	 /* vacant while it has none */
#define LAWS_WAITS BIT(8)	 /* a kretprobe in which some hundreds may be asleep */
#define LAWS_LONG_NOTE BIT(9)	 /* a kretprobe that needs LAWS_LONG_NOTE_SIZE */

/*
 * The same as LAWS_SLEEPS, for calls that seldom sleep in numbers. Where one sleeper keeps a whole
 * pool alive after the watch has ended, a large pool for these would cost more than it is worth.
 */
#define LAWS_MAY_SLEEP (LAWS_PROBE_PINS_POOL ? LAWS_WAITS : LAWS_SLEEPS)

/* Room for an entry handler to leave a note for its exit handler. */
#define LAWS_NOTE_SIZE sizeof(void *)
#define LAWS_LONG_NOTE_SIZE 32

struct laws_hook {
	const char *name;
	/* For a hook that need not exist: its module, which may not be loaded, or "" if it has none. */
	const char *module;
	enum laws_hook_kind kind;
	unsigned int flags;
	union {
		void *probe;		/* LAWS_HOOK_TRACEPOINT */
		struct ftrace_ops *ops; /* LAWS_HOOK_FTRACE; hooks may share one */
		struct {		/* LAWS_HOOK_KRETPROBE */
			kretprobe_handler_t entry, exit;
		};
	};

	/*
	 * The tracepoint or function, kept from the first watch on and forgotten when its module
	 * goes. The targets that name none are built in, or in ipv6.ko, which cannot be unloaded.
	 */
	void *addr;
	struct kretprobe *kretprobe;
	u32 missed; /* by that kretprobe, when last looked at */
	bool attached;
	bool absent; /* not looked for again until its module is loaded: that is slow */
	int error;   /* why it is not attached, or is attached but silent */
};

/* Registration takes any function, so check its prototype while compiling. */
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

#define LAWS_CALLBACK(function)                               \
	{                                                     \
		.name = #function, .kind = LAWS_HOOK_CALLBACK \
	}

/* Whether a LAWS_HOOK_CALLBACK is for this function. */
static __always_inline bool laws_hook_is_for(const struct laws_hook *hook, const void *function)
{
	return (unsigned long)READ_ONCE(hook->addr) - (unsigned long)function <= LAWS_ENTRY_PAD;
}

struct laws_hook *laws_hook_at(unsigned int index);

#define for_each_hook(hook, i) for ((i) = 0; ((hook) = laws_hook_at(i)); (i)++)

/* The caller serialises these, and the reading of any hook's state. */
int laws_hooks_attach(unsigned int max_blocked, const char **failed);
void laws_hooks_set_extension(struct laws_hook *table);
void laws_hooks_attach_optional(u32 detail);
void laws_hook_forget(struct laws_hook *hook);
int laws_hooks_verify(const char **failed);
void laws_hooks_detach(void);
void laws_hooks_release(u32 detail);
bool laws_hooks_stuck(void);

/* This may be called at any time. */
u64 laws_hooks_missed(void);

#endif /* LAWS_HOOKS_H */
