#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks UDP's bytes against the workload's own counts, and its time, owners and advice. It needs
# --icount and a NIC.
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"

expect_exact_on_loopback() {
	measure -- udp-transfer "$1"
	expect_exact_udp_bytes
	expect 'local_bytes_udp_tx == tx' 'local_bytes_udp_rx == rx' \
		'local_time_ns_udp_send > 0.99 * time_ns_udp_send' \
		'payload_bytes_tcp_tx + payload_bytes_tcp_rx == 0' '!warns("missing_hooks")'
}

test_sends_and_reads() {
	expect_exact_on_loopback plain
	expect 'calls_udp_tx == 6 * 20 && calls_udp_rx == 6 * 20 && calls_udp_empty == 0' \
		'local_time_ns_udp_recv > 0.99 * time_ns_udp_recv' 'offload_share == 0'
}

test_sendmmsg_and_recvmmsg() { expect_exact_on_loopback batches; }
test_udp_segment() { expect_exact_on_loopback segments; }
test_udp_gro() { expect_exact_on_loopback gro; }
test_a_peek_then_a_read_counts_once() { expect_exact_on_loopback peek; }
test_a_truncated_read_counts_what_it_returns() { expect_exact_on_loopback truncated; }
test_the_error_queue_counts_no_bytes() { expect_exact_on_loopback errors; }
test_corked_sends() { expect_exact_on_loopback corked; }
test_sendfile() { expect_exact_on_loopback file; }
test_io_uring() { expect_exact_on_loopback uring; }

test_a_sender_with_no_work_has_little_application_time() {
	measure -- chrt -b 0 datagrams send 192.0.2.1 9 1200 20000 0
	expect_exact_udp_bytes
	expect 'local_bytes_udp_tx == 0 && offload_share == 1' '!warns("bytes_from_links")' \
		'gamma < 0.3' 'udp_overhead_share > 0.99'
}

# The entry to an interrupt is charged to the code that it interrupts, and the emulated NIC's
# interrupts come in real time. A dummy device has none, so only the added work differs.
test_added_work_is_application_time() {
	modprobe dummy numdummies=0
	ip link add sink up type dummy
	defer ip link delete sink
	ip address add 203.0.113.2/24 dev sink
	measure -- chrt -b 0 datagrams send 203.0.113.1 9 1200 20000 0
	echo "a=$(value 'a_ns_per_byte * tx') o=$(value 'o_ns_per_byte * tx')" | tr ' ' '\n' >plain
	measure -- chrt -b 0 datagrams send 203.0.113.1 9 1200 20000 10000
	expect_exact_udp_bytes
	add_facts_as plain_ <plain
	note "error of the increase in application time $(value 'percent((a_ns_per_byte * tx - plain_a) / instructions - 1)')," \
		"change in overhead $(value 'percent(o_ns_per_byte * tx / plain_o - 1)')"
	expect 'rel_error(a_ns_per_byte * tx - plain_a, instructions) < 0.02'
}

test_local_and_remote_peers_of_one_socket_are_separated() {
	measure -- bash -c "SENDERS=3 datagrams echo 7200 >server & wait_for_udp_port 7200
		datagrams ask 127.0.0.1 7200 100 300 0 >/dev/null &
		datagrams ask 192.0.2.2 7200 200 300 0 >/dev/null &
		peer $workloads/datagrams ask 192.0.2.2 7200 1000 300 0 >/dev/null; wait"
	add_facts <server
	expect 'rx == 300 * 1300' 'payload_bytes_udp_rx == rx + 300 * 300' \
		'payload_bytes_udp_tx == payload_bytes_udp_rx' \
		'local_bytes_udp_rx == 2 * 300 * 300' 'local_bytes_udp_tx == 2 * 300 * 300'
}

test_a_reader_that_ignores_the_source_follows_the_latest_datagram() {
	measure -- bash -c "NAMELESS=1 SENDERS=2 datagrams receive 7201 & wait_for_udp_port 7201
		datagrams send 127.0.0.1 7201 100 50 0 >/dev/null; sleep 0.1
		peer $workloads/datagrams send 192.0.2.2 7201 1000 50 0 >/dev/null; wait"
	expect 'rx == 55000 && payload_bytes_udp_rx == rx' 'local_bytes_udp_rx == 5000'
}

