# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the guest's suites share.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# These suites load and unload modules, which must never happen outside a guest.
if [ ! -e /.laws-vm ]; then
	echo "run this in a guest: tools/vm $0" >&2
	exit 1
fi

# Some counts are smaller unless this is 1.
: "${LONG:=0}"

# measure [OPTION...] [-- COMMAND...]: remembers the report, and the command's own counts.
# Reading the kernel's symbols takes seconds under emulation, so it samples only if SAMPLING is ''.
measure() {
	: >facts
	# shellcheck disable=SC2086 # it may be empty
	run 0 laws --json -o report.json ${SAMPLING---no-sampler} "$@"
	add_report report.json
	add_facts <out
}

# Every report on the whole host is checked for the first invariant.
add_report() {
	flatten-json <"$1" >flat
	add_facts <flat
	awk -F= '/^time_ns_/ { sum += $2 } END { printf "ledger_ns=%.0f\n", sum }' flat | add_facts
	expect 'has("scope_name") || rel_error(ledger_ns, interval_s * cpus * 1000000000) < 0.001'
}

expect_exact_bytes() {
	expect 'tx > 0' 'payload_bytes_tcp_tx == tx' 'payload_bytes_tcp_rx == rx' \
		'lost_events_probes + lost_events_tasks + lost_events_exits == 0'
}

# By the kernel's own lists. It keeps none for tracepoints, but a probe left on sched_switch would
# crash the guest as soon as the module is unloaded.
hooks_attached() {
	grep -qv DISABLED /sys/kernel/debug/kprobes/list ||
		grep -qv '^laws_parked ' /sys/kernel/tracing/enabled_functions
}

# Between watches ftrace is kept ready on a function of the module's that nothing calls.
no_hooks() {
	! grep -qv '^laws_parked ' /sys/kernel/debug/kprobes/list /sys/kernel/tracing/enabled_functions
}

# Keeps the hooks attached, which saves each measurement a second or two.
# shellcheck disable=SC2120 # options are optional
hold_watch() {
	laws stat 1h "$@" >/dev/null 2>&1 &
	holder=$!
	wait_until hooks_attached
}

release_watch() {
	kill "$holder"
	wait "$holder"
}

# shellcheck disable=SC2120 # the parameters are optional
reload() {
	rmmod laws
	insmod "$LAWS_KO" "$@"
}
