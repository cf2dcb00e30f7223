#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests a guest that was booted with "nohz_full=1 preempt=full threadirqs".
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

test_the_boot_options_took_effect() {
	expect_text /sys/devices/system/cpu/nohz_full '^1 $'
	expect_text /sys/kernel/debug/sched/preempt '\(full\)'
	grep -q '^irq/' /proc/[0-9]*/comm
}

ticks_on_cpu_1() {
	awk -v key="$1" '$1 == "LOC:" { print key "=" $3 }' /proc/interrupts
}
export -f ticks_on_cpu_1

# No hook fires on this CPU, so all of its time is in the state that is current at the reading.
test_a_busy_tickless_cpu_counts_as_application_time() {
	# Warm up: while one emulated CPU spins, the other is slow to read files.
	measure -- bash -c 'ticks_on_cpu_1 before; sleep 0'
	taskset -c 1 bash -c ': >spinning; while :; do :; done' &
	wait_until test -e spinning
	measure --cpus 1 -- bash -c 'ticks_on_cpu_1 before; sleep 3; ticks_on_cpu_1 after'
	note "$(value 'after - before') ticks in $(value interval_s) s; app: $(value '100 * time_ns_app / ledger_ns')%"
	expect 'after - before < 5 * interval_s' 'time_ns_app > 0.99 * ledger_ns'
}

test_bytes_are_exact_on_a_tickless_cpu() {
	measure --cpus 1 -- taskset -c 1 exchange pingpong 1000
	expect_exact_bytes
	expect 'time_ns_tcp_send > 0 && time_ns_tcp_recv > 0 && time_ns_net_rx > 0'
}

watch_throughout
run_tests
