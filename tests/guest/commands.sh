#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests the commands that measure a live host.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

test_without_traffic() {
	measure -d 0.5 --link-speed 10G
	expect 'verdict_code == "no_traffic"' 'warns("no_traffic")' 'payload_bytes_tcp_tx == 0' \
		'is_null("gamma") && is_null("sigma") && is_null("benefit") && is_null("cpus_freed")' \
		'is_null("a_ns_per_byte") && is_null("o_ns_per_byte") && is_null("benefit_high")'
	run 0 laws -d 0.5
	expect_text out 'no traffic'
	expect_no_text out '(^|[^a-z])(nan|inf)([^a-z]|$)'
}

test_no_gain_is_predicted_for_loopback_traffic() {
	measure --link-speed 10G --nic-rate 100G -- exchange bulk 500
	expect 'offload_share == 0' 'benefit == 0 && benefit_high == 0 && cpus_freed == 0' \
		'gamma > 0' 'verdict_code == "local_traffic"' 'warns("local_traffic")'
}

test_loopback_can_be_treated_as_a_link() {
	measure --link lo --link-speed 1000G -- exchange bulk 1000
	expect 'offload_share == 1' \
		'rel_error(benefit, (1 + gamma) / (gamma > sigma ? gamma : sigma) - 1) < 0.001' \
		'rel_error(links_lo_utilization, tx * 8 / interval_s / 1000000000000) < 0.05'

	measure --link lo -- exchange bulk 300
	expect 'is_null("sigma") && is_null("benefit")' \
		'rel_error(benefit_high, 1 / gamma) < 0.001' 'warns("unknown_link_speed")'
	expect_text report.json '--link-speed'

	measure --link lo --link-speed 1M -- exchange bulk 300
	expect 'is_null("sigma") && is_null("links_lo_speed_bits_per_s")' \
		'warns("nominal_link_speed")'
}

test_polling_gets_no_prediction() {
	measure --link lo --link-speed 10G -- transfer spin
	expect_exact_bytes
	expect 'is_null("gamma") && is_null("benefit")' 'verdict_code == "polling"'
}

test_the_cpus_option_limits_what_is_counted() {
	measure --cpus 1 -- taskset -c 1 exchange pingpong 1000
	expect_exact_bytes
	expect 'cpus == 1' '!warns("work_outside_cpus")'
	measure --cpus 0,2 -- taskset -c 1 exchange pingpong 1000
	expect 'cpus == 2' 'payload_bytes_tcp_tx == 0' 'warns("work_outside_cpus")'
	run 2 laws --cpus 0,9
	expect_text err 'CPU 9'
}

test_a_hotplugged_cpu_counts_only_while_online() {
	local switch=/sys/devices/system/cpu/cpu2/online

	measure -- bash -c "echo 0 >$switch; exchange pingpong 500; sleep 2; echo 1 >$switch"
	expect_exact_bytes
	expect 'cpus > 3 && cpus < 3.5'
	measure -d 0.5 --cpus 2
	expect 'cpus == 1'
}

test_one_saturated_cpu_gives_a_warning() {
	taskset -c 1 exchange pingpong 100000000 >/dev/null &
	wait_until grep -q . /proc/$!/task/$!/children
	measure -d 1 --link lo --link-speed 10G
	expect 'warns("one_cpu_full")' 'verdict_code == "spread_the_load"'
}

test_a_failed_command_still_gets_a_report() {
	run 1 laws --json -- bash -c 'exchange pingpong 100; exit 9'
	expect_text err 'tx=12800.*failed with status 9'
	add_report out
	expect 'payload_bytes_tcp_tx == 12800'

	run 1 laws -o new -- no-such-program
	expect_text err 'cannot run.*no-such-program'
	expect_not_created new
}

test_stat_prints_one_line_per_interval() {
	exchange pingpong 100000000 >/dev/null &
	LANG=C run 0 laws stat 0.3 3 --link lo --link-speed 1G
	[ "$(grep -vc "^  - " out)" = 5 ]
	expect_text out 'gamma sigma.* Mb/s'
	run 0 laws stat --json 300ms 2
	[ "$(wc -l <out)" = 2 ]
	tail -n 1 out >last
	add_report last
	expect 'gamma > 0'
}

test_special_characters_in_a_link_name_are_escaped() {
	local name=$'a"\e[1m\xce<b>'

	busybox ip link add "$name" type dummy
	busybox ip link set "$name" up
	run 0 laws -d 0.1 --json --link "$name"
	busybox ip link delete "$name"
	flatten-json <out >flat
	grep -qF '_name=a"\x1b[1m\xce<b>' flat
}

test_a_terminal_shows_progress_and_ctrl_c_reports() {
	local progress=Measuring

	LANG=C.UTF-8 tmux -S socket new-session -d -x 100 -y 40 \
		'trap : INT; laws -d 10m; echo "status $?"; sleep 60'
	wait_for_screen "$progress: [1-9]"
	exchange pingpong 500 >/dev/null
	press C-c
	wait_for_screen status
	tmux -S socket kill-server
	expect_text screen 'Do.not.buy.*γ [0-9].*status 0'
	expect_no_text screen "$progress"
}

test_a_signal_is_forwarded_to_the_command_and_a_report_is_printed() {
	local status=0

	laws -- bash -c 'touch started; exec sleep 600' >out 2>err &
	wait_until test -e started
	kill $!
	wait $! || status=$?
	[ $status = 1 ]
	expect_text out 'no traffic'
	expect_text err 'killed by a signal'
}

watch_throughout
run_tests
