#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Software iWARP carries RDMA over TCP, and each byte must count once. Only the debug kernel has it.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

address=198.51.100.1

start_siw() {
	modprobe -a dummy ib_uverbs rdma_ucm siw
	ip link add siw-net type dummy
	ip address add $address/24 dev siw-net
	ip link set siw-net up
	rdma link add siw0 type siw netdev siw-net
	insmod "${LAWS_KO%.ko}_rdma.ko"
}

# Both ends are on this host. Data counts once, and each command and reply counts as both sent and
# received.
test_nvme_over_siw_counts_as_rdma_and_not_as_tcp() {
	local blocks=50

	measure -- dd if="$disk" of=/dev/null bs=64k count=$blocks iflag=direct status=none
	echo "data=$((blocks * 65536))" | add_facts
	note "$(value data) bytes read: RDMA sent $(value payload_bytes_rdma_tx)," \
		"TCP $(value 'payload_bytes_tcp_tx + payload_bytes_tcp_rx')"
	expect 'payload_bytes_rdma_tx >= data' \
		"payload_bytes_rdma_tx <= data + 128 * ($blocks + 5)" \
		'payload_bytes_tcp_tx + payload_bytes_tcp_rx == 0' 'time_ns_rdma_soft > 0' \
		'time_ns_tcp_send + time_ns_tcp_recv == 0' \
		'!warns("missing_hooks") && !warns("unseen_calls")'
}

test_concurrent_tcp_traffic_is_counted_exactly() {
	measure -- bash -c "dd if=$disk of=/dev/null bs=64k count=50 iflag=direct status=none &
		transfer plain; wait"
	expect_exact_bytes
	expect 'payload_bytes_rdma_tx >= 50 * 65536'
}

start_siw && disk=$(start-nvme rdma) || exit
watch_throughout
run_tests
