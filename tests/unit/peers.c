// SPDX-License-Identifier: GPL-2.0-only
/* Tests the sample of sockets, from the kernel's replies to the shares in a report. */
#include "unit.h"

#include <arpa/inet.h>

#include "collect/socket_tally.h"

#include <linux/rtnetlink.h>
#include <linux/tcp.h>
#include <linux/tls.h>

#include "analysis/owners/owner_interval.h"
#include "analysis/shape.h"
#include "readings.h"
#include "snapshot/scale.h"
#include "snapshot/snapshot_sum.h"
#include "store/codec.h"
#include "util/format.h"

struct reply {
	struct nlmsghdr header;
	struct inet_diag_msg head;
	struct rtattr mark_header;
	uint32_t mark;
	struct rtattr cgroup_header;
	uint32_t cgroup[2];
	struct rtattr ulp_header, tls_header;
	struct {
		struct rtattr header;
		uint16_t value, padding;
	} tls[3];
	struct rtattr info_header;
	struct tcp_info info;
} __attribute__((packed, aligned(4)));

static struct reply ktls_reply(void)
{
	return (struct reply){
		{ sizeof(struct reply), TCPDIAG_GETSOCK },
		{ AF_INET, .id.idiag_cookie = { 5, 1 }, .idiag_rqueue = 30, .idiag_wqueue = 400 },
		.mark_header = { 8, INET_DIAG_MARK },
		.cgroup_header = { 12, INET_DIAG_CGROUP_ID },
		.cgroup = { 77, 77 },
		.ulp_header = { 32, INET_DIAG_ULP_INFO },
		.tls_header = { 28, INET_ULP_INFO_TLS | NLA_F_NESTED },
		.tls = { { { 6, TLS_INFO_VERSION }, TLS_1_3_VERSION },
			 { { 6, TLS_INFO_TXCONF }, TLS_CONF_HW },
			 { { 6, TLS_INFO_RXCONF }, TLS_CONF_BASE } },
		.info_header = { RTA_LENGTH(sizeof(struct tcp_info)), INET_DIAG_INFO },
		.info = { .tcpi_bytes_acked = 1000,
			  .tcpi_bytes_received = 200,
			  .tcpi_min_rtt = 90 },
	};
}

static void a_reply_is_decoded(void **state)
{
	struct reply reply = ktls_reply();
	struct tcp_socket s;

	assert_true(sock_diag_decode((void *)&reply, &s));
	assert_int_equal(s.cookie, 0x100000005);
	assert_int_equal(s.cgroup, 77 * 0x100000001);
	assert_int_equal(s.counters.written, 1400);
	assert_int_equal(s.counters.read, 170);
	assert_int_equal(s.min_rtt_us, 90);
	assert_true(s.ktls_visible && s.ktls_13);
	assert_true(s.ktls_tx == KTLS_HARDWARE && s.ktls_rx == KTLS_OFF);

	reply.mark_header.rta_type = reply.ulp_header.rta_type = INET_DIAG_PAD;
	assert_true(sock_diag_decode((void *)&reply, &s));
	assert_false(s.ktls_visible || s.ktls_tx);
}

/* Each copy has exactly its stated size, so the sanitizer catches a read past the end. */
static void a_reply_that_is_cut_short_is_refused(void **state)
{
	struct reply reply = ktls_reply();
	struct tcp_socket s;

	for (size_t size = sizeof(reply.header); size < sizeof(reply); size++) {
		struct nlmsghdr *copy = memcpy(must(malloc(size)), &reply, size);

		copy->nlmsg_len = size;
		assert_false(sock_diag_decode(copy, &s));
		free(copy);
	}
}

static struct tcp_socket socket_to(const char *address, uint16_t own_port, uint16_t peer_port)
{
	struct tcp_socket s = { .family = strchr(address, ':') ? AF_INET6 : AF_INET,
				.id = { htons(own_port), htons(peer_port), { htonl(0x0a000001) } },
				.mss = 1448,
				.min_rtt_us = 100 };

	assert_int_equal(inet_pton(s.family, address, s.id.idiag_dst), 1);
	return s;
}

