// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "util/escape.h"
#include "output/text/report.h"

static double per(double total, double count)
{
	return count > 0 ? total / count : NAN;
}

static void add_transport(struct libscols_table *table, const char *name,
			  const struct transport *transport)
{
	table_add(table, CELLS(name, format_bytes(transport->bytes).text,
			       format_number(transport->messages).text,
			       format_number(per(transport->o_ns, transport->bytes)).text,
			       format_number(per(transport->o_ns, transport->messages)).text));
}

static void add_device(struct libscols_table *table, const struct rdma_device *device, bool counted,
		       struct style style)
{
	const uint64_t *counter = device->verbs.counter;
	char *name = escape(device->verbs.name, style.utf8);
	/* If requests bypass the kernel, their number is unknown and not zero. */
	double requests = isnan(device->messages) ? NAN : 1;

	table_add(table, CELLS(name, format_bytes(device->tx_bytes).text,
			       format_bytes(device->rx_bytes).text,
			       byte_source_name(device->source) ?: "-",
			       format_number(requests * (double)counter[LAWS_R_SENDS]).text,
			       format_number(requests * (double)counter[LAWS_R_WRITES]).text,
			       format_number(requests * (double)counter[LAWS_R_READS]).text,
			       format_number(counted ? (double)counter[LAWS_R_REGS] : NAN).text));
	free(name);
}

void print_transports(FILE *out, const struct measurements *m, struct style style)
{
	const struct rdma_usage *usage = &m->interval->rdma;
	struct libscols_table *table =
		table_new(CELLS(" ", ">payload", ">messages", ">o ns/byte", ">o ns/message"));

	add_transport(table, "TCP", &m->tcp);
	if (m->udp.bytes > 0)
		add_transport(table, "UDP", &m->udp);
	if (m->has_rdma)
		add_transport(table, "RDMA", &m->rdma);
	table_print_and_free(table, out);
	fputc('\n', out);
	if (!usage->nr_devices)
		return;

	table = table_new(CELLS("device", ">sent", ">received", "counted by", ">sends", ">writes",
				">reads", ">registrations"));
	for (size_t i = 0; i < usage->nr_devices; i++)
		add_device(table, &usage->devices[i], usage->counted, style);
	table_print_and_free(table, out);
	fputc('\n', out);
}
