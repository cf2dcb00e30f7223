#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Measures real programs over a virtio NIC that reports 100 Gb/s. Their peers run outside the guest.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# download PATH: makes one request from outside the guest, and prints the exact bytes in each
# direction.
download() {
	local request="GET /$1 HTTP/1.0"$'\r\n\r\n'

	echo "rx=${#request}"
	# shellcheck disable=SC2016 # for the peer's shell
	echo "tx=$(peer bash -c 'exec 3<>/dev/tcp/192.0.2.2/80; printf %s "$0" >&3; wc -c <&3' \
		"$request")"
}
export -f download

test_bytes_from_nginx_are_exact() {
	measure -- bash -c 'download large'
	expect_exact_bytes
	expect 'tx > 1000000' 'local_bytes_tcp_tx == 0' 'connections_incoming == 1'
}

test_nginx_gets_a_verdict() {
	measure -- peer wrk -t 1 -c 8 -d 3s http://192.0.2.2/large
	echo "o_share=$(value 'o_ns_per_byte * payload_bytes_per_s / cpus / 1000000000')" | add_facts
	expect 'limiting_link == "eth0" && links_eth0_speed_bits_per_s == 100000000000' \
		'rel_error(links_eth0_utilization, payload_bytes_tcp_tx * 8 / interval_s / 100000000000) < 0.1' \
		'rel_error(sigma, links_eth0_utilization / o_share) < 0.001' 'offload_share == 1' \
		'rel_error(benefit, (1 + gamma) / (gamma > sigma ? gamma : sigma) - 1) < 0.001' \
		'limit_before == "host"' 'time_ns_net_irq > 0 && time_ns_net_rx > 0' \
		'local_time_ns_net_rx == 0' '!warns("not_tcp") && !warns("bytes_from_links")'
}

test_compression_raises_gamma_and_lowers_the_benefit() {
	measure -- peer wrk -t 1 -c 8 -d 2s http://192.0.2.2/gzip
	mv facts plain
	measure -- peer wrk -t 1 -c 8 -d 2s -H 'Accept-Encoding: gzip' http://192.0.2.2/gzip
	add_facts_as plain_ <plain
	expect 'gamma > 3 * plain_gamma' 'benefit < plain_benefit'
}

test_a_slow_nic_is_predicted_to_lower_throughput() {
	measure --nic-rate 100k -- peer wrk -t 1 -c 8 -d 2s http://192.0.2.2/small
	expect 'benefit < -0.5' 'limit_after == "nic"' 'verdict_code == "slower"' \
		'offloads_ideal_benefit > 0' 'warns("per_call_cost")' '!warns("bytes_from_links")'
}

serve_iperf() {
	iperf3 -s -1 --forceflush >server &
	wait_until grep -q listening server
}

test_tcp_timers_are_overhead() {
	serve_iperf
	measure -- peer iperf3 -c 192.0.2.2 -R -t 2 --fq-rate 20M
	expect 'time_ns_net_tx > 0' 'payload_bytes_tcp_tx > 1000000'
}

test_softirq_work_on_an_idle_cpu_is_overhead() {
	# Nothing listens, so no task runs for these packets.
	# shellcheck disable=SC2016 # for the peer's shell
	measure -- peer bash -c 'for i in {1..3000}; do printf %1000s >/dev/udp/192.0.2.2/9; done'
	expect 'packets_rx > 200' 'time_ns_net_rx > 1000 * packets_rx' 'payload_bytes_tcp_rx == 0' \
		'warns("bytes_from_links")' 'softirq_not_tcp_share > 0.5'
}

# expect_exact_with_setting FILE VALUE: with this setting, receive work must still count as
# overhead.
expect_exact_with_setting() {
	local old

	old=$(<"$1")
	echo "$2" >"$1"
	measure -- bash -c 'download large'
	echo "$old" >"$1"
	expect_exact_bytes
	expect 'local_time_ns_net_rx == 0' 'time_ns_net_rx > 1000 * packets_rx'
}

test_threaded_napi() {
	expect_exact_with_setting /sys/class/net/eth0/threaded 1
}

test_receive_packet_steering() {
	expect_exact_with_setting /sys/class/net/eth0/queues/rx-0/rps_cpus 1
}

test_busy_polling_is_overhead_and_gets_no_prediction() {
	echo 200000 | tee /proc/sys/net/core/busy_{poll,read} >/dev/null
	expect_exact_with_setting /proc/sys/net/core/busy_poll 200000
	# shellcheck disable=SC2016 # for the peer's shell
	measure -- peer bash -c 'exec 3<>/dev/tcp/192.0.2.2/80
		for i in {1..30}; do printf "GET /small HTTP/1.1\r\nHost: a\r\n\r\n" >&3; sleep 0.03; done'
	echo 0 | tee /proc/sys/net/core/busy_{poll,read} >/dev/null
	expect 'spin_ns > 0.5 * time_ns_net_rx' 'time_ns_net_rx > time_ns_app' \
		'verdict_code == "polling" && is_null("gamma")'
}

test_local_traffic_is_left_out_of_the_offloadable_share() {
	exchange pingpong 100000000 >/dev/null &
	measure -- peer wrk -t 1 -c 8 -d 2s http://192.0.2.2/large
	expect 'offload_share > 0.05 && offload_share < 0.9' 'warns("local_traffic")' \
		'local_bytes_tcp_tx > 0 && local_bytes_tcp_tx < payload_bytes_tcp_tx'
}

start-nginx
watch_throughout
run_tests
