#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks the sample of sockets against connections of a known kind, whose peers are outside the guest.
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"

export far=192.0.2.1

# receive_inside CGROUP PORT [OPTION...]: runs a receiver in the guest until the test ends.
receive_inside() {
	in_cgroup "$1" socket-load receive "${@:2}" >"ready$2" &
	wait_until test -s "ready$2"
}

# impair NETEM_ARGUMENT...: affects what the guest sends, until the test ends.
impair() {
	tc qdisc add dev eth0 root netem "$@"
	defer tc qdisc del dev eth0 root
}

test_http_is_nearby_but_not_ready_for_rdma() {
	measure -- socket-load send $far 80 2 mss=1012 pause_us=5000
	# The timestamp option takes 12 bytes of each segment.
	expect 'payload_bytes_tcp_tx == tx' 'peers_explained_share > 0.7 && peers_explained_share < 1.01' \
		'peers_protocol == "HTTP"' 'peers_nearby_share == 1' 'peers_rdma_ready_share == 0' \
		'peers_tls_share + peers_ktls_tx_share + peers_loss_limited_share == 0' \
		'peers_peer_limited_share < 0.2' 'peers_mss_bytes == 1000'
}

test_only_the_bytes_of_the_interval_count_and_local_ones_do_not() {
	socket-load send $far 443 60 size=1000 pause_us=5000 &
	exchange pingpong 100000000 >/dev/null &
	# This connection has moved far more than the other, but is idle during the measurement.
	exec 3<>/dev/tcp/$far/80
	head -c 20000000 /dev/zero >&3
	measure -d 1
	expect 'abs(peers_explained_share - 1) < 0.1' 'peers_tls_share == 1' 'local_bytes_tcp_tx > 0'
}

test_a_slow_reader_is_the_limit() {
	socket-load send $far 9001 60 &
	# The reader does not limit the first megabytes, which only fill the buffers.
	sleep 1
	measure -d 2
	expect 'peers_peer_limited_share > 0.8' 'peers_loss_limited_share == 0' 'is_null("peers_protocol")'
}

test_packet_loss_is_the_limit_and_a_far_peer_is_not_ready_for_rdma() {
	impair delay 10ms loss 5%
	socket-load send $far 2049 60 &
	measure -d 3
	expect 'peers_loss_limited_share > 0.8' 'peers_peer_limited_share == 0' \
		'peers_protocol == "NFS"' 'peers_nearby_share + peers_rdma_ready_share == 0'
}

test_ktls_and_its_version_and_direction() {
	modprobe tls
	measure -- socket-load send $far 80 2 tls=12 pause_us=5000
	expect 'peers_tls_share == 1' 'peers_ktls_tx_share == 1' \
		'peers_ktls_rx_share + peers_ktls_13_share + peers_ktls_hw_tx_share == 0'
	measure -- socket-load send $far 80 2 tls=13 pause_us=5000
	expect 'peers_ktls_tx_share == 1' 'peers_ktls_13_share == 1'
}

# The relay sends the records back, so half of the bytes are encrypted and half are decrypted.
test_ktls_for_receiving_is_counted_apart() {
	modprobe tls
	start_outside relay 9002 192.0.2.2
	receive_inside tls 9002 tls=13
	socket-load send $far 9002 60 tls=13 size=4000 pause_us=10000 &
	measure -d 2
	expect 'abs(peers_ktls_tx_share - 0.5) < 0.1 && abs(peers_ktls_rx_share - 0.5) < 0.1' \
		'peers_ktls_13_share == 1'
}

test_ipv6_sockets_are_sampled() {
	peer ip address replace fd00::1/64 dev tap0 nodad
	ip address replace fd00::2/64 dev eth0 nodad
	socket-load send fd00::1 443 60 size=3000 pause_us=10000 &
	socket-load send $far 80 60 size=1000 pause_us=10000 &
	measure -d 2
	expect 'abs(peers_explained_share - 1) < 0.15' 'abs(peers_tls_share - 0.75) < 0.1'
}

test_sockets_of_another_namespace_leave_the_peers_unknown() {
	ip netns add pod
	defer ip netns del pod
	ip link add pod0 link eth0 netns pod type macvlan
	ip -n pod address add 192.0.2.3/24 dev pod0
	ip -n pod link set pod0 up
	socket-load send $far 443 60 size=1000 pause_us=10000 &
	measure -- ip netns exec pod socket-load send $far 80 1 size=9000 pause_us=10000
	expect 'peers_explained_share > 0 && peers_explained_share < 0.5' 'is_null("peers_tls_share")'
}

# The kernel is both the host and the target, and the relay outside makes each remote to the other.
test_both_ends_of_nvme_over_tcp_are_ready_for_rdma() {
	local disk

	disk=$(start-nvme tcp 192.0.2.2 $far)
	defer sh -c 'echo 1 >/sys/class/nvme/nvme0/delete_controller'
	measure -- dd if="$disk" of=/dev/null bs=64k count=100 iflag=direct status=none
	expect 'payload_bytes_tcp_tx > 100 * 65536 && payload_bytes_tcp_rx > 100 * 65536' \
		'abs(peers_explained_share - 1) < 0.02' 'peers_rdma_ready_share > 0.98' \
		'peers_protocol == "NVMe/TCP"'
}

test_short_connections_leave_the_peers_unknown() {
	measure -- socket-load send $far 80 1 size=1000 writes=1
	expect 'peers_explained_share < 0.5' 'is_null("peers_nearby_share") && is_null("peers_tls_share")'
}

test_a_heavy_socket_is_found_among_many_idle_ones() {
	socket-load hold 10000 >held &
	wait_until matches ready held
	socket-load send $far 443 60 pause_us=20000 &
	measure -d 2
	expect 'abs(peers_explained_share - 1) < 0.15' 'peers_tls_share == 1'
}

test_a_recording_keeps_each_cgroups_evidence_and_no_address() {
	in_cgroup web socket-load send $far 443 60 size=3000 pause_us=10000 &
	in_cgroup plain/worker socket-load send $far 80 60 size=1000 pause_us=10000 &
	run 0 laws record -o both.laws -d 2 --budget 100 --no-sampler
	measure_file both.laws
	expect 'abs(peers_tls_share - 0.75) < 0.1'
	measure_file both.laws --cgroup /web
	expect 'peers_tls_share == 1'
	measure_file both.laws --cgroup /plain
	expect 'peers_tls_share == 0' 'peers_protocol == "HTTP"'
	measure_file both.laws --pid $!
	expect 'payload_bytes_tcp_tx > 0' 'is_null("peers_tls_share")'

	# The address as text, in either byte order, and as the numbers that a recording would store.
	od -An -v -tx1 both.laws | tr -d '\n' >bytes
	expect_text bytes ' 2f 77 65 62'
	expect_no_text bytes ' 31 39 32 2e 30 2e 32| c0 00 02 01| 01 02 00 c0| 82 88 80 80 18| 80 83 90 10'
}

test_without_the_module() {
	socket-load send $far 443 60 pause_us=5000 &
	run 0 laws --no-module --json -d 2
	flatten-json <out | add_facts
	expect 'abs(peers_explained_share - 1) < 0.15' 'peers_tls_share == 1'
}

start_outside receive 80
start_outside receive 443
start_outside receive 2049
start_outside receive 9001 pause_us=30000
start_outside relay 4420 192.0.2.2
watch_throughout
slow test_ktls_for_receiving_is_counted_apart
slow test_ipv6_sockets_are_sampled
slow test_sockets_of_another_namespace_leave_the_peers_unknown
run_tests
