#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks application time (a) and network overhead (o) against independent measures. Run it with
# --icount, where one nanosecond is one instruction.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# SCHED_BATCH keeps added work from changing the pattern of task switches.
chrt -b -p 0 $$
# Warm up: the first run of a program reads files and patches static keys.
exchange pingpong 100 >/dev/null
laws -d 0.01 >/dev/null

# check_added_work KIND REQUESTS INSTRUCTIONS
check_added_work() {
	hold_watch
	measure -- exchange "$1" "$2" 0
	mv facts plain
	measure -- exchange "$1" "$2" "$3"
	release_watch
	add_facts_as plain_ <plain
	echo "rise=$(value '(a_ns_per_byte - plain_a_ns_per_byte) * (tx + rx)')" | add_facts
	note "increase in a against the added work: $(value 'percent(rise / instructions - 1)');" \
		"o moved $(value 'percent(o_ns_per_byte / plain_o_ns_per_byte - 1)')"
	expect 'rel_error(rise, instructions) < 0.02' \
		'rel_error(o_ns_per_byte, plain_o_ns_per_byte) < 0.03'
}

test_added_work_raises_only_application_time_in_ping_pong() { check_added_work pingpong 3000 20000; }
test_added_work_raises_only_application_time_in_bulk() { check_added_work bulk 600 200000; }

test_frequent_readings_do_not_raise_application_time() {
	hold_watch --by process
	# The load runs across both measurements, because its start-up would add 4% to a.
	exchange pingpong 100000000 >/dev/null &
	# Both measurements use the sampler, because its interrupts count in a.
	SAMPLING='' measure --by process -d 0.6
	mv facts seldom
	run 0 laws record -o often --budget 100 0.1 -d 0.6
	kill $!
	release_watch
	laws often --json --by process | flatten-json | add_facts
	add_facts_as seldom_ <seldom
	note "a with ten readings a second: $(value 'percent(a_ns_per_byte / seldom_a_ns_per_byte - 1)');" \
		"laws took $(value 'percent(rows_laws_time_ns_app / rows_exchange_time_ns_app)') of the load's time"
	expect 'rows_laws_time_ns_app > 0.1 * rows_exchange_time_ns_app' \
		'rel_error(a_ns_per_byte, seldom_a_ns_per_byte) < 0.03'
	expect '!warns("bystanders")'
	# If the reader's time were subtracted from the wrong interval, that interval's gamma would
	# be low.
	expect 'recording_gamma_p10 > 0.85 * recording_gamma_p50'
}

test_softirq_time_of_other_protocols_is_separated() {
	measure -- transfer others
	expect 'softirq_not_tcp_share > 0.99'
	echo "udp_ns=$(value time_ns_net_rx)" >udp
	measure -- bash -c 'transfer others & exchange pingpong 100; wait'
	add_facts <udp
	expect 'rel_error(softirq_not_tcp_share * time_ns_net_rx, udp_ns) < 0.1' \
		'softirq_not_tcp_share < 0.6'
}

without_module() {
	rmmod laws
	"$@"
	insmod "$LAWS_KO"
}

# The workload keeps the one CPU busy, so its elapsed time is its cost.
check_total_cost() {
	without_module exchange "$@" >bare
	measure -- exchange "$@"
	add_facts_as bare_ <bare
	echo "ratio=$(value '(a_ns_per_byte + o_ns_per_byte) * (tx + rx) / bare_elapsed_ns')" | add_facts
	note "a + o against the cost with no module: $(value 'percent(ratio - 1)')"
	expect 'rel_error(ratio, 1) < 0.03'
}

test_total_cost_matches_a_run_without_the_module_in_ping_pong() { check_total_cost pingpong 6000; }
test_total_cost_matches_a_run_without_the_module_in_bulk() { check_total_cost bulk 800; }

# Connect and accept learn their peer partway through, so a tick before then leaves a little remote time.
test_the_time_of_loopback_connections_is_local() {
	measure -- transfer connections 6
	note "local share of tcp_conn: $(value 'percent(local_time_ns_tcp_conn / time_ns_tcp_conn)')"
	expect 'local_time_ns_tcp_conn > 0.99 * time_ns_tcp_conn' 'warns("per_connection_cost")'
}

profile() {
	perf record -q -a -g -e cpu-clock -c 99991 --no-buildid --no-bpf-event -o perf.data -- \
		exchange "$@" >/dev/null
	perf script -i perf.data -F comm,ip,sym | awk -f "$root/tests/guest/classify.awk" >sampled
	exchange "$@" >bare
}

compare_with_perf() {
	without_module profile "$@"
	measure -- exchange "$@"
	add_facts <sampled
	add_facts_as bare_ <bare
	echo "perf_o=$(value 'network_samples / busy_samples * bare_elapsed_ns / (tx + rx)')" | add_facts
	note "o against perf's $(value busy_samples) call graphs: $(value 'percent(o_ns_per_byte / perf_o - 1)')"
	expect 'busy_samples > 1500' 'rel_error(o_ns_per_byte, perf_o) < 0.1'
}

test_network_overhead_agrees_with_perf_in_ping_pong() { compare_with_perf pingpong 5000 20000; }
test_network_overhead_agrees_with_perf_in_bulk() { compare_with_perf bulk 700 150000; }

slow test_added_work_raises_only_application_time_in_bulk
slow test_network_overhead_agrees_with_perf_in_bulk
slow test_network_overhead_agrees_with_perf_in_ping_pong
slow test_frequent_readings_do_not_raise_application_time
run_tests
