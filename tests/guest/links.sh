#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests bonds, bridges, tunnels and ports in other namespaces, on a guest with two virtio NICs.
# shellcheck source=tests/guest/links-lib.sh
. "$(dirname "$0")/links-lib.sh"

far=192.0.2.1 second=203.0.113

use_address() {
	ip address add 192.0.2.2/24 dev "$1"
	ip link set "$1" up
	ip neighbour replace $far lladdr 02:00:00:00:00:01 dev "$1"
}

restore_ports() {
	local port

	for port in eth0 eth1; do
		ip link set $port nomaster mtu 1500
		ethtool -K $port tso on
		ethtool -s $port speed 100000 duplex full
	done
	ip address flush dev eth0
	ip link set eth0 address 02:00:00:00:00:02
	use_address eth0
}

# make_master TYPE [OPTION...]: puts both ports under the device "top".
make_master() {
	local port

	defer restore_ports
	ip address flush dev eth0
	ip link add top address 02:00:00:00:00:02 type "$@"
	defer ip link delete top
	for port in eth0 eth1; do
		ip link set $port down
		ip link set $port master top
	done
	use_address top
	wait_until matches 1 /sys/class/net/top/carrier
}

test_the_ports_of_a_bond_decide_and_the_command_works() {
	make_master bond mode active-backup primary eth0 miimon 100
	ethtool -K eth0 tso off
	ethtool -K eth1 tso off
	tso_is on top
	run 0 laws record --budget 100 --sample-rate 1000 -o file -- socket-load send $far 80 $seconds
	measure_file file
	expect 'links_length == 1 && links_top_speed_bits_per_s == 100000000000' \
		'offloads_tso_needs == "setting" && offloads_tso_benefit_low > 0.05' \
		'offloads_checksum_standing == "in_place"' '!warns("features_disagree")'
	expect_command tso 'ethtool -K eth0 tso on; ethtool -K eth1 tso on'
	apply_change tso
	apply_change jumbo
	tso_is on eth0
	tso_is on eth1
	matches 9000 /sys/class/net/eth1/mtu
}

test_one_full_port_limits_a_hashed_bond() {
	ethtool -s eth0 speed 2 duplex full
	ethtool -s eth1 speed 2 duplex full
	make_master bond mode balance-xor xmit_hash_policy layer2 miimon 100
	tc qdisc add dev top root tbf rate 2mbit burst 5k limit 50k
	socket-load send $far 80 60 >/dev/null &
	SAMPLING=--no-sampler measure -d 2
	expect 'links_top_speed_bits_per_s == 4000000' 'links_top_utilization > 0.9' \
		'verdict_code == "link_limited"' 'warns("uneven_bond")'
}

test_round_robin_fills_both_ports() {
	make_master bond mode balance-rr miimon 100
	SAMPLING=--no-sampler measure -- socket-load send $far 80 1 size=1000 pause_us=50
	expect 'rel_error(links_top_utilization, links_top_tx_bits_per_s / 200000000000) < 0.1'
}

test_a_bridge_that_has_tso_off_is_named() {
	defer restore_ports
	ip address flush dev eth0
	ip link add 'br;0' address 02:00:00:00:00:02 type bridge
	defer ip link delete 'br;0'
	ip link set eth0 master 'br;0'
	use_address 'br;0'
	ethtool -K 'br;0' tso off
	measure_sending $far
	expect 'limiting_link == "eth0" && offloads_tso_needs == "setting"'
	apply_change tso
	tso_is on 'br;0'
}

test_vxlan_that_the_kernel_segments_is_not_in_place() {
	ip link add ovl up type vxlan id 5 dstport 4789 remote $far
	defer ip link delete ovl
	ip address add 10.5.0.2/24 dev ovl
	peer ip link add ovl up type vxlan id 5 dstport 4789 remote 192.0.2.2
	defer peer ip link delete ovl
	peer ip address add 10.5.0.1/24 dev ovl
	measure_sending 10.5.0.1
	expect 'o_parts_ns_per_byte_segmentation > 0 && offloads_tso_needs == "purchase"' \
		'offloads_checksum_needs == "purchase"' '!warns("features_disagree")'
	ethtool -K ovl tx off >/dev/null
	measure_sending 10.5.0.1
	expect 'offloads_tso_standing != "in_place" && offloads_checksum_standing != "in_place"' \
		'warns("early_segmentation")'
	apply_change tso
	tso_is on ovl
}

