// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "offloads/rdma_cost.h"

/*
 * The default profile. A post and its completion take 250 ns, and a wake-up 2 us more. Messages of
 * up to 8 KiB are copied, at the 7000 MiB/s that UCX assumes. Larger ones are sent from a buffer
 * that is already registered. The adapter handles 10 million messages a second, and moves bytes as
 * fast as the link does. A connection costs as much as an SMC-R connection.
 */
#define POST 250
#define WAKE_UP 2000
#define COPIED 8192
#define WITH_COPY (POST + COPIED * 1e9 / (7000 << 10) / 1024)
#define ADAPTER 100
#define CONNECTION 80000

const struct rdma_profile *rdma_default_profile(void)
{
	static const struct rdma_profile profile = {
		.sizes = {
			{ 0, POST, POST, POST + WAKE_UP, ADAPTER },
			{ COPIED, WITH_COPY, WITH_COPY, WITH_COPY + WAKE_UP, ADAPTER },
			{ 0x1p32, WITH_COPY, WITH_COPY, WITH_COPY + WAKE_UP, ADAPTER },
		},
		.nr_sizes = 3,
		.connection_host = CONNECTION,
		.connection_adapter = CONNECTION,
	};

	return &profile;
}

static struct message_cost blend(const struct message_cost *a, double of_a,
				 const struct message_cost *b, double of_b)
{
	return (struct message_cost){
		.bytes = a->bytes * of_a + b->bytes * of_b,
		.send = a->send * of_a + b->send * of_b,
		.receive = a->receive * of_a + b->receive * of_b,
		.lone = a->lone * of_a + b->lone * of_b,
		.adapter = a->adapter * of_a + b->adapter * of_b,
	};
}

struct message_cost rdma_message_cost(const struct rdma_profile *profile, double bytes)
{
	const struct message_cost *below = profile->sizes, *last = below + profile->nr_sizes - 1;
	double part;

	/* A message that exceeds the profile's largest size is sent in pieces of that size. */
	if (bytes >= last->bytes)
		return blend(last, bytes / last->bytes, last, 0);
	while (below[1].bytes < bytes)
		below++;
	part = fmax(0, (bytes - below->bytes) / (below[1].bytes - below->bytes));
	return blend(below, 1 - part, below + 1, part);
}

/* Call sizes are each bucket's minimum, scaled so that they add up to the true number of bytes. */
static struct message_cost cost_of_calls(const struct rdma_profile *profile, struct call_mix mix)
{
	struct message_cost total = {};
	double min_bytes = 0;

	for (int i = 1; i < RDMA_COST_BUCKETS; i++)
		min_bytes += ldexp((double)mix.sizes[i], i - 1);
	if (!min_bytes)
		return mix.bytes == 0 ? total : blend(&total, NAN, &total, NAN);
	for (int i = 1; i < RDMA_COST_BUCKETS; i++) {
		struct message_cost one;

		if (!mix.sizes[i])
			continue;
		one = rdma_message_cost(profile, ldexp(mix.bytes / min_bytes, i - 1));
		total = blend(&total, 1, &one, (double)mix.sizes[i]);
	}
	return total;
}

struct rdma_cost rdma_workload_cost(const struct rdma_profile *profile, struct call_mix sent,
				    struct call_mix received, double connections)
{
	const struct rdma_profile *p = profile ?: rdma_default_profile();
	struct message_cost out = cost_of_calls(p, sent), in = cost_of_calls(p, received);
	double host = out.send + in.receive, setting_up = connections * p->connection_host;
	/* An adapter sends and receives at once. */
	double adapter = p->software ? out.adapter + in.adapter : fmax(out.adapter, in.adapter);

	if (isnan(host + sent.bytes + received.bytes))
		return (struct rdma_cost){ NAN, NAN, NAN };
	return (struct rdma_cost){
		.host_ns = host + setting_up,
		.host_high_ns = fmax(host, out.lone + in.lone) + setting_up,
		.adapter_ns = adapter + connections * p->connection_adapter,
	};
}
