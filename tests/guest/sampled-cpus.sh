#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests which CPUs are sampled. Run it with two CPUs.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

SAMPLING=''
online=/sys/devices/system/cpu/cpu1/online

# Under emulation the shares are biased, but a CPU without samples would show no network time at all.
# CPU 0 spins, so that it cannot be the source of CPU 1's figures.
expect_cpu_1_sampled_after() {
	measure --no-module --cpus 1 -- bash -c "$1; sleep 1
		taskset 1 timeout 2 bash -c 'while :; do :; done' &
		taskset 2 timeout 2 exchange bulk 1000000000 >/dev/null; wait"
	expect 'cpus <= 1' 'time_ns_tcp_send + time_ns_tcp_recv > 0.2 * 1000000000' \
		'payload_bytes_tcp_tx > 0'
}

test_a_cpu_that_is_added_is_sampled() {
	defer bash -c "echo 1 >$online"
	echo 0 >$online
	expect_cpu_1_sampled_after "echo 1 >$online"
}

test_a_cpu_that_is_brought_back_is_sampled() {
	expect_cpu_1_sampled_after "echo 0 >$online; echo 1 >$online"
}

run_tests
