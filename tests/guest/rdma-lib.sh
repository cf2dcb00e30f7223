# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Helpers for the RDMA suites. Sourcing this file sets up Soft-RoCE and loads the modules.

# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/owners-lib.sh"

export LAWS_RDMA_KO=${LAWS_KO%.ko}_rdma.ko

# kernel_client send|write|read COUNT SIZE [INSTRUCTIONS]
kernel_client() {
	echo "v0 1 $1 $2 $3 ${4:-0}" >/sys/module/laws_test_client/parameters/run
}
export -f kernel_client

# expect_one_sided tx|rx BYTES: for RDMA reads and writes, which the kernel does not see at the
# target. If Soft-RoCE has port counters, the report uses those, and they include the headers.
expect_one_sided() {
	expect "rdma_devices_rxe0_kernel_bytes_$1 == $2"
	if [ -e /sys/class/infiniband/rxe0/ports/1/hw_counters/sent_bytes ]; then
		expect 'rdma_devices_rxe0_bytes_source == "port"' \
			"payload_bytes_rdma_$1 >= $2 && payload_bytes_rdma_$1 < 1.15 * $2"
	else
		expect "payload_bytes_rdma_$1 == $2"
	fi
}

sent_packets() {
	cat /sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts
}

# Returns the guest to its state at boot, for the suites that follow.
stop_rdma() {
	rmmod laws_test_client laws_rdma && rdma link delete rxe0 && rdma link delete rxe1 &&
		ip link delete v0 && reload
}

defer stop_rdma
start-rxe || exit
[ -d /sys/module/laws_rdma ] || insmod "$LAWS_RDMA_KO" || exit
[ -d /sys/module/laws_test_client ] || insmod "${LAWS_KO%/*}/tests/kmod/laws_test_client.ko" || exit
