// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cache of the flows that come from local sockets, for the cases in which a socket's route cannot
 * show that. A container reaches its neighbours and the outside world through the same device, NAT
 * can redirect a packet after it was routed, and an unconnected UDP socket has no route.
 *
 * The cache is set-associative and lock-free, and is normally written once for each flow. If an
 * entry is evicted or lost in a race, the flow's next packet adds it again.
 */
#include <linux/bitmap.h>
#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "core/ledger.h"
#include "core/params.h"
#include "core/upcalls.h"
#include "probes/local_flows.h"

#define WAYS 4

bool laws_flows_seen __read_mostly;
DECLARE_BITMAP(laws_local_ports, U16_MAX + 1) __cacheline_aligned;
static u64 (*buckets)[WAYS] __read_mostly;
static unsigned int bucket_bits __read_mostly;

/* Returns the entry that holds @value in the bucket of @flow, or NULL. A free entry holds 0. */
static u64 *find(u64 flow, u64 value)
{
	u64 *bucket = buckets[hash_64(flow, bucket_bits)];
	unsigned int way;

	for (way = 0; way < WAYS; way++)
		if (READ_ONCE(bucket[way]) == value)
			return &bucket[way];
	return NULL;
}

bool laws_flow_is_marked(u64 flow)
{
	return flow && find(flow, flow);
}

bool laws_flow_mark(u64 flow)
{
	u64 *entry;

	if (find(flow, flow))
		return false;
	entry = find(flow, 0) ?: &buckets[hash_64(flow, bucket_bits)][jiffies % WAYS];
	WRITE_ONCE(*entry, flow);
	if (!READ_ONCE(laws_flows_seen))
		WRITE_ONCE(laws_flows_seen, true);
	return true;
}

void laws_flow_unmark(u64 flow)
{
	u64 *entry = find(flow, flow);

	if (entry)
		WRITE_ONCE(*entry, 0);
}

/*
 * A busy port with both local and remote senders would change at every other datagram, in a cache
 * line that all CPUs read. Each CPU may therefore make only so many changes in a tenth of a second.
 */
#define MAX_PORT_CHANGES 64

static DEFINE_PER_CPU(unsigned long, port_changes_since);
static DEFINE_PER_CPU(unsigned int, port_changes);

void laws_port_change(__be16 port, bool local)
{
	if (jiffies - this_cpu_read(port_changes_since) >= HZ / 10) {
		this_cpu_write(port_changes_since, jiffies);
		this_cpu_write(port_changes, 0);
	}
	if (this_cpu_inc_return(port_changes) <= MAX_PORT_CHANGES)
		assign_bit((__force u16)port, laws_local_ports, local);
}

/* This describes the send that laws_cpu.unsettled is the account of. */
struct unsettled_send {
	u64 flow, bytes;
	enum laws_counter local_counter;
};

static DEFINE_PER_CPU(struct unsettled_send, unsettled_send);

void laws_send_is_unsettled(u64 flow, enum laws_counter local_counter, u32 bytes)
{
	struct unsettled_send *send = this_cpu_ptr(&unsettled_send);

	if (__this_cpu_read(laws_cpu.unsettled) == laws_account() && send->flow == flow)
		send->bytes += bytes;
	else
		*send = (struct unsettled_send){ flow, bytes, local_counter };
	__this_cpu_write(laws_cpu.unsettled, laws_account());
}

void laws_settle_send(void)
{
	const struct unsettled_send *send;
	struct laws_counts *account;
	unsigned long flags;

	local_irq_save(flags);
	send = this_cpu_ptr(&unsettled_send);
	account = __this_cpu_read(laws_cpu.unsettled);
	if (account && laws_flow_is_local(send->flow)) {
		account->counter[send->local_counter] += send->bytes;
		__this_cpu_write(laws_cpu.unsettled, NULL);
	}
	local_irq_restore(flags);
}

int laws_flows_alloc(void)
{
	laws_flows_seen = false;
	bitmap_zero(laws_local_ports, U16_MAX + 1);
	bucket_bits = order_base_2(laws_max_sockets / WAYS);
	buckets = kvcalloc(BIT(bucket_bits), sizeof(*buckets), GFP_KERNEL);
	return buckets ? 0 : -ENOMEM;
}

void laws_flows_free(void)
{
	kvfree(buckets);
	buckets = NULL;
}
