#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks that CPU time adds up and is charged to the right state. The plans run this suite with 1
# and 4 CPUs, and on PREEMPT_RT.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

sum_error() {
	note "sum of states against elapsed time x CPUs: $(value 'percent(ledger_ns / (interval_s * cpus * 1000000000) - 1)')"
}

test_states_add_up_when_idle() {
	measure -d 2
	expect "cpus == $(nproc)" 'interval_s >= 2 && interval_s < 3' 'watched_s == interval_s' \
		'time_ns_idle > 0.9 * ledger_ns' 'time_ns_tcp_send + time_ns_tcp_recv == 0'
	sum_error
}

test_states_add_up_under_load() {
	measure -- bash -c 'exchange bulk 1000 >/dev/null & exchange pingpong 3000 && wait $!'
	expect 'time_ns_tcp_send > 0 && time_ns_tcp_recv > 0 && time_ns_tcp_conn > 0' \
		'time_ns_net_rx > 0 && time_ns_app > 0' 'interval_s * 1000000000 > elapsed_ns' \
		'self_ns > 0 && self_ns < 0.2 * ledger_ns' \
		'payload_bytes_tcp_tx == tx + 1000 * 65536' \
		'payload_bytes_tcp_rx == rx + 1000 * 65536' \
		'lost_events_probes + lost_events_tasks + lost_events_exits == 0' \
		'lost_events_unseen_steps == 0' '!warns("missing_hooks")'
	sum_error
}

# The measurement lasts a whole number of periods. Starting laws can push a few milliseconds of the
# load across its first edge, so it lasts long enough for that not to matter.
test_a_load_busy_30_percent_reads_70_percent_idle() {
	cpu-load 30 100 >load &
	wait_until test -s load
	measure -d 3
	note "idle: $(value 'sprintf("%.2f", 100 * time_ns_idle / ledger_ns)')%"
	expect 'abs(time_ns_idle / ledger_ns - 0.7) < 0.01'
}

# In real time a guest's CPUs wait for the machine outside, so the load is not what was asked for. The
# kernel's own counts are then the truth. Its idle time leaves out every interrupt, so it is a lower
# bound, and the time that the load did not use is an upper one.
test_idle_time_is_what_the_kernel_counted() {
	cpu-load 30 2000 >load &
	wait_until test -s load
	# shellcheck disable=SC2016 # for the inner shell
	measure -- bash -c 'for at in first last; do
		read -r -a host </proc/stat && read -r -a load </proc/$0/stat
		printf "%s_idle=%d\n%s_load=%d\n" $at $((host[4] + host[5])) $at $((load[13] + load[14]))
		[ $at = last ] || sleep 8
	done' $!
	# Procfs counts in hundredths of a second on both architectures.
	echo tick=10000000 | add_facts
	echo "low=$(value '(last_idle - first_idle) * tick / ledger_ns')" | add_facts
	echo "high=$(value '1 - (last_load - first_load) * tick / ledger_ns')" | add_facts
	note "idle: $(value 'percent(time_ns_idle / ledger_ns)'); the kernel's bounds: $(value 'percent(low)') and $(value 'percent(high)')"
	expect 'low > 0.3 && high < 0.9' 'time_ns_idle / ledger_ns > low - 0.01' 'time_ns_idle / ledger_ns < high + 0.01'
}

test_receive_work_is_overhead_wherever_it_runs() {
	measure -- exchange pingpong 3000
	expect 'packets_rx >= 6000' 'local_time_ns_net_rx > 0.9 * time_ns_net_rx' \
		'time_ns_net_rx > 0.3 * time_ns_tcp_send'
}

test_a_blocked_receiver_adds_no_overhead() {
	measure -- transfer slow
	expect_exact_bytes
	expect 'interval_s > 3' 'time_ns_tcp_recv < 0.01 * 3000000000'
	note "tcp_recv over 3 s asleep: $(value 'time_ns_tcp_recv / 1000000') ms"
}

watch_throughout
if [ -n "$LAWS_ICOUNT" ]; then
	skip_if yes 'it is for guests in real time' test_idle_time_is_what_the_kernel_counted
else
	skip_if yes 'it needs the clock of --icount' test_a_load_busy_30_percent_reads_70_percent_idle
fi
run_tests
