#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests laws-exporter with the real module. Run it with --icount.
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"
# shellcheck source=tests/exporter-lib.sh
. "$root/tests/exporter-lib.sh"

metrics_meet() {
	add_metrics
	[ "$(value "$1")" = 1 ]
}

scrape_meets() {
	scrape
	metrics_meet "$1"
}

# This test reads the textfile, because a scrape would add to the traffic.
test_counters_are_exact_and_survive_a_module_reload() {
	local round

	laws-exporter --textfile laws.prom --budget 100 -i 1 2>log &
	exporter=$!
	ln -s laws.prom metrics
	for round in 1 2; do
		wait_until grep -qs '^laws_up 1' metrics
		(in_cgroup web exchange bulk 100) | add_facts
		# The counters appear only after the first interval.
		wait_until grep -q '^laws_payload_bytes_total' metrics
		wait_until matches '^laws_payload_bytes_total' metrics
		wait_until metrics_meet "payload_bytes_tcp_rx >= $round * rx"
		expect "payload_bytes_tcp_tx == $round * tx" \
			"cgroup_payload_bytes_web_rx == $round * rx"
		unload_beside_a_reader laws
		wait_until grep -q '^laws_up 0' metrics
		add_metrics away_
		cp metrics away
		insmod "$LAWS_KO"
		expect 'away_payload_bytes_tcp_tx == payload_bytes_tcp_tx'
		expect_no_metric away laws_gamma
	done
	expect_text log 'loaded.*available again.*loaded'
	expect_removed_by laws.prom stop_exporter
}

has_sampled() {
	exchange bulk 300 >/dev/null
	exports '^laws_change_|"few_samples"'
}

test_it_samples_even_if_the_module_is_loaded_later() {
	rmmod laws
	start_exporter --budget 100 -i 1 --link lo
	wait_until grep -q loaded log
	insmod "$LAWS_KO"
	wait_until has_sampled
	stop_exporter
}

test_it_listens_on_loopback_and_needs_its_capability() {
	run 4 timeout 600 setpriv --bounding-set -net_admin laws-exporter
	expect_text err 'serving http://127.0.0.1:9747/metrics.*CAP_NET_ADMIN'
	laws-exporter 2>log &
	exporter=$! port=9747
	wait_until grep -q serving log
	[ "$(ss -Hltn | awk '{ print $4 }')" = 127.0.0.1:9747 ]
	wait_until exports '^laws_up 1'
	expect_text metrics 'laws_budget_ratio 0.01 '
	stop_exporter
	no_hooks
}

test_slow_clients_are_dropped_and_do_not_delay_scrapes() {
	local begun slow

	start_exporter --budget 100 -i 1
	wait_until exports '^laws_up 1'
	begun=$SECONDS
	connect
	connect
	slow=$client
	scrape
	trap '' PIPE
	while ((SECONDS - begun < 60)) && { printf G >&"$slow"; } 2>/dev/null; do
		sleep 0.5
	done
	echo "lasted=$((SECONDS - begun))" | add_facts
	expect_no_output ss -Htn state established sport = "$port"
	scrape
	add_metrics
	expect 'lasted >= 19 && lasted < 30' 'covered_seconds > 18'
	stop_exporter
}

# scrape_often COUNT: scrapes until the total reaches COUNT. Every scrape must succeed.
scrape_often() {
	while ((scrapes < $1)); do
		wrk -t 1 -c 2 -d 1s "http://127.0.0.1:$port/metrics" >out
		# wrk adds a line to these eight for each kind of error.
		! has_lines out 9 || fail "$(<out)"
		scrapes=$((scrapes + $(awk '/requests in/ { print $1 }' out)))
	done
}

# Each update briefly takes more memory, by an amount that varies. So a leak shows best in the least
# of several readings.
memory_as() {
	for _ in {1..12}; do
		cat "/proc/$exporter/status"
		sleep 0.2
	done | awk '/^VmRSS/ && (!rss || $2 < rss) { rss = $2 } /^VmHWM/ { hwm = $2 }
		END { print "rss_kb=" rss; print "hwm_kb=" hwm }' | add_facts_as "$1_"
}

test_many_cgroups_stay_within_the_cap_and_in_bounded_memory() {
	local count=$((LONG ? 1000 : 120)) total=$((LONG ? 10000 : 1)) scrapes=0 processes

	start_exporter --budget 100 -i 1
	wait_until exports '^laws_up 1'
	mkdir $cgroups/many
	mkfifo hold
	many-processes idle $count $cgroups/many <hold >ready &
	processes=$!
	exec 5>hold
	wait_until test -s ready
	scrape
	add_metrics ready_
	WAIT_STEP=1 wait_until scrape_meets 'covered_seconds > ready_covered_seconds + 2'
	awk '/^laws_cgroup_.*cgroup="/ { series++ } /^laws_cgroup_payload.*"rx"/ { rx += $2 }
		/^laws_/ && !/^laws_(change|card)_/ { all++ }
		END { print "series=" series; print "cgroups_rx=" rx; print "all=" all }' metrics | add_facts
	expect 'series == 4 * 101' 'all < series + 60' 'cgroups_rx == payload_bytes_tcp_rx' \
		"cgroups_rx >= $count * 100"

	scrape_often $((total / 10))
	memory_as early
	scrape_often $total
	memory_as late
	note "$count cgroups: $(value all) series; $(value early_rss_kb) KiB, then $(value late_rss_kb) after" \
		"$scrapes scrapes, and at most $(value late_hwm_kb)"
	expect 'late_hwm_kb * 1024 < 30000000'
	if ((LONG)); then
		expect 'late_rss_kb < early_rss_kb + 256'
		# The first exporter's watch keeps the rows alive. The second measures in windows,
		# which needs one more copy of the rows.
		kill -STOP "$exporter"
		(
			start_exporter -i 1
			WAIT_LIMIT=1200 WAIT_STEP=100 wait_until scrape_meets 'windows > 2'
			add_metrics windows_
			memory_as windows
			stop_exporter
		)
		kill -CONT "$exporter"
		note "in $(value windows_windows) windows, at most $(value windows_hwm_kb) KiB"
		expect 'windows_windows > 2' 'windows_hwm_kb * 1024 < 30000000'
	fi
	stop_exporter
	exec 5>&-
	wait $processes
}

# Warm up: with --icount, the first start of a program can take minutes of guest time, while its
# file is read from the host.
for program in laws-exporter ss wrk many-processes exchange rmmod modprobe; do
	$program --version >/dev/null 2>&1
done
slow test_many_cgroups_stay_within_the_cap_and_in_bounded_memory
run_tests
