// SPDX-License-Identifier: GPL-2.0-only
/*
 * Splits the host by device. A network device gets the calls and softirq time of the sockets that are
 * routed through it. RDMA time and application time are shared out among the devices by bytes.
 */
#include <math.h>

#include "analysis/owners/owners.h"
#include "snapshot/rows.h"

static struct owner *add_network_device(struct owners *owners, const struct row_sample *row)
{
	if (row->kind == LAWS_ROW_DEVICE)
		return add_owner(owners, OWNER_DEVICE, "%s", row->name);
	if (row->kind == LAWS_ROW_NAMESPACES)
		return add_owner(owners, OWNER_OTHERS, "(other namespaces)");
	return add_owner(owners, OWNER_OVERFLOW, "(overflow)");
}

static void add_rdma_devices(struct owners *owners, const struct interval *in)
{
	double bytes = in->rdma.tx_bytes + in->rdma.rx_bytes;

	for_each(device, in->rdma.devices, in->rdma.nr_devices) {
		struct owner *owner = add_owner(owners, OWNER_DEVICE, "%s", device->verbs.name);
		double part = bytes > 0 ? (device->tx_bytes + device->rx_bytes) / bytes :
					  1.0 / (double)in->rdma.nr_devices;

		owner->rdma = device;
		owner->counts.counter[LAWS_C_RDMA_TX_BYTES] =
			device->verbs.counter[LAWS_R_TX_BYTES];
		owner->counts.counter[LAWS_C_RDMA_RX_BYTES] =
			device->verbs.counter[LAWS_R_RX_BYTES];
		for (size_t id = LAWS_STATE_RDMA_POST; is_rdma_state(id); id++)
			owner->counts.state[id] = state_time_share(in->counts.state[id], part,
								   part);
	}
}

/* A forwarded packet passes through no socket, so it is counted as 64 bytes. */
static double traffic_of(const struct owner *owner)
{
	if (owner->rdma)
		return fmax(owner->rdma->tx_bytes + owner->rdma->rx_bytes, 0);
	return fmax((double)socket_bytes(owner->counts.counter),
		    64 * (double)owner->counts.counter[LAWS_C_PACKETS]);
}

void add_devices(struct owners *owners, const struct interval *in)
{
	struct counts rest = in->counts;
	double traffic = 0;

	for (size_t i = 0; i < in->end->nr_rows; i++) {
		const struct row_sample *row = &in->end->rows[i];

		if (is_device_row(row) &&
		    (row->kind == LAWS_ROW_DEVICE_OVERFLOW || !counts_are_zero(&in->deltas[i])))
			add_network_device(owners, row)->counts = in->deltas[i];
	}
	add_rdma_devices(owners, in);

	for (size_t i = 0; i < owners->count; i++)
		traffic += traffic_of(&owners->list[i]);
	for_each(owner, owners->list, owners->count) {
		double part = traffic > 0 ? traffic_of(owner) / traffic : 0;

		for (size_t id = 0; id < MAX_STATES; id++)
			if (in->end->states[id].class == LAWS_CLASS_APP ||
			    id == LAWS_STATE_NET_VIRT || id == LAWS_STATE_NET_TUNNEL)
				owner->counts.state[id] = state_time_share(in->counts.state[id],
									   part, part);
		counts_subtract(&rest, &owner->counts);
	}
	add_owner(owners, OWNER_NOBODY, "(no device)")->counts = rest;
}
