// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "output/json/report.h"

void json_add_sizes(struct json_object *to, const char *key, const uint64_t sizes[LAWS_SIZES])
{
	struct json_object *array = sizes ? must(json_object_new_array()) : NULL;

	json_object_object_add(to, key, array);
	for (unsigned int i = 0; sizes && i < LAWS_SIZES; i++) {
		struct json_object *bucket;

		if (!sizes[i])
			continue;
		bucket = add_row(array);
		add_count(bucket, "min_bytes", (1ULL << i) / 2, true);
		add_count(bucket, "max_bytes", (1ULL << i) - 1, true);
		add_count(bucket, "count", sizes[i], true);
	}
}

static void add_whole(struct json_object *to, const char *key, double value)
{
	bool fits = value >= 0 && value < 0x1p64;

	add_count(to, key, fits ? (uint64_t)value : 0, fits);
}

static void add_transport(struct json_object *array, const struct transport *transport)
{
	struct json_object *row = add_row(array);

	add_text(row, "name", transport->name);
	add_whole(row, "payload_bytes", transport->bytes);
	add_whole(row, "messages", transport->messages);
	add_whole(row, "o_ns", transport->o_ns);
	add_number(row, "o_ns_per_byte", transport->o_ns / transport->bytes);
	add_number(row, "o_ns_per_message", transport->o_ns / transport->messages);
}

static void add_verbs(struct json_object *row, const struct verbs_sample *verbs, bool known)
{
	static const struct {
		const char *group, *key;
		enum laws_rdma_counter id;
	} keys[] = {
		{ "kernel_bytes", "tx", LAWS_R_TX_BYTES },
		{ "kernel_bytes", "rx", LAWS_R_RX_BYTES },
		{ "work_requests", "send", LAWS_R_SENDS },
		{ "work_requests", "write", LAWS_R_WRITES },
		{ "work_requests", "read", LAWS_R_READS },
		{ "work_requests", "atomic", LAWS_R_ATOMICS },
		{ "work_requests", "other", LAWS_R_OTHER_REQUESTS },
		{ "work_requests", "recv", LAWS_R_RECV_POSTS },
		{ "posts", "failed", LAWS_R_FAILED_POSTS },
		{ "posts", "doorbells", LAWS_R_DOORBELLS },
		{ "completions", "polled", LAWS_R_COMPLETIONS },
		{ "completions", "receives", LAWS_R_RECEIVES },
		{ "completions", "user_events", LAWS_R_USER_EVENTS },
		{ "registrations", "count", LAWS_R_REGS },
		{ "registrations", "bytes", LAWS_R_REG_BYTES },
		{ "registrations", "elapsed_ns", LAWS_R_REG_NS },
		{ "registrations", "deregistered", LAWS_R_DEREGS },
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		add_count(group_of(row, keys[i].group), keys[i].key, verbs->counter[keys[i].id],
			  known);

	json_add_sizes(row, "message_sizes", verbs->sizes);
}

void json_add_rdma(struct json_object *root, const struct measurements *m)
{
	const struct rdma_usage *usage = &m->interval->rdma;
	bool known = usage->counted || usage->nr_devices;
	struct json_object *array;

	add_whole(group_of(root, "payload_bytes"), "rdma_tx", known ? usage->tx_bytes : NAN);
	add_whole(group_of(root, "payload_bytes"), "rdma_rx", known ? usage->rx_bytes : NAN);
	if (!m->has_rdma)
		return;

	array = add_list(root, "transports");
	add_transport(array, &m->tcp);
	add_transport(array, &m->rdma);
	if (m->udp.bytes > 0)
		add_transport(array, &m->udp);

	array = add_list(root, "rdma_devices");
	for_each(device, usage->devices, usage->nr_devices) {
		struct json_object *row = add_row(array);

		add_text(row, "name", device->verbs.name);
		add_flag(row, "software", device->software);
		add_whole(row, "tx_bytes", device->tx_bytes);
		add_whole(row, "rx_bytes", device->rx_bytes);
		add_text(row, "bytes_source", byte_source_name(device->source));
		add_verbs(row, &device->verbs, usage->counted);
	}
}
