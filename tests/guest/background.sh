#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks that a report on a recording excludes constant background work. Run it with --icount, and
# boot with init_on_alloc=0: otherwise clearing pages raises the cost of a send by 40% in some runs.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# Records five levels of load, each for 20 intervals. With five, a would vary by 4%.
record_varying_load() {
	stream receive 7300 &
	run 0 laws record --budget 100 -o "$1" 50ms -- stream send 127.0.0.1 7300 32768 200 100000 5000 1500 900 650 500
	wait $!
	run 0 laws "$1" --json --link lo --link-speed 10G
	flatten-json <out | add_facts_as "$1_"
}

test_the_fit_excludes_a_constant_background_job() {
	record_varying_load alone
	# At real-time priority it gets its quarter of the CPU whatever the load.
	chrt -f 1 cpu-load 25 25 100000 >job &
	wait_until test -s job
	record_varying_load beside
	note "against a run without the job: a $(value 'percent(beside_a_ns_per_byte / alone_a_ns_per_byte - 1)')," \
		"o $(value 'percent(beside_o_ns_per_byte / alone_o_ns_per_byte - 1)'); the job's 0.25 CPUs read as" \
		"$(value 'sprintf("%.3f", beside_recording_background_cpus_a - alone_recording_background_cpus_a)')"
	expect 'rel_error(beside_a_ns_per_byte, alone_a_ns_per_byte) < 0.1' \
		'rel_error(beside_o_ns_per_byte, alone_o_ns_per_byte) < 0.1' \
		'beside_time_ns_app / beside_payload_bytes_tcp_tx > 1.5 * alone_time_ns_app / alone_payload_bytes_tcp_tx'
}

watch_throughout --by process
run_tests
