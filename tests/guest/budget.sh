#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests measurement in windows, which keeps laws within its budget. Run it with --icount, where the
# clock skips idle time.
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"
# shellcheck source=tests/exporter-lib.sh
. "$root/tests/exporter-lib.sh"

# The load makes 50 requests every 20 ms, over 200 connections.
start_load() {
	in_cgroup web chrt -b 0 request-load idlers 200 2500 >counts &
	load=$!
	wait_until test -s counts
	wait_until load_is_warm
}

# By then every connection has been used several times.
load_is_warm() {
	count_as warm
	[ "$(value 'warm_requests >= 2500')" = 1 ]
}

# count_as PREFIX: adds the load's own counts to the facts.
count_as() {
	local lines

	lines=$(wc -l <counts)
	kill -USR1 "$load"
	wait_until has_lines counts $((lines + 1))
	tail -n 4 counts | add_facts_as "$1_"
}

# While another watch keeps the hooks attached, windows are cheap and gaps are short.
test_windows_agree_with_continuous_measurement() {
	hold_watch --by process
	start_load
	measure --cgroup web -d 1
	mv facts all
	add_facts_as all_ <all

	start_exporter --budget 2.5 -i 1
	count_as before
	run 0 laws record -o day --budget 2.5 --no-sampler --json --by cgroup 2 -d 50
	count_as after
	scrape
	stop_exporter
	kill "$load"
	release_watch

	laws stat day --json --by cgroup | cmp - out
	laws day --json --cgroup web | flatten-json | add_facts
	add_metrics metric_
	echo "sent_per_s=$(value '128 * (after_requests - before_requests) / (after_now_ns - before_now_ns) * 1000000000')" | add_facts
	note "watched $(value 'percent(watched_s / interval_s)'): gamma $(value 'percent(gamma / all_gamma - 1)')," \
		"o $(value 'percent(o_ns_per_byte / all_o_ns_per_byte - 1)'), bytes $(value 'percent(payload_bytes_per_s / 2 / sent_per_s - 1)')"
	expect 'warns("windows") && watched_s < 0.8 * interval_s' \
		'rel_error(gamma, all_gamma) < 0.05' \
		'rel_error(o_ns_per_byte, all_o_ns_per_byte) < 0.05' \
		'rel_error(payload_bytes_per_s, 2 * sent_per_s) < 0.05' \
		'rel_error(payload_bytes_tcp_tx / watched_s, sent_per_s) < 0.05'
	expect 'metric_windows > 1 && metric_watched_seconds < 0.8 * metric_covered_seconds' \
		'rel_error(metric_cgroup_payload_bytes_web_tx / metric_covered_seconds, sent_per_s) < 0.05'
}

# Without preemption, the scheduler charges a varying part of klawsd's time to the tasks that wait for it.
test_other_laws_programs_are_not_the_application() {
	# shellcheck disable=SC2016 # for the inner shell
	local script='for _ in 1 2 3; do "$@"; done >/dev/null; exec chrt -b 0 exchange pingpong 2000 40000'
	local preempt=/sys/kernel/debug/sched/preempt model

	model=$(grep -oP '\(\K\w+' $preempt)
	echo full >$preempt
	hold_watch
	laws --no-sampler --by process -- chrt -b 0 exchange pingpong 10 >/dev/null
	measure -- bash -c "$script" - /bin/true
	mv facts alone
	measure -- bash -c "$script" - laws --no-sampler --by process -d 0.01
	release_watch
	echo "$model" >$preempt
	add_facts_as alone_ <alone
	note "application time against the load's alone: $(value 'percent(a_ns_per_byte / alone_a_ns_per_byte - 1)');" \
		"with measuring counted in: $(value 'percent((time_ns_app + time_ns_kernel) / (alone_time_ns_app + alone_time_ns_kernel) - 1)')"
	expect_exact_bytes
	expect 'time_ns_app + time_ns_kernel > 1.5 * (alone_time_ns_app + alone_time_ns_kernel)' \
		'rel_error(a_ns_per_byte, alone_a_ns_per_byte) < 0.2' '!warns("bystanders")'
}

# The scheduler's count of the time that the module's thread has taken, in nanoseconds.
thread_time() {
	cut -d ' ' -f 1 "/proc/$(pgrep -x klawsd)/schedstat"
}

is_on_standby() {
	[ "$(steer-watch <<<watches)" = '0 OK' ]
}

# Two readings a second cost several times the minimum budget, which is 0.25% of a CPU. On 6.1 a gap
# between windows can last 440 s, and the run must contain two.
test_an_idle_host_stays_within_the_minimum_budget() {
	local before TIMEFORMAT=$'user=%U\nsystem=%S'

	before=$(thread_time)
	{ time run 0 laws record -o day --no-sampler 0.5 -d 1200; } 2>facts &
	wait_until hooks_attached
	WAIT_LIMIT=1200 WAIT_STEP=10 wait_until is_on_standby
	wait $!
	expect_text err 'within its budget'
	echo "thread=$(($(thread_time) - before))" | add_facts
	laws stat day --json >lines
	echo "gaps=$(grep -c '"windows"' lines)" | add_facts
	note "$(value gaps) gaps; the reader and attaching took $(value 'percent((user + system + thread / 1000000000) / 1200)') of the CPU"
	# The first window runs before any budget has accrued, so 0.6 s is allowed for it.
	# How many windows fit depends on their cost, but a gap lasts at least 10 s.
	expect 'gaps >= 2 && gaps <= 1200 / 10' 'user + system + thread / 1000000000 < 0.0025 * 1200 + 0.6'
	# The time after the last window is unknown.
	head -n -1 lines >whole
	expect_no_warning whole unwatched gap
	expect_no_warning lines gap
}

test_measurement_is_continuous_when_it_fits_the_budget() {
	run 0 laws record -o day --no-sampler -d 3m
	laws day --json | flatten-json | add_facts
	expect 'rel_error(recording_known_s, 180) < 0.01' '!warns("windows")' \
		'rel_error(watched_s, interval_s) < 0.001'
}

test_a_reload_is_a_gap() {
	laws record -o day --no-sampler --json 2 >lines &
	wait_until test -s lines
	unload_beside_a_reader laws
	reload
	wait_for_gap_to_end lines
	exchange bulk 100 | add_facts
	kill $!
	wait $!
	laws stat day --json | cmp - lines
	tail -n 1 lines | flatten-json | add_facts
	expect 'payload_bytes_tcp_tx > 0 && payload_bytes_tcp_tx <= tx'
}

test_stat_prints_no_line_until_a_window_has_been_measured() {
	hold_watch
	# If hooks were still being attached, that cost would determine the length of the gap.
	wait_for_all_hooks
	laws stat 0.2 --budget 1 --json >lines &
	# The gap's length is random.
	WAIT_LIMIT=200 WAIT_STEP=10 wait_until grep -qs '"windows"' lines
	kill $!
	wait $!
	release_watch
	head -n -1 lines >whole
	expect_no_warning whole unwatched gap
	grep -m 1 '"windows"' whole | flatten-json | add_facts
	note "a line stood for $(value interval_s) s, of which $(value watched_s) were watched"
	expect 'interval_s > 10 + watched_s' 'watched_s >= 1'
}

slow test_other_laws_programs_are_not_the_application
very_slow test_an_idle_host_stays_within_the_minimum_budget
very_slow test_stat_prints_no_line_until_a_window_has_been_measured
run_tests