static void nearness_depends_on_the_address_and_the_round_trip(void **state)
{
	static const struct {
		const char *address;
		uint32_t rtt_us;
		bool nearby;
	} cases[] = {
		{ "10.1.2.3", 2000, true },	    { "10.1.2.3", 20000, false },
		{ "10.1.2.3", UINT32_MAX, false },  { "172.31.0.1", 2000, true },
		{ "172.32.0.1", 2000, false },	    { "172.32.0.1", 100, true },
		{ "100.127.0.1", 2000, true },	    { "::ffff:192.168.0.9", 2000, true },
		{ "::ffff:11.0.0.1", 2000, false }, { "fd12::1", 2000, true },
		{ "fe80::1", 2000, true },	    { "2001:db8::1", 2000, false },
	};

	for_each(c, cases, ARRAY_SIZE(cases)) {
		struct tcp_socket s = socket_to(c->address, 40000, 3260);
		struct peer_counts counts;

		s.min_rtt_us = c->rtt_us;
		counts = socket_classify(&s, &(struct socket_activity){ 1 });
		assert_int_equal(counts.nearby, c->nearby);
		assert_int_equal(counts.rdma_ready, c->nearby);
		assert_false(socket_is_local(&s));
	}
}

static void loopback_and_own_addresses_are_local(void **state)
{
	static const char *const addresses[] = { "127.0.0.2", "::1", "::ffff:127.0.0.1",
						 "10.0.0.1" };

	for_each(address, addresses, ARRAY_SIZE(addresses)) {
		struct tcp_socket s = socket_to(*address, 40000, 80);

		assert_true(socket_is_local(&s));
	}
}

static void a_clients_port_is_not_taken_for_the_service(void **state)
{
	static const uint16_t cases[][3] = {
		{ 993, 2049, PROTOCOL_NFS },   { 2049, 988, PROTOCOL_NFS },
		{ 443, 4420, PROTOCOL_HTTPS }, { 445, 50000, PROTOCOL_SMB },
		{ 50000, 445, PROTOCOL_SMB },  { 50000, 9999, PROTOCOL_OTHER },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct tcp_socket s = socket_to("10.0.0.2", cases[i][0], cases[i][1]);

		assert_true(
			socket_classify(&s, &(struct socket_activity){ 1 }).protocol[cases[i][2]]);
	}
}

static void a_mostly_idle_socket_is_limited_by_neither_peer_nor_loss(void **state)
{
	struct tcp_socket s = socket_to("10.0.0.2", 80, 40000);
	struct socket_activity waits = { 1, 1000000, 900000, 800000, true, 0.02 }, loses = waits;

	loses.rwnd_limited_us = 0;
	assert_true(socket_classify(&s, &waits).peer_limited);
	assert_false(socket_classify(&s, &waits).loss_limited);
	assert_true(socket_classify(&s, &loses).loss_limited);
	waits.elapsed_us = loses.elapsed_us = 10000000;
	assert_false(socket_classify(&s, &waits).peer_limited);
	assert_false(socket_classify(&s, &loses).loss_limited);
}

#define TABLE_SIZE 20000
#define FIRST 1000
#define LONG_AGO 1000000000000 /* the bytes that old sockets have already moved */

/* A hash table of sockets. A slot with no cookie is empty. */
static struct tcp_socket table[TABLE_SIZE];

static void open_socket(size_t slot, uint16_t port, uint64_t bytes)
{
	static uint64_t cookie;

	table[slot] = socket_to("10.0.0.2", port, 40000);
	table[slot].cookie = ++cookie;
	table[slot].counters.written = bytes;
}

static void read_table(struct socket_tally *tally, struct tcp_socket *heavy)
{
	static struct tcp_socket first[FIRST];
	static int64_t time_ns;
	struct socket_reading r = { time_ns += NS_PER_S, first, heavy, .nr_heavy = !!heavy };

	for_each(socket, table, TABLE_SIZE)
		if (socket->cookie && ++r.nr_sockets <= FIRST)
			first[r.nr_first++] = *socket;
	r.complete = r.nr_sockets <= FIRST;
	socket_tally_add(tally, &r);
}

static void only_new_bytes_count(void **state)
{
	struct socket_tally tally = {};
	struct tcp_socket skipped;

	memset(table, 0, sizeof(table));
	open_socket(0, 80, LONG_AGO);
	read_table(&tally, NULL);
	table[0].counters.written += 300;
	open_socket(1, 443, 100);
	read_table(&tally, NULL);
	assert_int_equal(tally.host.bytes, 400);
	assert_int_equal(tally.host.tls, 100);

	/* One dump skips the old socket. */
	skipped = table[0];
	table[0].cookie = 0;
	read_table(&tally, NULL);
	table[0] = skipped;
	table[0].counters.written += 5;
	read_table(&tally, NULL);
	assert_int_equal(tally.host.bytes, 405);
	socket_tally_free(&tally);
}

