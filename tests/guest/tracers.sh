#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Runs other tracers on the functions that laws hooks, and switches tracing off during a
# measurement.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

tracing=/sys/kernel/tracing
kprobes=/sys/kernel/debug/kprobes/enabled

expect_right_figures() {
	expect_exact_bytes
	expect 'calls_tcp_tx == 600 && calls_tcp_rx == 600' 'connections_incoming == 1' \
		'time_ns_tcp_send > 0 && time_ns_tcp_recv > 0 && time_ns_net_rx > 0' \
		'!warns("missing_hooks") && !warns("unseen_calls")'
}

perf_counts() {
	awk -F, '$3 ~ /:/ { sub(/.*:/, "", $3); print $3 "=" $1 }' perf.csv | add_facts_as perf_
}

# perf attaches before laws in one run, and after it in the other. Its counts must be right too.
test_perf_on_the_same_functions() {
	local perf=(perf stat -a "-x," -o perf.csv -e "probe:sends,probe:sent,probe:received"
		-e "irq:softirq_entry,sched:sched_switch" --)

	printf '%s\n' 'p:probe/sends inet_sendmsg' 'r:probe/sent inet_sendmsg' \
		'r:probe/received inet_recvmsg' >$tracing/kprobe_events
	measure -- "${perf[@]}" exchange pingpong 300
	perf_counts
	expect_right_figures
	expect 'perf_sends == 600 && perf_sent == 600 && perf_received == 600'

	: >facts
	run 0 "${perf[@]}" laws --json -o report.json -- exchange pingpong 300
	: >$tracing/kprobe_events
	add_report report.json
	add_facts <out
	perf_counts
	expect_right_figures
	expect 'perf_sends == 600 && perf_sent == 600 && perf_received == 600'
}

test_bpftrace_on_the_same_functions() {
	command -v bpftrace >/dev/null || skip "bpftrace is not installed"
	grep -q ' bpf_prog_load$' /proc/kallsyms || skip "this kernel has no BPF"

	# shellcheck disable=SC2016 # bpftrace's own variable
	measure -- bpftrace -o traced -c "$(command -v exchange) pingpong 300" -e '
		kprobe:inet_sendmsg { @sends = count(); }
		kretprobe:inet_recvmsg { @received = sum(retval); }'
	tr -d '@ ' <traced | tr : = | add_facts_as bpf_
	expect_right_figures
	expect 'bpf_sends == 600 && bpf_received == rx'
}

test_the_function_graph_tracer_on_the_same_functions() {
	grep -qw function_graph $tracing/available_tracers || skip "this kernel has no such tracer"
	echo inet_sendmsg inet_recvmsg inet_accept inet_release >$tracing/set_ftrace_filter
	echo function_graph >$tracing/current_tracer
	measure -- exchange pingpong 300
	echo "traced=$(grep -c ' inet_sendmsg()' $tracing/trace)" | add_facts
	echo nop >$tracing/current_tracer
	: >$tracing/set_ftrace_filter
	expect_right_figures
	expect 'traced == 600'
}

# switched_off FILE COMMAND: COMMAND runs after FILE is set to 0, in the middle of a measurement.
# Either the figures are right, or laws says that they are not.
switched_off() {
	local status=0

	laws --json -o report.json -- bash -c "echo 0 >$1; exchange pingpong 300; $2" >out 2>err ||
		status=$?
	echo 1 >"$1"
	if [ $status != 0 ]; then
		expect_text err 'cannot hook.*(ftrace_enabled|kprobes/enabled)'
		note "no report; laws names the switch"
		return
	fi
	add_report report.json
	add_facts <out
	if [ "$(value 'warns("missing_hooks") || warns("unseen_calls")')" = 1 ]; then
		note "the report warns: $(sed -n 's/^warnings_.*_code=//p' facts | grep -E 'hooks|unseen' | xargs)"
	else
		expect_right_figures
		note "bytes and calls are exact"
	fi
}

test_ftrace_switched_off_in_a_measurement() { switched_off /proc/sys/kernel/ftrace_enabled true; }
test_kprobes_switched_off_in_a_measurement() { switched_off $kprobes true; }
test_kprobes_switched_off_and_on_again() { switched_off $kprobes "echo 1 >$kprobes"; }

test_tracefs_switched_off() {
	echo 0 >$tracing/tracing_on
	measure -- bash -c "echo 0 >$tracing/events/enable; exchange pingpong 300"
	echo 1 >$tracing/tracing_on
	expect_right_figures
}

run_tests
