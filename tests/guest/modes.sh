#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# For a guest booted with "nohz_full=1 preempt=full threadirqs", before the suites that check figures.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

test_the_modes_are_in_force() {
	expect_text /sys/devices/system/cpu/nohz_full '^1 $'
	expect_text /sys/kernel/debug/sched/preempt '\(full\)'
	grep -q '^irq/' /proc/[0-9]*/comm
}

ticks_on_cpu_1() {
	awk -v key="$1" '$1 == "LOC:" { print key "=" $3 }' /proc/interrupts
}
export -f ticks_on_cpu_1

# No hook fires there, so all of its time is in the interval that is still open when it is read.
test_a_busy_cpu_without_a_tick_is_all_application() {
	# Once one emulated CPU spins the other is slow to read files, so read them first.
	measure -- bash -c 'ticks_on_cpu_1 before; sleep 0'
	taskset -c 1 bash -c ': >spinning; while :; do :; done' &
	wait_until test -e spinning
	measure --cpus 1 -- bash -c 'ticks_on_cpu_1 before; sleep 3; ticks_on_cpu_1 after'
	note "$(value 'after - before') ticks in $(value interval_s) s; app: $(value '100 * time_ns_app / ledger_ns')%"
	expect 'after - before < 5 * interval_s' 'time_ns_app > 0.99 * ledger_ns'
}

test_bytes_are_exact_on_that_cpu() {
	measure --cpus 1 -- taskset -c 1 exchange pingpong 1000
	expect_exact_bytes
	expect 'time_ns_tcp_send > 0 && time_ns_tcp_recv > 0 && time_ns_net_rx > 0'
}

watch_throughout
run_tests