/* As sockets come and go, old ones move into the sample and out of it. */
static void a_sample_estimates_a_changing_table(void **state)
{
	unsigned short seed[3] = { 1, 2, 3 };
	struct socket_tally tally = {};
	double all = 0, tls = 0;

	memset(table, 0, sizeof(table));
	for (size_t i = 0; i < TABLE_SIZE; i++)
		open_socket(i, erand48(seed) < 0.3 ? 443 : 80, LONG_AGO);
	read_table(&tally, NULL);
	for (int round = 0; round < 20; round++) {
		for (size_t i = 0; i < TABLE_SIZE; i++) {
			uint64_t bytes = nrand48(seed) % 2000;

			if (erand48(seed) < 0.1)
				table[i].cookie = 0;
			else if (!table[i].cookie && erand48(seed) < 0.3)
				open_socket(i, erand48(seed) < 0.3 ? 443 : 80, 0);
			if (!table[i].cookie)
				continue;
			table[i].counters.written += bytes;
			all += (double)bytes;
			tls += ntohs(table[i].id.idiag_sport) == 443 ? (double)bytes : 0;
		}
		read_table(&tally, NULL);
	}
	assert_true(fabs((double)tally.host.bytes / all - 1) < 0.03);
	assert_true(fabs((double)tally.host.tls / (double)tally.host.bytes - tls / all) < 0.04);
	socket_tally_free(&tally);
}

static void a_heavy_socket_counts_once_wherever_it_is(void **state)
{
	for (size_t slot = 5; slot < TABLE_SIZE; slot += TABLE_SIZE / 2) {
		struct socket_tally tally = {};

		for (size_t i = 0; i < TABLE_SIZE; i++)
			open_socket(i, i == slot ? 4420 : 80, LONG_AGO);
		read_table(&tally, NULL);
		read_table(&tally, &table[slot]);
		for (size_t i = 0; i < TABLE_SIZE; i++)
			table[i].counters.written += i == slot ? 1000000 : 10;
		read_table(&tally, &table[slot]);
		assert_int_equal(tally.host.rdma_ready, 1000000);
		assert_in_range(tally.host.protocol[PROTOCOL_HTTP], 9.9 * TABLE_SIZE,
				10 * TABLE_SIZE);
		socket_tally_free(&tally);
	}
}

/* A service sends 100 kB in each millisecond of overhead, and the sample sees @seen of that. */
static void serve_peers(struct snapshot *s, const char *cgroup, uint16_t port, uint64_t ms,
			double seen)
{
	struct tcp_socket socket = socket_to("10.0.0.2", port, 40000);
	struct peer_counts counts;

	socket.mss = 1200;
	counts = socket_classify(&socket,
				 &(struct socket_activity){ (uint64_t)(seen * 1e5 * (double)ms) });
	serve(s, cgroup, ms * MS, ms * MS);
	peer_groups_add(&s->peer_groups, &s->nr_peer_groups, "", &counts);
	peer_groups_add(&s->peer_groups, &s->nr_peer_groups, cgroup, &counts);
}

static struct peers peers_between(const struct snapshot *start, const struct snapshot *end,
				  char *cgroup)
{
	static const struct cpu_list all;
	struct scope scope = { .cgroup = cgroup };
	struct interval host, part;
	struct measurements m;
	struct owner owner;
	struct shape shape;
	struct peers peers;

	interval_make(&host, start, end, &all);
	measurements_make(&m, &host, NULL, NAN);
	peers = m.peers;
	shape_make(&shape, &m);
	assert_near(shape.mss, isnan(peers.mss) ? 1448 : 1200);
	if (cgroup) {
		owner_of_scope(&owner, &host, &scope);
		owner_interval_make(&part, &m, &owner);
		peers = peers_of(&part);
		interval_free(&part);
		free(owner.name);
	}
	measurements_free(&m);
	interval_free(&host);
	return peers;
}

static void a_sample_that_does_not_match_the_count_is_unknown(void **state)
{
	static const double seen[] = { 0, 0.5, 0.8, 1, 2 };

	for_each(share, seen, ARRAY_SIZE(seen)) {
		struct snapshot start = first_reading(), end = first_reading();
		struct peers p;

		serve_peers(&end, "/disk", 4420, 100, *share);
		pass(&end, NS_PER_S);
		p = peers_between(&start, &end, NULL);
		assert_near(p.explained, *share);
		if (*share == 0.8 || *share == 1) {
			assert_near(p.rdma_ready, *share);
			assert_string_equal(p.protocol, "NVMe/TCP");
		} else {
			assert_true(isnan(p.rdma_ready) && isnan(p.tls) && !p.protocol);
		}
		/* These sockets were read without the right to see kTLS. */
		assert_unknown(p.ktls_tx);

		end.nr_peer_groups = 0;
		assert_unknown(peers_between(&start, &end, NULL).explained);
		snapshot_free(&start);
		snapshot_free(&end);
	}
}

