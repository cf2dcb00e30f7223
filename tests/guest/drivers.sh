#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks that all of a NIC driver's work is network overhead. Run it with --icount and any --driver,
# with or without --iommu.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# This sender does next to nothing but send. It takes the number of seconds.
# shellcheck disable=SC2016 # for the inner shell
send=(sh -c 'timeout "$0" iperf3 -c 192.0.2.1 -i 0 >/dev/null 2>&1; [ $? = 124 ]')

measure_sender() {
	measure -- "${send[@]}" 0.12
	echo "kernel_share=$(value 'time_ns_kernel / (ledger_ns - time_ns_idle)')" | add_facts
	note "kernel $(value 'percent(kernel_share)') and net_irq" \
		"$(value 'percent(time_ns_net_irq / (ledger_ns - time_ns_idle))') of the busy time;" \
		"gamma $(value gamma)"
	expect 'payload_bytes_tcp_tx > 1000000' 'kernel_share < 0.02' 'time_ns_net_irq > 0'
}

# The module is not attached while perf samples.
test_network_overhead_agrees_with_perf() {
	measure_sender
	perf record -q -a -g --kernel-callchains -e cpu-clock -c 99991 --no-buildid --no-bpf-event --synth no \
		-o perf.data -- "${send[@]}" 0.12
	perf script -i perf.data -F comm,ip,sym | awk -f "$root/tests/guest/classify.awk" | add_facts
	note "network overhead is $(value 'percent(1 / (1 + gamma))') of the busy time, and" \
		"$(value 'percent(network_samples / busy_samples)') of perf's $(value busy_samples) samples"
	expect 'busy_samples > 500' 'rel_error(1 / (1 + gamma), network_samples / busy_samples) < 0.05'
}

# These handlers only wake a thread, and schedule nothing on their own CPU.
test_the_interrupts_of_threaded_napi_are_overhead() {
	set_for_test /sys/class/net/eth0/threaded 1
	measure_sender
}

slow test_network_overhead_agrees_with_perf
start_iperf_peer
run_tests
