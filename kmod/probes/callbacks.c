// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tells which callbacks do network work: those that are named below, and every one in the module of
 * a NIC's driver.
 *
 * A function's name and module are looked up in the kernel's symbol tables the first time that it
 * runs, and then cached. Nothing is attached for them, so a longer list does not slow a watch's
 * start, and a driver that is loaded during a watch is recognised at once.
 */
#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/string.h>

#include "core/calibrate.h"
#include "core/upcalls.h"
#include "probes/callbacks.h"
#include "probes/nics.h"

/* Names are matched by their start, because the compiler may add a suffix. */
static const struct {
	const char *prefix;
	u8 state;
} known[] = {
	{ "qdisc_watchdog", LAWS_STATE_NET_TX },
	{ "htb_work_func", LAWS_STATE_NET_TX },
	{ "ifb_ri_tasklet", LAWS_STATE_NET_TX },
	{ "mptcp_worker", LAWS_STATE_NET_TX },
	{ "mptcp_retransmit_timer", LAWS_STATE_NET_TX },
	{ "napi_watchdog", LAWS_STATE_NET_IRQ },
	/* These are often built into the kernel, or are in a module that several drivers share. */
	{ "mlx4_cq_tasklet_cb", LAWS_STATE_NET_IRQ },
	{ "mlx5_cq_tasklet_cb", LAWS_STATE_NET_IRQ },
	{ "usbnet_bh", LAWS_STATE_NET_IRQ },
	{ "xennet_", LAWS_STATE_NET_IRQ },
	{ "wg_packet_", LAWS_STATE_NET_TUNNEL },
	{ "xfrm_trans_reinject", LAWS_STATE_NET_TUNNEL },
	{ "padata_parallel_worker", LAWS_CALLBACK_PCRYPT },
	{ "padata_serial_worker", LAWS_CALLBACK_PCRYPT },
	{ "invoke_padata_reorder", LAWS_CALLBACK_PCRYPT },
	{ "cryptd_queue_worker", LAWS_CALLBACK_CRYPTD },
};

/*
 * An entry is one word, so it is read and written without a lock. The low half of an address
 * identifies a function, because all kernel code lies within 4 GiB.
 */
union entry {
	u64 word; /* 0 if the entry is free */
	struct {
		u32 address;
		u32 state : 8;
		u32 module_id : 24; /* 0 for a function that is built in */
	};
};

/*
 * A host runs a few hundred distinct callbacks. Entries are never evicted, so each is written once.
 * A function that finds no room counts as kernel time, and is not looked up.
 */
#define CACHE_BITS 11
#define MAX_PROBE_LENGTH 16

static u64 cache[BIT(CACHE_BITS) + MAX_PROBE_LENGTH] __read_mostly;

/* The kernel's own messages use sprint_symbol_no_offset(), so it is safe in every context. */
static noinline u64 describe(const void *function)
{
	union entry entry = { .address = (unsigned long)function, .state = LAWS_STATE_KERNEL };
	char symbol[KSYM_SYMBOL_LEN];
	const char *module;
	unsigned int i;

	sprint_symbol_no_offset(symbol, (unsigned long)function);
	for (i = 0; i < ARRAY_SIZE(known); i++)
		if (str_has_prefix(symbol, known[i].prefix))
			entry.state = known[i].state;
	/* The format is "function [module]". */
	module = strchr(symbol, '[');
	if (module)
		entry.module_id = laws_module_id(module + 1, strcspn(module + 1, " ]"));
	return entry.word;
}

unsigned int laws_callback_state(const void *function)
{
	u64 *first = &cache[hash_ptr(function, CACHE_BITS)], *word;

	for (word = first; word < first + MAX_PROBE_LENGTH; word++) {
		union entry entry = { READ_ONCE(*word) };

		if (unlikely(!entry.word)) {
			entry.word = describe(function);
			/* If another CPU has just taken this entry, the next call finds another. */
			cmpxchg64(word, 0, entry.word);
		}
		if (entry.address != (u32)(unsigned long)function)
			continue;
		if (entry.state == LAWS_STATE_KERNEL && entry.module_id &&
		    laws_is_nic_driver(entry.module_id))
			return LAWS_STATE_NET_IRQ;
		return entry.state;
	}
	return LAWS_STATE_KERNEL;
}

void laws_callbacks_forget(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(cache); i++)
		WRITE_ONCE(cache[i], 0);
}

void laws_bench_callback_lookup(struct socket *sock)
{
	laws_opaque(laws_callback_state)(laws_bench_callback_lookup);
}