# This qdisc splits every packet that is larger than its burst.
test_the_samples_overrule_the_flags() {
	tc qdisc add dev eth0 root tbf rate 10gbit burst 20k limit 2m
	defer tc qdisc del dev eth0 root
	tso_is on eth0
	measure_sending $far
	expect 'offloads_tso_standing != "in_place"' 'warns("features_disagree")'
}

test_ipv6_has_its_own_flag_and_the_peer_sets_the_mss() {
	defer restore_ports
	ip link set eth0 mtu 9001
	ip address add fd00:1::2/64 dev eth0 nodad
	ethtool -K eth0 tx-tcp6-segmentation off
	# These connections are too short for the sample of sockets.
	measure -- socket-load send fd00:1::1 80 $seconds writes=2
	expect 'offloads_tso_needs == "setting"' '!warns("features_disagree")' \
		'offloads_jumbo_standing == "no_use"'
}

test_a_port_in_a_pod_is_a_link() {
	local before

	move_to_pod eth1 $second.2
	ip netns exec pod ethtool -K eth1 tso off
	defer ip netns exec pod ethtool -K eth1 tso on
	before=$(received_by_peer tap1)
	measure_sending $second.1 ip netns exec pod
	echo "wire=$(($(received_by_peer tap1) - before))" | add_facts
	expect 'limiting_link == "pod/eth1" && offload_share == 1 && sigma > 0' '!warns("hidden_links")'
	expect_json "(.links[1].tx_bits_per_s / 8 * .interval_s / $(value wire) - 1 | fabs) < 0.05" report.json
	expect_command tso 'ip netns exec pod ethtool -K eth1 tso on'
	run 0 laws --no-sampler --json --link eth1 -d 0.01
	expect_json '[.links[].name] == ["pod/eth1"]'

	# Like the packaged services, this recorder may not enter a namespace.
	ip netns exec pod socket-load send $second.1 80 60 >/dev/null &
	run 0 setpriv --bounding-set -sys_admin --inh-caps -sys_admin \
		laws record --budget 100 --no-sampler -o file -d 1
	measure_file file
	expect 'limiting_link == "pod/eth1" && offload_share == 1' 'warns("closed_namespace")'
}

test_a_port_in_an_unnamed_namespace_is_found_among_others() {
	local n pod

	# Some kernels list only the first 134 of these.
	for n in {1..150}; do
		printf 'netns add n%d\nnetns set n%d auto\n' "$n" "$n"
	done | ip -batch -
	defer ip -all netns delete
	unshare -n sleep 600 &
	pod=$!
	wait_until matches sleep /proc/$pod/comm
	ip link set eth1 netns $pod
	nsenter -t $pod -n sh -ec "ip address add $second.2/24 dev eth1; ip link set eth1 up; ethtool -K eth1 tso off"
	measure_sending $second.1 nsenter -t $pod -n
	expect_command tso "nsenter --net=/proc/$pod/ns/net ethtool -K eth1 tso on"
	apply_change tso
	tso_is on eth1 nsenter -t $pod -n

	# A running laws must not keep the namespace alive, and the port away from the host.
	laws stat 0.05 >lines &
	wait_until has_lines lines 3
	kill $pod
	wait_until test -e /sys/class/net/eth1
}

test_a_port_that_cannot_be_read_is_not_taken_for_local_traffic() {
	# The host has no id for the second namespace, since it never sent a device there.
	ip netns add first
	ip netns add second
	defer ip -all netns delete
	ip link set eth1 netns first
	ip -n first link set eth1 netns second
	defer ip -n second link set eth1 netns 1
	ip -n second address add $second.2/24 dev eth1
	ip -n second link set eth1 up
	SAMPLING=--no-sampler measure_sending $second.1 ip netns exec second
	expect 'warns("hidden_links")' 'decision_purchase == "unknown"' 'verdict_code != "local_traffic"'
}

modprobe bonding max_bonds=0
modprobe -a bridge vxlan
# Frames from either port reach the same peer, but ARP would not survive that.
# shellcheck disable=SC2016 # for the peer's shell
peer bash -ec 'ip link set tap0 address 02:00:00:00:00:01; ip link set tap1 address 02:00:00:00:00:01
	echo 0 | tee /proc/sys/net/ipv4/conf/{all,tap1}/rp_filter >/dev/null
	ip address add 203.0.113.1/24 dev tap1
	ip address add fd00:1::1/64 dev tap0 nodad
	ip neighbour replace 192.0.2.2 lladdr 02:00:00:00:00:02 dev tap0' || exit
restore_ports
start_outside receive 80
run_tests
