// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "model/snapshot.h"

static int compare_nr(const void *key, const void *element)
{
	unsigned int wanted = *(const unsigned int *)key;
	unsigned int nr = ((const struct cpu_sample *)element)->nr;

	return (wanted > nr) - (wanted < nr);
}

struct cpu_sample *snapshot_cpu(const struct snapshot *snapshot, unsigned int nr)
{
	if (!snapshot->nr_cpus)
		return NULL;
	return bsearch(&nr, snapshot->cpus, snapshot->nr_cpus, sizeof(*snapshot->cpus), compare_nr);
}

bool flow_rise(struct flow start, struct flow end, struct flow *result)
{
	*result = (struct flow){ rise(start.rx_bytes, end.rx_bytes),
				 rise(start.tx_bytes, end.tx_bytes),
				 rise(start.rx_packets, end.rx_packets),
				 rise(start.tx_packets, end.tx_packets) };
	return end.rx_bytes >= start.rx_bytes && end.tx_bytes >= start.tx_bytes &&
	       end.rx_packets >= start.rx_packets && end.tx_packets >= start.tx_packets;
}

void flow_add(struct flow *sum, struct flow more)
{
	sum->rx_bytes += more.rx_bytes;
	sum->tx_bytes += more.tx_bytes;
	sum->rx_packets += more.rx_packets;
	sum->tx_packets += more.tx_packets;
}

void snapshot_free(struct snapshot *snapshot)
{
	free(snapshot->hooks);
	free(snapshot->cpus);
	free(snapshot->links);
	free(snapshot->verbs);
	free(snapshot->ports);
	*snapshot = (struct snapshot){};
}
