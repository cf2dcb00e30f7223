// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ids and enum values that recordings store. The numbers here are those of format 1, and the
 * bytes are built by hand from Documentation/recordings.md. Add to this file, but change no number.
 */
#include "unit.h"

#include "store/codec.h"

enum {
	HOST = 1,
	STATES = 2,
	HOOKS = 3,
	CPUS = 4,
	LINKS = 5,
	RDMA_DEVICES = 6,
	RDMA_PORTS = 7,
	SETTINGS = 8,
	ROWS = 9,
	SAMPLES = 10,
};

static struct snapshot decoded;

/* Decodes a section of one element, and checks that encoding the result gives that section. */
static void decode(unsigned char section, const unsigned char *element, size_t element_size)
{
	const struct section *table = section == ROWS ? row_sections : host_sections;
	unsigned char bytes[16] = { section, 0, 1 };
	size_t size = 3 + element_size + 2, encoded_size;
	char *encoded;
	FILE *out = open_memstream(&encoded, &encoded_size);

	memcpy(bytes + 3, element, element_size);
	snapshot_free(&decoded);
	/* One field alone need not make a valid snapshot, so only the members are checked. */
	codec_apply(bytes, size, table, &decoded);
	codec_encode(out, table, &(struct snapshot){}, &decoded);
	fclose(out);
	assert_non_null(memmem(encoded, encoded_size, bytes, size));
	free(encoded);
}

/* The field gets the value 1, which is 2 in zigzag encoding. */
static void decode_number(unsigned char section, unsigned int id)
{
	unsigned int tag = 2 * id;

	if (tag < 0x80)
		decode(section, (unsigned char[]){ tag, 2 }, 2);
	else
		decode(section, (unsigned char[]){ (tag & 0x7f) | 0x80, tag >> 7, 2 }, 3);
}

/* A double is stored as its bit pattern, so the value 1 is the smallest positive double. */
#define ONE_AS(member) _Generic(member, double : 0x1p-1074, default : 1)
#define assert_id(section, id, member) \
	(decode_number(section, id), assert_true(decoded.member == ONE_AS(decoded.member)))
#define assert_text_id(section, id, member)                             \
	(decode(section, (unsigned char[]){ 2 * (id) + 1, 1, 'x' }, 3), \
	 assert_string_equal(decoded.member, "x"))

