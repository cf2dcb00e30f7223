#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Checks that traffic within the host counts as local where its route does not say so, and that
# traffic which only looks local does not. It needs a NIC. No watch is held, so each measurement
# starts out knowing no flows, as each window of a budget does.
#
#   eth0 - routing +- veth, 198.51.100.1 - namespace near, 198.51.100.2
#                  +- veth, 203.0.113.1 - namespace far, 203.0.113.2
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"

# add_namespace NAME PREFIX
add_namespace() {
	ip netns add "$1"
	ip link add "v$1" up type veth peer name eth0 netns "$1"
	ip address add "$2.1/24" dev "v$1"
	ip -n "$1" -batch - <<-END
		address add $2.2/24 dev eth0
		link set eth0 up
		route add default via $2.1
	END
}

set_up() {
	modprobe veth
	add_namespace near 198.51.100
	add_namespace far 203.0.113
	echo 1 >/proc/sys/net/ipv4/ip_forward
}

tear_down() {
	echo 0 >/proc/sys/net/ipv4/ip_forward
	ip netns delete near
	ip netns delete far
}

# translate HOOK RULE: adds a NAT rule for this test. Replies from the peer are translated back.
translate() {
	nft -f - <<-END
		table ip locality {
			chain before { type nat hook $1 priority -100; $2; }
			chain after { type nat hook postrouting priority 100; oifname eth0 masquerade; }
		}
	END
	defer nft delete table ip locality
}

is_listening() {
	[ -n "$(${2:+ip netns exec "$2"} ss -Hltn "sport = $1")" ]
}

# measure_old_connections SERVER_NAMESPACE CLIENT_NAMESPACE ADDRESS [REAL_TIME_PRIORITY]
# The namespace "" is the host's.
# Measures one request on each of 300 connections, which had carried others before.
measure_old_connections() {
	${1:+ip netns exec "$1"} ${4:+chrt -f "$4"} keep-alive serve 7300 300 &
	wait_until is_listening 7300 "$1"
	mkfifo go counts
	${2:+ip netns exec "$2"} ${4:+chrt -f "$4"} keep-alive ask "$3" 7300 300 <go >counts &
	exec 7>go 8<counts
	printf '\n\n\n' >&7
	for _ in {1..8}; do read -r -u 8; done
	measure -- bash -c 'echo >&7; head -n 2 <&8'
	exec 7>&- 8<&-
	wait
	rm go counts
	expect 'tx == 300000' 'payload_bytes_tcp_tx == 2 * tx && payload_bytes_tcp_rx == 2 * tx'
}

expect_local_tcp() {
	expect 'local_bytes_tcp_tx == payload_bytes_tcp_tx' 'local_bytes_tcp_rx == payload_bytes_tcp_rx' \
		'local_time_ns_tcp_send > 0.95 * time_ns_tcp_send' 'local_time_ns_net_rx > 0.9 * time_ns_net_rx'
}

test_old_connections_over_a_veth_are_local() {
	measure_old_connections near '' 198.51.100.2
	expect_local_tcp
}

test_old_connections_between_routed_containers_are_local() {
	measure_old_connections near far 198.51.100.2
	expect_local_tcp
}

# Real-time tasks keep ksoftirqd waiting, and on 6.1 their packets then wait for it.
test_sends_that_return_before_their_packets_are_delivered_are_local() {
	measure_old_connections near far 198.51.100.2 1
	expect 'local_bytes_tcp_tx == payload_bytes_tcp_tx' 'local_bytes_tcp_rx == payload_bytes_tcp_rx'
}

test_old_connections_to_a_service_address_are_local() {
	translate prerouting 'ip daddr 192.0.2.99 dnat to 198.51.100.2'
	measure_old_connections near far 192.0.2.99
	expect_local_tcp
}

test_a_sidecar_behind_a_redirect_is_local() {
	translate output 'tcp dport 7300 redirect'
	measure_old_connections '' '' 192.0.2.1
	expect_local_tcp
}

test_a_sidecar_behind_dnat_to_the_hosts_address_is_local() {
	translate output 'tcp dport 7300 dnat to 192.0.2.2'
	measure_old_connections '' '' 192.0.2.1
	expect_local_tcp
}

# udp_within_host SERVER_NAMESPACE CLIENT_NAMESPACE ADDRESS SIZE: the receiver never replies.
udp_within_host() {
	${1:+ip netns exec "$1"} datagrams receive 7301 >/dev/null &
	wait_for_udp_port 7301 "$1"
	${2:+ip netns exec "$2"} datagrams send "$3" 7301 "$4" 20 0 >/dev/null
	wait
}
export -f udp_within_host

test_datagrams_that_get_no_reply_are_local() {
	translate output 'ip daddr 192.0.2.1 udp dport 7301 redirect'
	measure -- bash -c "udp_within_host near '' 198.51.100.2 1000
		CONNECT=1 udp_within_host near far 198.51.100.2 1000
		NAMELESS=1 udp_within_host near far 198.51.100.2 1000
		udp_within_host '' near 192.0.2.2 4000
		udp_within_host '' '' 192.0.2.1 1000"
	expect 'payload_bytes_udp_tx == 20 * 8000 && payload_bytes_udp_rx == 20 * 8000' \
		'local_bytes_udp_tx == 20 * 8000' 'local_bytes_udp_rx == 20 * 8000'
}

test_a_containers_datagrams_to_another_host_are_not_local() {
	translate prerouting 'ip daddr 192.0.2.99 dnat to 192.0.2.1'
	peer bash -c "timeout 60 $workloads/datagrams echo 7302 &>/dev/null &
		until ss -Hlun 'sport = 7302' | grep -q .; do sleep 0.01; done"
	measure -- ip netns exec near datagrams ask 192.0.2.99 7302 1000 100 0
	expect_exact_udp_bytes
	expect 'local_bytes_udp_tx + local_bytes_udp_rx == 0'
}

# The first packet seems to have arrived when it reaches the host.
test_a_port_of_the_host_that_is_forwarded_elsewhere_is_not_local() {
	translate prerouting 'ip daddr 192.0.2.2 tcp dport 7303 dnat to 192.0.2.1'
	measure -- bash -c "peer $workloads/service server 192.0.2.1 7303 1000 >/dev/null &
		ip netns exec near service client 192.0.2.2 7303 1000 50 >/dev/null; wait"
	expect 'payload_bytes_tcp_rx == 50000' 'local_bytes_tcp_tx + local_bytes_tcp_rx == 0'
}

(set -e && set_up) || exit
defer tear_down
slow test_sends_that_return_before_their_packets_are_delivered_are_local \
	test_old_connections_between_routed_containers_are_local \
	test_a_sidecar_behind_dnat_to_the_hosts_address_is_local \
	test_a_containers_datagrams_to_another_host_are_not_local
run_tests
