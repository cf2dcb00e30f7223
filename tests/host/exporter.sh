#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests the parts of laws-exporter that need no module.
# shellcheck source=tests/host/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/exporter-lib.sh
. "$root/tests/exporter-lib.sh"

test_wrong_usage_names_the_cause() {
	local words arguments

	while IFS='|' read -r words arguments; do
		# shellcheck disable=SC2086 # one word an argument
		run 2 laws-exporter $arguments
		expect_text err "^laws-exporter: .*$words"
	done <<-'END'
		unknown or ambiguous|--fast
		needs a value|--listen
		unexpected argument '9747'|9747
		write it as|--listen localhost
		write it as|--listen ::1:9747
		write it as|--listen http://localhost:9747
		up to 65535|--listen 127.0.0.1:65536
		end in .prom|--textfile laws.txt
		not a percentage|--budget 1s
		from 0.01 to 100|--budget 0
		from 0.1s to 5m|--interval 1h
		to 2000|--max-cgroups 2001
		not a network device|--listen 0 --link nowhere0
	END
	run 0 laws-exporter --version
	expect_text out '^laws-exporter [0-9]'
}

test_without_the_module_it_serves_and_says_why_once() {
	! module_is_loaded || skip "this machine has the module"
	start_exporter -i 0.1
	wait_until grep -q 'not loaded.*laws doctor' log
	# Observe for three more intervals, in which it must not repeat the message.
	sleep 0.3
	exports '^laws_up 0$'
	expect_text reply 'Content-Type: text/plain; version=0.0.4'
	expect_no_metric metrics laws_cpu_seconds_total laws_gamma
	run 1 laws-exporter --listen "$port"
	expect_text err 'already in use'
	stop_exporter
	[ "$(wc -l <log)" = 2 ]
}

test_each_request_gets_the_right_http_status() {
	local status request

	start_exporter
	while IFS='|' read -r status request; do
		ask "$request"
		expect_text reply "^HTTP/1.[01] $status"
		expect_no_metric reply laws_up
	done <<-'END'
		200|GET / HTTP/1.0\r\n\r\n
		200|HEAD /metrics HTTP/1.1\r\n\r\n
		404|GET /metric HTTP/1.0\r\n\r\n
		501|POST /metrics HTTP/1.0\r\nContent-Length: 0\r\n\r\n
		400|\x16\x03\x01\x02\x00\r\n\r\n
	END
	ask 'GET /metrics?name=x HTTP/1.1\r\nHost: localhost\r\n\r\n'
	expect_text reply laws_up
	stop_exporter
}

test_idle_and_broken_clients_do_not_block_a_scrape() {
	local i

	start_exporter -i 0.1
	for ((i = 0; i < 300; i++)); do
		connect
		case $((i % 4)) in
		1) printf 'GET /met' >&"$client" ;;
		2) printf 'GET /metrics HTTP/1.0\r\n\r\n' >&"$client" && exec {client}>&- ;;
		3) (printf 'GET / HTTP/1.0\r\nLong: %0100000d' 0 >&"$client") 2>/dev/null || true ;;
		esac
	done
	scrape
	find "/proc/$exporter/fd" -ignore_readdir_race -lname 'socket:*' >sockets
	has_lines sockets 1
	! has_lines sockets 135 || fail "the exporter has $(wc -l <sockets) sockets open"
	stop_exporter
}

test_the_textfile_is_complete_and_is_removed_on_exit() {
	run 1 laws-exporter --textfile nowhere/laws.prom
	expect_text err 'cannot write to nowhere/laws.prom'

	mkdir files
	(umask 077 && exec laws-exporter --textfile files/laws.prom -i 0.1 2>log) &
	exporter=$!
	wait_until test -e files/laws.prom
	expect_text files/laws.prom 'laws_up [01] .*laws_watched_seconds_total'
	[ "$(stat -c %a files/laws.prom)" = 644 ]

	mv files away
	wait_until grep -q 'cannot write' log
	mkdir files
	wait_until grep -q 'written again' log
	expect_no_text log "$LISTENING"
	stop_exporter
	rmdir files
}

run_tests
