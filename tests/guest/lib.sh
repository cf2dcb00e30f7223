# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Helpers for the suites that run in a guest. The suites of one boot may run in any order, so each
# must undo the changes that could affect another.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# These suites load and unload modules, which must never happen outside a guest.
if [ ! -e /.laws-vm ]; then
	echo "This suite runs only in a guest. Use: tools/vm $0" >&2
	exit 1
fi

# With LONG=1 some tests use larger counts.
: "${LONG:=0}"

# very_slow TEST...: these tests are skipped unless LONG=1.
very_slow() {
	skip_if "${LONG#1}" 'very slow; "make check-long" runs it, with LONG=1' "$@"
}

# measure [OPTION...] [-- COMMAND...]: replaces the facts with a report and the command's own counts.
# Reading the kernel's symbols takes seconds under emulation, so it samples only if SAMPLING is ''.
measure() {
	: >facts
	# shellcheck disable=SC2086 # it may be empty
	run 0 laws --json -o report.json ${SAMPLING---no-sampler} "$@"
	add_report report.json
	! matches '^[^ ]*=' out || add_facts <out
}

# Adds a report to the facts. If it covers the whole host, its states must add up to elapsed time.
add_report() {
	flatten-json <"$1" >flat || fail "$1 is not a JSON report"
	awk -F= '{ print } /^time_ns_/ { sum += $2 } END { printf "ledger_ns=%.0f\n", sum }' flat | add_facts
	matches '^scope_name=' flat || expect 'rel_error(ledger_ns, interval_s * cpus * 1000000000) < 0.001'
}

expect_exact_bytes() {
	expect 'tx > 0' 'payload_bytes_tcp_tx == tx' 'payload_bytes_tcp_rx == rx' \
		'lost_events_probes + lost_events_tasks + lost_events_exits == 0'
}

expect_exact_udp_bytes() {
	expect 'tx > 0' 'payload_bytes_udp_tx == tx' 'payload_bytes_udp_rx == rx' \
		'lost_events_probes + lost_events_tasks + lost_events_exits == 0'
}

# set_for_test FILE VALUE
set_for_test() {
	defer sh -c "echo $(<"$1") >$1"
	echo "$2" >"$1"
}

# wait_for_udp_port PORT [NAMESPACE]
wait_for_udp_port() {
	local tries

	for ((tries = 0; tries < 1000; tries++)); do
		[ -z "$(${2:+ip netns exec "$2"} ss -Hlun "sport = $1")" ] || return 0
		sleep 0.01
	done
	return 1
}
export -f wait_for_udp_port

# These two read the kernel's own lists of kprobes and ftrace hooks. It has no list of tracepoint
# probes, but one that was left on sched_switch would crash the guest when the module is unloaded.
# Between watches the module keeps one ftrace hook, on laws_parked, which nothing calls.
hooks_attached() {
	matches -v DISABLED /sys/kernel/debug/kprobes/list ||
		matches -v '^laws_parked ' /sys/kernel/tracing/enabled_functions
}

no_hooks() {
	! matches -v '^laws_parked ' /sys/kernel/debug/kprobes/list /sys/kernel/tracing/enabled_functions
}

# hold_watch [OPTION...]: starts a watcher, and returns when the first of its hooks is attached.
# shellcheck disable=SC2120 # the options are optional
hold_watch() {
	laws stat 1h "$@" >/dev/null 2>&1 &
	holder=$!
	wait_until hooks_attached
}

# A measurement starts only when every hook is attached.
wait_for_all_hooks() {
	laws --no-sampler -d 0.01 >/dev/null
}

release_watch() {
	kill "$holder"
	wait "$holder"
}

# A new directory in sysfs, with a new inode, appears each time that the module is loaded.
module_instance() {
	stat -c %i /sys/module/laws
}

# watch_throughout [OPTION...]: holds a watch for the whole suite, which saves each measurement a
# second or two. A test that reloads the module ends the watch, so the next test gets a new one.
# shellcheck disable=SC2120 # the options are optional
watch_throughout() {
	watch_options=("$@") watched_instance=$(module_instance)
	hold_watch "$@"
	defer release_watch
}

before_test() {
	[[ -n ${watched_instance:-} && $watched_instance != "$(module_instance)" ]] || return 0
	release_watch
	watched_instance=$(module_instance)
	hold_watch "${watch_options[@]}"
}

# The next test must not see the traffic or the watches of this one's processes.
after_test() {
	wait_until have_exited "-$1"
}

# start_iperf_peer: runs an iperf3 server at the NIC's other end, until the test or suite ends.
start_iperf_peer() {
	peer ip link set tap0 txqueuelen 20000
	# shellcheck disable=SC2016 # for the peer's shell
	defer peer kill "$(peer bash -c 'timeout 1800 iperf3 -s -i 0 >/dev/null 2>&1 & echo $!')"
	wait_until peer bash -c 'ss -Hltn "sport = 5201" | grep -q .'
	# The first run reads the programs from the host.
	timeout 60 iperf3 -c 192.0.2.1 -i 0 -n 128K >/dev/null
}

# unload_beside_a_reader MODULE: the kernel refuses while a dump is in progress, so this retries.
unload_beside_a_reader() {
	wait_until rmmod "$1" 2>/dev/null
}

# reload [PARAMETER...]
# shellcheck disable=SC2120 # the parameters are optional
reload() {
	! module_is_loaded || rmmod laws
	insmod "$LAWS_KO" "$@"
}

# Waits until the JSON lines in a file show a gap, and then a normal interval after it.
wait_for_gap_to_end() {
	wait_until matches '"gap"' "$1"
	wait_until awk 'END { exit /"gap"/ }' "$1"
}