# The busy loop is nearly always the task that the NIC's interrupts land on.
test_softirq_time_goes_to_the_owner_of_the_socket() {
	local port

	cpu_hog &
	for port in 7202 7203; do
		in_cgroup "port$port" datagrams echo $port >"$port" &
		wait_for_udp_port $port
	done
	measure --by cgroup -- peer bash -c "$workloads/datagrams ask 192.0.2.2 7202 1000 900 0 &
		$workloads/datagrams ask 192.0.2.2 7203 1000 300 0; wait"
	expect_rows_add_up
	add_row /port7202 busy_
	add_row /port7203 quiet_
	add_row /hog hog_
	expect 'busy_payload_bytes_udp_tx == 900000 && quiet_payload_bytes_udp_tx == 300000' \
		'busy_time_ns_net_rx + quiet_time_ns_net_rx > 0.95 * time_ns_net_rx' \
		'rel_error(busy_time_ns_net_rx, 3 * quiet_time_ns_net_rx) < 0.2' \
		'hog_time_ns_net_rx == 0' 'busy_limiting_link == "eth0"'
}

test_an_unconnected_socket_is_charged_to_its_device() {
	measure --by device -- bash -c "datagrams echo 7204 & wait_for_udp_port 7204
		peer $workloads/datagrams ask 192.0.2.2 7204 1000 200 0 >/dev/null; wait"
	expect_exact_udp_bytes
	add_row eth0
	expect 'row_payload_bytes_udp_tx == tx' 'row_payload_bytes_udp_rx >= rx - 1000'
}

test_datagrams_for_a_closed_port_have_no_owner() {
	measure --by cgroup -- peer "$workloads/datagrams" send 192.0.2.2 9 1000 500 0
	add_row '(unowned)'
	expect 'payload_bytes_udp_rx == 0' 'row_time_ns_net_rx > 0.95 * time_ns_net_rx'
}

# measure_server COMMAND: a server answers 300 requests, and the peer also runs the command.
measure_server() {
	in_cgroup server datagrams echo 7205 >/dev/null &
	wait_for_udp_port 7205
	measure --by cgroup -- peer bash -c "$1 &
		$workloads/datagrams ask 192.0.2.2 7205 1000 300 0; wait"
	wait $!
	add_row /server
	expect 'row_payload_bytes_udp_tx == 300000'
}

test_most_of_a_flood_that_is_dropped_has_no_owner() {
	local alone

	measure_server true
	alone=$(value row_time_ns_net_rx)
	measure_server "$workloads/datagrams send 192.0.2.2 9 1000 3000 2000000 >/dev/null"
	echo "taken=$(value "(row_time_ns_net_rx - $alone) / (time_ns_net_rx - $alone)")" | add_facts
	note "the server's share of the flood's net_rx: $(value 'percent(taken)')"
	expect "time_ns_net_rx > 4 * $alone" 'taken < 0.25'
}

test_a_tunnel_does_not_count_its_bytes_again() {
	modprobe vxlan
	ip link add vx0 up type vxlan id 7 remote 192.0.2.1 dstport 4789
	defer ip link delete vx0
	ip address add 203.0.113.2/24 dev vx0
	ip neighbour add 203.0.113.1 lladdr 02:00:00:00:00:01 dev vx0
	measure -- datagrams send 203.0.113.1 9 1000 500 0
	expect_exact_udp_bytes
	expect 'calls_udp_tx == 501' 'local_bytes_udp_tx == 0' 'offload_share == 1'
}

test_changes_for_tcp_are_not_offered_to_a_udp_server() {
	ethtool -K eth0 tso off gro off
	defer ethtool -K eth0 tso on gro on
	SAMPLING='' measure -- datagrams send 192.0.2.1 9 1200 100000 0
	expect 'warns("not_tcp")' 'o_parts_ns_per_byte_unclassified < 0.05 * o_ns_per_byte'
	expect_json '.decision.purchase == "no" and .decision.free_changes == []' report.json
	expect_json '[.offloads[] | select(.name | test("^(tso|gro|tls|toe|rdma)$")) | .standing] | unique == ["no_use"]' report.json
}

test_without_the_module_udp_is_network_overhead() {
	SAMPLING='' measure --no-module -- datagrams send 192.0.2.1 9 1200 100000 0
	expect 'gamma < 0.3' 'rel_error(payload_bytes_udp_tx, tx) < 0.01' 'is_null("calls_udp_tx")'
}

watch_throughout
slow test_changes_for_tcp_are_not_offered_to_a_udp_server test_without_the_module_udp_is_network_overhead
slow test_a_reader_that_ignores_the_source_follows_the_latest_datagram test_added_work_is_application_time \
	test_a_tunnel_does_not_count_its_bytes_again test_datagrams_for_a_closed_port_have_no_owner
slow test_sendmmsg_and_recvmmsg test_udp_segment test_a_truncated_read_counts_what_it_returns \
	test_the_error_queue_counts_no_bytes test_corked_sends test_sendfile test_io_uring \
	test_an_unconnected_socket_is_charged_to_its_device \
	test_most_of_a_flood_that_is_dropped_has_no_owner
run_tests
