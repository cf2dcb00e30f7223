// SPDX-License-Identifier: GPL-2.0-only
/* The skb argument of the tcp_probe tracepoint is const. */
#include <net/tcp.h>
#include <trace/events/tcp.h>

static inline void test(void (*probe)(void *, struct sock *, const struct sk_buff *))
{
	check_trace_callback_type_tcp_probe(probe);
}
