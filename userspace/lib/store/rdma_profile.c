// SPDX-License-Identifier: GPL-2.0-only
#include "util/json.h"
#include "store/document.h"
#include "store/rdma_profile.h"

#define MAX_NS 1e12

const struct document_kind rdma_profile_kind = { "rdma_profile",
						 "laws-rdma profile -o FILE ADDRESS", 1 << 20 };

void rdma_profile_describe(struct json_object *to, const struct rdma_profile *profile)
{
	struct json_object *sizes;

	add_text(to, "device", profile->device);
	add_flag(to, "software", profile->software);
	add_number(to, "connection_host_ns", profile->connection_host);
	add_number(to, "connection_adapter_ns", profile->connection_adapter);
	sizes = add_list(to, "sizes");
	for_each(cost, profile->sizes, profile->nr_sizes) {
		struct json_object *row = add_row(sizes);

		add_number(row, "bytes", cost->bytes);
		add_number(row, "send_cpu_ns", cost->send);
		add_number(row, "receive_cpu_ns", cost->receive);
		add_number(row, "lone_cpu_ns", cost->lone);
		add_number(row, "adapter_ns", cost->adapter);
	}
}

void rdma_profile_write(FILE *out, const struct rdma_profile *profile)
{
	struct json_object *root = document_new(rdma_profile_kind.name);

	rdma_profile_describe(root, profile);
	document_print_and_free(out, root, false);
}

void rdma_profile_parse(struct document *d, struct rdma_profile *profile)
{
	struct json_object *sizes;

	*profile = (struct rdma_profile){};
	APPEND(profile->device, "%s", document_text(d, d->root, "device"));
	profile->software = document_flag(d, d->root, "software");
	profile->connection_host = document_number(d, d->root, "connection_host_ns", 0, MAX_NS);
	profile->connection_adapter = document_number(d, d->root, "connection_adapter_ns", 0,
						      MAX_NS);
	profile->nr_sizes = document_list(d, d->root, "sizes", 2, RDMA_PROFILE_MAX_SIZES, &sizes);
	for (size_t i = 0; i < profile->nr_sizes; i++) {
		struct json_object *row = json_object_array_get_idx(sizes, i);
		struct message_cost *cost = &profile->sizes[i];

		cost->bytes = document_number(d, row, "bytes", 1, 0x1p32);
		cost->send = document_number(d, row, "send_cpu_ns", 0, MAX_NS);
		cost->receive = document_number(d, row, "receive_cpu_ns", 0, MAX_NS);
		cost->lone = document_number(d, row, "lone_cpu_ns", 0, MAX_NS);
		cost->adapter = document_number(d, row, "adapter_ns", 0, MAX_NS);
		if (i && cost->bytes <= cost[-1].bytes)
			document_reject(d,
					"its sizes are not in ascending order: %g bytes follows %g",
					cost->bytes, cost[-1].bytes);
	}
}
