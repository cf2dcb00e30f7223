#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests SR-IOV on an igb NIC: the PF eth0, and its virtual functions eth1 and eth2.
# shellcheck source=tests/guest/links-lib.sh
. "$(dirname "$0")/links-lib.sh"

far=192.0.2.1

test_a_pf_and_its_vfs_are_one_link_even_in_a_pod() {
	local before

	move_to_pod eth2 192.0.2.4
	ip netns exec pod ethtool -K eth2 tso off
	defer ip netns exec pod ethtool -K eth2 tso on
	ip address add 198.51.100.2/24 dev eth1
	defer ip address flush dev eth1
	ip link set eth1 up
	wait_until matches 1 /sys/class/net/eth1/carrier
	wait_until ip netns exec pod grep -q 1 /sys/class/net/eth2/carrier

	before=$(received_by_peer tap0)
	measure --link-speed 100G -- bash -c "socket-load send $far 80 $seconds & socket-load send 198.51.100.1 80 $seconds &
		ip netns exec pod socket-load send $far 80 $seconds; wait; sleep 0.5"
	echo "wire=$(($(received_by_peer tap0) - before))" | add_facts
	note "bytes against the peer's count: $(value 'percent(links_eth0_tx_bits_per_s / 8 * interval_s / wire - 1)')"
	expect 'links_length == 1 && offload_share == 1' \
		'rel_error(links_eth0_tx_bits_per_s / 8 * interval_s, wire) < 0.05' \
		'!warns("bytes_from_links") && !warns("bytes_disagree") && !warns("features_disagree")'
	expect_command tso 'ip netns exec pod ethtool -K eth2 tso on'
}

modprobe igbvf
echo 2 >/sys/class/net/eth0/device/sriov_numvfs || exit
wait_until test -e /sys/class/net/eth2
wait_until matches 1 /sys/class/net/eth0/carrier
echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore
peer ip address add 198.51.100.1/24 dev tap0
start_outside receive 80
run_tests