static void a_service_does_not_inherit_its_neighbours_evidence(void **state)
{
	struct snapshot start = first_reading(), end = first_reading();

	serve_peers(&end, "/web/tls", 443, 200, 1);
	serve_peers(&end, "/website", 80, 50, 1);
	serve_peers(&end, "/pod", 6379, 10, 0);
	pass(&end, NS_PER_S);
	assert_near(peers_between(&start, &end, NULL).tls, 0.8);
	assert_near(peers_between(&start, &end, "/web").tls, 1);
	assert_near(peers_between(&start, &end, "/website").tls, 0);
	assert_unknown(peers_between(&start, &end, "/pod").tls);

	/* With the host's counts alone, only a scope with nearly all of the bytes has evidence. */
	end.nr_peer_groups = 1;
	assert_unknown(peers_between(&start, &end, "/web").tls);
	assert_near(peers_between(&start, &end, "/").tls, 0.8);
	snapshot_free(&start);
	snapshot_free(&end);
}

static void counts_survive_scaling_summing_and_recording(void **state)
{
	struct snapshot s[3] = { first_reading(), first_reading(), first_reading() }, read = {};
	struct snapshot_sum sum = {};
	struct peers p;
	char *bytes;
	size_t size;
	FILE *out = must(open_memstream(&bytes, &size));

	for (int i = 1; i < 3; i++) {
		serve_peers(&s[i], "/web", 80, 100, 1);
		pass(&s[i], NS_PER_S);
	}
	serve_peers(&s[2], "/web", 443, 100, 1);
	pass(&s[2], NS_PER_S);
	/* The second window also stands for a gap that is twice as long. */
	scale_to_cover_gap(&s[1], &s[2], 2 * NS_PER_S, 2);
	snapshot_sum_add(&sum, &s[0], &s[1]);
	snapshot_sum_add(&sum, &s[1], &s[2]);
	snapshot_sum_finish(&sum);
	p = peers_between(&sum.start, &sum.end, "/web");
	assert_near(p.explained, 1);
	assert_near(p.tls, 0.75);

	/* Every member gets a different value, so that a missing or repeated id shows. */
	for (size_t i = 0; i < sizeof(struct peer_counts) / sizeof(uint64_t); i++)
		((uint64_t *)&s[2].peer_groups[1].counts)[i] = i + 1;
	codec_encode(out, host_sections, &read, &s[2]);
	fclose(out);
	assert_true(codec_apply(bytes, size, host_sections, &read));
	assert_int_equal(read.nr_peer_groups, 2);
	assert_memory_equal(read.peer_groups, s[2].peer_groups, 2 * sizeof(struct peer_group));

	free(bytes);
	snapshot_free(&read);
	snapshot_sum_free(&sum);
	for_each(snapshot, s, ARRAY_SIZE(s))
		snapshot_free(snapshot);
}

static void many_cgroups_displace_neither_the_host_nor_a_large_one(void **state)
{
	struct snapshot s = {};

	peer_groups_add(&s.peer_groups, &s.nr_peer_groups, "", &(struct peer_counts){});
	peer_groups_add(&s.peer_groups, &s.nr_peer_groups, "/large", &(struct peer_counts){ 100 });
	for (int i = 0; i < 3 * MAX_PEER_GROUPS; i++)
		peer_groups_add(&s.peer_groups, &s.nr_peer_groups, format_text("/job%d", i).text,
				&(struct peer_counts){ 1 });
	assert_int_equal(s.nr_peer_groups, MAX_PEER_GROUPS);
	assert_true(snapshot_peer_group(&s, "") && snapshot_peer_group(&s, "/large"));
	snapshot_free(&s);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_reply_is_decoded),
		cmocka_unit_test(a_reply_that_is_cut_short_is_refused),
		cmocka_unit_test(nearness_depends_on_the_address_and_the_round_trip),
		cmocka_unit_test(loopback_and_own_addresses_are_local),
		cmocka_unit_test(a_clients_port_is_not_taken_for_the_service),
		cmocka_unit_test(a_mostly_idle_socket_is_limited_by_neither_peer_nor_loss),
		cmocka_unit_test(only_new_bytes_count),
		cmocka_unit_test(a_sample_estimates_a_changing_table),
		cmocka_unit_test(a_heavy_socket_counts_once_wherever_it_is),
		cmocka_unit_test(a_sample_that_does_not_match_the_count_is_unknown),
		cmocka_unit_test(a_service_does_not_inherit_its_neighbours_evidence),
		cmocka_unit_test(counts_survive_scaling_summing_and_recording),
		cmocka_unit_test(many_cgroups_displace_neither_the_host_nor_a_large_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
