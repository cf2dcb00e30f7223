#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests the parts of laws-rdma that need no adapter.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

PATH=$root/build/sanitized:$PATH
export LC_ALL=C.UTF-8

# Timings in which a send takes 100 ns to post, the clock 20 ns to read, and RTT(p) has a knee at 4.
write_timings() {
	jq -n --arg device "${1:-mlx5_0}" '{kind: "rdma_timings", schema: 1, device: $device,
		software: false, shared_host: false, wait: "poll", peers: 12, message_bytes: 8,
		clock_ns: 20, series: [{transport: "rc_write", inline: true, timings: [range(1; 13) |
			{peers: ., sends_ns: [100 * . + 20], receives_ns: [50 * . + 20],
			round_trip_ns: [3020 + 200 * (. - 1) + 900 * ([. - 4, 0] | max)]}]}]}' >timings
}

test_wrong_usage_names_the_cause() {
	local words arguments

	while IFS='|' read -r words arguments; do
		# shellcheck disable=SC2086 # split into one argument per word
		run 2 laws-rdma $arguments
		expect_text err "^laws-rdma: .*$words"
	done <<-'END'
		no command was given|
		unknown command 'lob'|lob
		unknown or ambiguous option --fast|lop --fast
		--peers needs a value|lop --peers
		address of this host|serve
		address of a peer|lop
		takes one address|channel 127.0.0.1 127.0.0.2
		port must be a number|lop 127.0.0.1:70000
		HOST:PORT|lop [::1
		--peers does not apply to 'laws-rdma serve'|serve 127.0.0.1 --peers 3
		at least 3 peers|lop 127.0.0.1 --peers 2
		from 1 to 64|lop 127.0.0.1 --peers 65
		more addresses than --peers|barrier 127.0.0.1 127.0.0.2 --peers 1
		from 1 to 4194304|channel 127.0.0.1 --max-size 5M
		K is 1024|channel 127.0.0.1 --max-size 1.5K
		--max-size is too small|channel 127.0.0.1 --min-size 8KiB --max-size 4kB
		choose from: basic, piggyback|channel 127.0.0.1 --designs basic,fast
		whole percentages|channel 127.0.0.1 --hit-rates 90
		choose from: event, poll|lop 127.0.0.1 --wait spin
		at least 1s|lop 127.0.0.1 --timeout 10ms
		four times the DSCP|lop 127.0.0.1 --traffic-class 256
		from 0 to 15|serve 127.0.0.1 --service-level=-1
		give -o FILE|profile 127.0.0.1
		the same file|lop --from file -o file
		--rounds does not apply to 'laws-rdma lop --from'|lop --from file --rounds 9
		not both|lop 127.0.0.1 --from file
	END
}

test_no_device_is_a_clear_error() {
	! compgen -G '/sys/class/infiniband_verbs/uverbs*' >/dev/null || skip "this machine has an RDMA device"
	run 1 laws-rdma serve 127.0.0.1:0
	expect_text err 'no RDMA device; load the adapter'
	echo old >page
	run 1 laws-rdma profile 127.0.0.1:0 -o profile --html page
	expect_text err 'no RDMA device'
	expect_not_created profile
	[ "$(<page)" = old ]
}

test_the_server_refuses_a_wildcard_address() {
	run 1 timeout 10 laws-rdma serve 0.0.0.0:0
	expect_text err 'is a wildcard address'
}

test_saved_timings_are_fitted() {
	write_timings
	run 0 laws-rdma lop --from timings --json
	expect_json '.warnings == [] and (.lop.series[0] | (.send.lambda1_ns | round) == 100 and
		(.round_trip | [.first_ns, .slope_ns, .knee, .extra_slope_ns] | map(round)) ==
		[3000, 200, 4, 900] and .round_trip.logp_error > 0.1)'
	run 0 laws-rdma lop --from timings
	expect_text out 'rc_write inline 3 0.2 4 0.9 '
	run 1 laws-rdma lop --from timings -o /dev/full
	expect_text err 'No space left'
}

test_damaged_timings_are_refused() {
	local change words

	write_timings
	while IFS='#' read -r words change; do
		jq "$change" timings >changed
		run 1 laws-rdma lop --from changed
		expect_text err "cannot use changed: .*$words.*laws-rdma lop --save"
	done <<-'END'
		has 2 entries#.series[0].timings |= .[:2]
		"peers" is 11#.series[0].timings |= reverse
		"round_trip_ns" has 2 entries#.series[0].timings[3].round_trip_ns += [1]
		"sends_ns" is -5#.series[0].timings[0].sends_ns = [-5]
		'tcp' is unknown#.series[0].transport = "tcp"
		"kind" is missing#.series
	END
}

test_laws_refuses_a_wrong_profile_before_it_measures() {
	write_timings
	run 1 laws report --profile timings
	expect_text err "^laws: cannot use timings: its kind is 'rdma_timings'.*laws-rdma profile -o"
	run 1 laws --profile absent
	expect_text err 'No such file'
}

test_special_characters_in_a_device_name_are_escaped() {
	write_timings $'<script>"\e[2J'
	run 0 laws-rdma lop --from timings --html page
	expect_no_text out $'\e'
	expect_no_text page '<script|nan|https?:'
	expect_text page '&#60;script&#62;'
	[ "$(grep -c '<circle' page)" = $((4 * 12)) ]
}

test_laws_does_not_link_to_the_verbs_libraries() {
	ldd "$root/build/laws" >out
	expect_text out libjson-c
	expect_no_text out 'verbs|rdmacm'
}

test_only_laws_links_libkmod() {
	ldd "$root/build/laws" >out
	expect_text out libkmod
	ldd "$root/build/laws-rdma" "$root/build/laws-exporter" >out
	expect_no_text out libkmod
}

run_tests
