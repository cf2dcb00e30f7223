# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Helpers for the exporter's suites, on the host and in guests.

# The word in the exporter's log that says that it has opened its port.
LISTENING=serving

# start_exporter [OPTION...]: listens on a free loopback port, unless the options name another.
start_exporter() {
	: >log
	laws-exporter --listen 0 "$@" 2>>log &
	exporter=$!
	wait_until grep -q "$LISTENING" log
	port=$(sed -n 's|.*:\([0-9]*\)/metrics$|\1|p' log)
}

stop_exporter() {
	kill "$exporter"
	wait "$exporter" || fail "the exporter ended with status $?: $(<log)"
}

# Sets $client to the descriptor of a new connection.
connect() {
	exec {client}<>"/dev/tcp/127.0.0.1/$port"
}

# ask REQUEST: sends the request, with backslash escapes expanded, and saves the reply in ./reply.
ask() {
	connect
	printf '%b' "$1" >&"$client"
	cat <&"$client" >reply
	exec {client}>&-
}

scrape() {
	ask 'GET /metrics HTTP/1.0\r\n\r\n'
	sed '1,/^\r$/d' reply >metrics
	grep -q '^laws_up ' metrics || fail "a scrape gave: $(<reply)"
}

# add_metrics [PREFIX]: adds laws_calls_total{transport="tcp",direction="tx"} as PREFIXcalls_tcp_tx.
add_metrics() {
	sed -nE 's/[{,][a-z]+="/_/g; s/["}]|_total//g; s|_/|_|g; s/ /=/; s/^laws_//p' metrics | add_facts_as "${1:-}"
}

# exports REGEX: scrapes, and looks for a line.
exports() {
	scrape
	grep -qE "$1" metrics
}
