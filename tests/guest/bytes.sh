#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks that bytes, calls and connections equal the workload's own counts.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

expect_exact_on_ipv4_and_ipv6() {
	local family

	for family in 4 6; do
		measure -- transfer "$1" $family
		expect_exact_bytes
		expect 'local_bytes_tcp_tx == tx' 'local_bytes_tcp_rx == rx' \
			'!warns("unseen_calls")'
	done
}

test_reads_and_writes() { expect_exact_on_ipv4_and_ipv6 plain; }
test_vectors_and_batches() { expect_exact_on_ipv4_and_ipv6 vectors; }
test_sendfile() { expect_exact_on_ipv4_and_ipv6 sendfile; }
test_splice_from_a_socket() { expect_exact_on_ipv4_and_ipv6 splice; }
test_splice_to_and_from_a_socket() { expect_exact_on_ipv4_and_ipv6 pipe; }
test_zero_copy_sends() { expect_exact_on_ipv4_and_ipv6 zerocopy; }
test_a_peek_then_a_read_counts_once() { expect_exact_on_ipv4_and_ipv6 peek; }

test_short_and_failed_writes_count_what_was_accepted() {
	expect_exact_on_ipv4_and_ipv6 nonblocking
	expect 'calls_tcp_empty >= 20'
}

test_mptcp_counts_once() {
	local way

	[ -d /proc/sys/net/mptcp ] || skip "this kernel has no MPTCP"
	echo 1 >/proc/sys/net/mptcp/enabled # RHEL turns it off
	for way in plain sendfile pipe; do
		measure -- transfer $way mptcp
		expect_exact_bytes
		expect 'local_bytes_tcp_tx == tx'
	done
}

test_io_uring() {
	grep -q ' io_send_zc$' /proc/kallsyms || skip "this kernel's io_uring has no zero-copy send"
	sysctl -qe kernel.io_uring_disabled=0 # RHEL turns it off
	expect_exact_on_ipv4_and_ipv6 uring
}

test_zero_copy_receives() {
	expect_exact_on_ipv4_and_ipv6 mapped
	expect 'mapped > 0 && mapped < rx'
}

# The tls module is loaded and unloaded while the hooks are attached.
test_kernel_tls_counts_the_plain_text() {
	local way

	modinfo tls &>/dev/null || skip "this kernel has no TLS module"
	modprobe -a tls gcm ctr
	modprobe -q ghash-generic || true # newer kernels have it in gcm
	for way in plain sendfile pipe; do
		measure -- transfer $way tls
		expect_exact_bytes
		expect '!warns("unseen_calls") && !warns("missing_hooks")'
	done
	wait_until rmmod tls
	measure -d 0.01
	expect 'gone("hooks_tls_sw_splice_read_live") && !warns("missing_hooks")'
}

test_a_sockmap_counts_each_byte_once() {
	local way

	[ -e /proc/sys/kernel/unprivileged_bpf_disabled ] || skip "this kernel has no BPF"
	[[ $(uname -r) != 5.10.* ]] || skip "on 5.10 the module does not count what a sockmap redirects"
	for way in egress 'egress parser' ingress pass 'pass parser'; do
		# shellcheck disable=SC2086 # it may be two arguments
		measure -- sockmap-relay $way
		expect_exact_bytes
		expect 'local_bytes_tcp_rx == rx' '!warns("unseen_calls")'
	done
}

# Prints the bytes that the NFS client and server have exchanged, from TCP's own statistics.
nfs_bytes() {
	ss -Hti 'sport = 2049 or dport = 2049' | tr ' ' '\n' |
		awk -F: '$1 == "bytes_received" { sum += $2 } END { print "nfs_bytes=" sum }'
}

test_nfs_client_and_server() {
	start-nfs /run/mounted
	nfs_bytes >before
	measure -- dd if=/run/mounted/file of=/run/mounted/copy bs=256k iflag=direct oflag=direct status=none
	nfs_bytes | add_facts
	add_facts_as old_ <before
	start-nfs --stop /run/mounted
	expect 'payload_bytes_tcp_tx > 2 * 2000000' \
		'payload_bytes_tcp_tx == nfs_bytes - old_nfs_bytes' \
		'payload_bytes_tcp_rx == payload_bytes_tcp_tx' '!warns("unpaired_calls")'
}

test_calls_are_counted_by_size() {
	measure -- bash -c 'exchange pingpong 300 && exchange bulk 20'
	expect 'call_sizes_tcp_tx_0_min_bytes == 64 && call_sizes_tcp_tx_0_count == 600' \
		'call_sizes_tcp_rx_1_min_bytes == 65536 && call_sizes_tcp_rx_1_max_bytes == 131071' \
		'call_sizes_tcp_rx_1_count == 20' 'call_sizes_tcp_tx_length == 2' \
		'softirq_not_tcp_share == 0'
}

test_connections_and_calls() {
	expect_exact_on_ipv4_and_ipv6 connections
	expect 'connections_outgoing == 500 && connections_incoming == 500' \
		'calls_tcp_tx == 500 && calls_tcp_rx == 500'
}

test_unix_udp_and_netlink_are_not_tcp() {
	measure -- transfer others
	expect 'payload_bytes_tcp_tx + payload_bytes_tcp_rx + calls_tcp_tx + calls_tcp_rx == 0' \
		'time_ns_tcp_send + time_ns_tcp_recv == 0' 'packets_rx >= 200' \
		'calls_udp_tx == 200 && calls_udp_rx == 200'
}

test_no_events_are_lost_with_many_blocked_threads() {
	local count=$((LONG ? 5000 : 1100))

	measure -- blocked-threads $count $count
	note "$count in each"
	expect_exact_bytes
	expect "accepted == $count" "connections_incoming == 2 * $count" \
		"calls_tcp_rx == 2 * $count" 'lost_events_unseen_steps == 0' \
		'!warns("lost_events") && !warns("unseen_calls")'
}

watch_throughout
slow test_no_events_are_lost_with_many_blocked_threads
slow test_nfs_client_and_server
run_tests
