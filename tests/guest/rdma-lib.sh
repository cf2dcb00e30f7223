# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the RDMA suites share. Sourcing it sets up Soft-RoCE and loads the modules.

# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/owners-lib.sh"

export LAWS_RDMA_KO=${LAWS_KO%.ko}_rdma.ko

# kernel_client send|write|read COUNT SIZE [INSTRUCTIONS]
kernel_client() {
	echo "v0 1 $1 $2 $3 ${4:-0}" >/sys/module/laws_test_client/parameters/run
}
export -f kernel_client

start-rxe || exit
[ -d /sys/module/laws_rdma ] || insmod "$LAWS_RDMA_KO" || exit
[ -d /sys/module/laws_test_client ] || insmod "${LAWS_KO%/*}/tests/kmod/laws_test_client.ko" || exit