#define assert_sample_id(id, state, part)                 \
	assert_id(ROWS, id,                               \
		  rows->counts.samples[task_sample_index( \
			  (struct work){ LAWS_STATE_##state, PART_##part })])

static void the_host_keeps_its_ids(void **state)
{
	assert_text_id(HOST, 0, host);
	assert_text_id(HOST, 1, tier);
	assert_id(HOST, 1, has_ledger);
	assert_id(HOST, 2, epoch);
	assert_id(HOST, 3, time_ns);
	assert_id(HOST, 4, watched_ns);
	assert_id(HOST, 5, lost_probes);
	assert_id(HOST, 6, has_rdma);
	assert_id(HOST, 7, links_time_ns);
	assert_id(HOST, 8, wall_ns);
	assert_id(HOST, 9, reader_ns);
	assert_id(HOST, 10, sampled_only);
	assert_id(HOST, 11, has_stack);
	assert_id(HOST, 12, sampling);
	assert_id(HOST, 20, estimated_ns);
	assert_id(HOST, 32, stack.packets_in);
	assert_id(HOST, 33, stack.packets_out);
	assert_id(HOST, 34, stack.segments_out);
	assert_id(HOST, 35, stack.data_segments_out);
	assert_id(HOST, 36, stack.acks_in);
	assert_id(HOST, 37, stack.loopback_packets);
	assert_id(HOST, 38, stack.ipv6_packets_out);
	assert_id(HOST, 39, stack.merged_in);
	assert_id(HOST, 50, stack.delivered);
	assert_id(HOST, 51, stack.forwarded);
	assert_id(HOST, 64, calibration.sendfile_call);
	assert_id(HOST, 65, calibration.sendfile_byte);
	assert_id(HOST, 66, calibration.gro_frame);
}

static void states_hooks_settings_and_samples_keep_their_ids(void **state)
{
	assert_text_id(STATES, 0, states->name);
	assert_id(STATES, 1, states->class);
	assert_text_id(HOOKS, 0, hooks->name);
	assert_id(HOOKS, 1, hooks->kind);
	assert_id(HOOKS, 2, hooks->live);
	assert_id(HOOKS, 3, hooks->error);
	assert_text_id(SETTINGS, 0, settings->name);
	assert_text_id(SETTINGS, 1, settings->value);
	assert_id(SAMPLES, 1, samples->work.state);
	assert_id(SAMPLES, 2, samples->work.part);
	assert_id(SAMPLES, 3, samples->work.unit);
	assert_id(SAMPLES, 4, samples->samples);
}

static void cpus_keep_their_ids(void **state)
{
	assert_id(CPUS, 1, cpus->nr);
	assert_id(CPUS, 2, cpus->core);
	assert_id(CPUS, 3, cpus->watched_ns);
	assert_id(CPUS, 4, cpus->steal_ns);
	for (unsigned int i = 0; i <= LAWS_C_MAX; i++)
		assert_id(CPUS, 32 + i, cpus->counts.counter[i]);
	for (unsigned int i = 0; i < LAWS_SIZES; i++) {
		assert_id(CPUS, 96 + i, cpus->counts.tx_sizes[i]);
		assert_id(CPUS, 136 + i, cpus->counts.rx_sizes[i]);
	}
	for (unsigned int i = 0; i < MAX_STATES; i++) {
		assert_id(CPUS, 176 + 4 * i, cpus->counts.state[i].all);
		assert_id(CPUS, 177 + 4 * i, cpus->counts.state[i].self);
		assert_id(CPUS, 178 + 4 * i, cpus->counts.state[i].local);
		assert_id(CPUS, 179 + 4 * i, cpus->counts.state[i].local_self);
	}
}

static void rows_keep_their_ids(void **state)
{
	assert_text_id(ROWS, 0, rows->name);
	assert_id(ROWS, 1, rows->id);
	assert_id(ROWS, 2, rows->heir);
	assert_id(ROWS, 3, rows->kind);
	assert_id(ROWS, 4, rows->pid);
	assert_id(ROWS, 5, rows->ifindex);
	assert_id(ROWS, 6, rows->one_thread);
	assert_id(ROWS, 7, rows->start_ns);
	assert_id(ROWS, 8, rows->limits.cpus);
	assert_id(ROWS, 9, rows->limits.quota);
	assert_sample_id(512, APP, UNCLASSIFIED);
	assert_sample_id(517, APP, TLS_LIBRARY);
	assert_sample_id(520, APP, HIDDEN_CODE);
	assert_sample_id(523, TCP_SEND, COPY);
	assert_sample_id(541, TCP_RECV, CRYPTO);
	assert_sample_id(547, TCP_CONN, PROTOCOL);
	assert_sample_id(559, NET_VIRT, DRIVER);
	for (unsigned int i = 0; i <= LAWS_C_MAX; i++)
		assert_id(ROWS, 32 + i, rows->counts.counter[i]);
	for (unsigned int i = 0; i < LAWS_SIZES; i++) {
		assert_id(ROWS, 96 + i, rows->counts.tx_sizes[i]);
		assert_id(ROWS, 136 + i, rows->counts.rx_sizes[i]);
	}
	for (unsigned int i = 0; i < MAX_STATES; i++) {
		assert_id(ROWS, 176 + 4 * i, rows->counts.state[i].all);
		assert_id(ROWS, 177 + 4 * i, rows->counts.state[i].self);
		assert_id(ROWS, 178 + 4 * i, rows->counts.state[i].local);
		assert_id(ROWS, 179 + 4 * i, rows->counts.state[i].local_self);
	}
}

static void links_keep_their_ids(void **state)
{
	assert_text_id(LINKS, 0, links->name);
	assert_id(LINKS, 1, links->index);
	assert_id(LINKS, 2, links->loopback);
	assert_id(LINKS, 3, links->virtual);
	assert_id(LINKS, 4, links->counted);
	assert_id(LINKS, 5, links->spare);
	assert_id(LINKS, 6, links->speed);
	assert_id(LINKS, 8, links->flow.rx_bytes);
	assert_id(LINKS, 9, links->flow.tx_bytes);
	assert_id(LINKS, 10, links->flow.rx_packets);
	assert_id(LINKS, 11, links->flow.tx_packets);
}

static void rdma_devices_and_ports_keep_their_ids(void **state)
{
	assert_text_id(RDMA_DEVICES, 0, verbs->name);
	for (unsigned int i = 0; i <= LAWS_R_MAX; i++)
		assert_id(RDMA_DEVICES, 1 + i, verbs->counter[i]);
	for (unsigned int i = 0; i < LAWS_SIZES; i++)
		assert_id(RDMA_DEVICES, 65 + i, verbs->sizes[i]);
	assert_text_id(RDMA_PORTS, 0, ports->device);
	assert_id(RDMA_PORTS, 1, ports->number);
	assert_id(RDMA_PORTS, 2, ports->software);
	assert_id(RDMA_PORTS, 3, ports->has_bytes);
	assert_id(RDMA_PORTS, 4, ports->has_packets);
	assert_id(RDMA_PORTS, 5, ports->has_netdev);
	assert_id(RDMA_PORTS, 8, ports->flow.rx_bytes);
	assert_id(RDMA_PORTS, 9, ports->flow.tx_bytes);
	assert_id(RDMA_PORTS, 10, ports->flow.rx_packets);
	assert_id(RDMA_PORTS, 11, ports->flow.tx_packets);
	assert_id(RDMA_PORTS, 16, ports->netdev.rx_bytes);
	assert_id(RDMA_PORTS, 17, ports->netdev.tx_bytes);
	assert_id(RDMA_PORTS, 18, ports->netdev.rx_packets);
	assert_id(RDMA_PORTS, 19, ports->netdev.tx_packets);
}

/* In each list, the value of an enumerator is its index. */
static void stored_enums_keep_their_values(void **state)
{
	const size_t parts[] = { PART_UNCLASSIFIED, PART_COPY,	       PART_PAGES,
				 PART_CHECKSUM,	    PART_SEGMENTATION, PART_PROTOCOL,
				 PART_FILTERING,    PART_DRIVER,       PART_WAKEUPS,
				 PART_CRYPTO,	    PART_RDMA,	       PART_SYSCALL,
				 PART_EPOLL,	    PART_FILE_COPY,    PART_SPLICE,
				 PART_TLS_LIBRARY,  PART_COMPRESSION,  PART_MEASURING,
				 PART_HIDDEN_CODE };
	const size_t units[] = { PER_UNKNOWN,	 PER_SEND,	PER_RECEIVE,   PER_CONNECTION,
				 PER_PACKET_OUT, PER_FRAME_OUT, PER_BUFFER_IN, PER_FRAME_IN,
				 PER_PACKET_IN,	 PER_INTERRUPT, PER_ACK,       PER_BYTE };
	const size_t sampling[] = { SAMPLING_OFF,    SAMPLING_CYCLES,	  SAMPLING_CLOCK,
				    SAMPLING_DENIED, SAMPLING_NO_SYMBOLS, SAMPLING_FAILED };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		assert_int_equal(parts[i], i);
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		assert_int_equal(units[i], i);
	for (size_t i = 0; i < ARRAY_SIZE(sampling); i++)
		assert_int_equal(sampling[i], i);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_host_keeps_its_ids),
		cmocka_unit_test(states_hooks_settings_and_samples_keep_their_ids),
		cmocka_unit_test(cpus_keep_their_ids),
		cmocka_unit_test(rows_keep_their_ids),
		cmocka_unit_test(links_keep_their_ids),
		cmocka_unit_test(rdma_devices_and_ports_keep_their_ids),
		cmocka_unit_test(stored_enums_keep_their_values),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
