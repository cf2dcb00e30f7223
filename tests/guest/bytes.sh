#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Bytes, calls and connections equal the workload's own counts.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

exact_both_families() {
	local family

	for family in 4 6; do
		measure -- transfer "$1" $family
		expect_exact_bytes
		expect 'local_bytes_tcp_tx == tx' 'local_bytes_tcp_rx == rx' '!warns("unseen_calls")'
	done
}

test_reads_and_writes() { exact_both_families plain; }
test_vectors_and_batches() { exact_both_families vectors; }
test_sendfile() { exact_both_families sendfile; }
test_splice_from_a_socket() { exact_both_families splice; }
test_a_peek_then_a_read_counts_once() { exact_both_families peek; }

test_short_and_failed_writes_count_what_was_accepted() {
	exact_both_families nonblocking
	expect 'calls_tcp_empty >= 20'
}

test_mptcp_counts_once() {
	local way

	for way in plain sendfile; do
		measure -- transfer $way mptcp
		expect_exact_bytes
		expect 'local_bytes_tcp_tx == tx'
	done
}

test_connections_and_calls() {
	exact_both_families connections
	expect 'connections_outgoing == 500 && connections_incoming == 500' 		'calls_tcp_tx == 500 && calls_tcp_rx == 500' 		'local_time_ns_tcp_conn > 0.9 * time_ns_tcp_conn' 'warns("per_connection_cost")'
}

test_unix_udp_and_netlink_are_not_tcp() {
	measure -- transfer others
	expect 'payload_bytes_tcp_tx + payload_bytes_tcp_rx + calls_tcp_tx + calls_tcp_rx == 0' 		'time_ns_tcp_send + time_ns_tcp_recv == 0' 'packets_rx >= 200' 'is_null("gamma")'
}

test_5000_threads_in_recv_and_5000_in_accept_lose_nothing() {
	measure -- sleepers 5000 5000
	expect_exact_bytes
	expect 'accepted == 5000' 'connections_incoming == 10000' 'calls_tcp_rx == 10000' 		'lost_events_unseen_steps == 0' '!warns("lost_events") && !warns("unseen_calls")'
}

hold_watch
run_tests
release_watch
