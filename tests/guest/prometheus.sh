#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Debian's Prometheus runs outside the guest, and scrapes it while nginx is under load.
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"
# shellcheck source=tests/exporter-lib.sh
. "$root/tests/exporter-lib.sh"

: "${PROMETHEUS:?"make check-prometheus" runs this}"
monitoring=$root/tools/monitoring

# outside SCRIPT [ARGUMENT...]: runs the script on the peer, in the suite's directory there.
outside() {
	local script=$1
	shift

	peer env -C "$outside" PATH="$PROMETHEUS:$PATH" bash -ec "$script" - "$@"
}

# query_at QUERY TIME: prints one value per line.
query_at() {
	# shellcheck disable=SC2016 # for the peer's shell
	outside 'promtool query instant -o json --time "$2" http://127.0.0.1:9090 "$1" | jq -r ".[].value[1]"' "$@"
}

# Starting a program in this guest costs enough application time to matter. Prometheus therefore
# starts after laws has measured for longer than the exporter's interval, and is queried for a
# moment just before the end. The exporter and the scrapes keep their usual intervals, because laws
# counts them as an application.
# shellcheck disable=SC2016 # for the peer's shell
scrape_and_measure() {
	outside 'printf "%s\n" "$@" >config.yml' 'global: {scrape_interval: 15s, evaluation_interval: 1s}' \
		"rule_files: [$monitoring/rules.yml]" \
		"scrape_configs: [{job_name: laws, static_configs: [{targets: ['192.0.2.2:$port']}]}]"
	outside 'echo $(($(date +%s) + 240)) >ended
		(sleep 15; exec timeout 600 prometheus --config.file config.yml --storage.tsdb.path data \
			--web.listen-address 127.0.0.1:9090) >log 2>&1 & echo $! >>pids'
	measure -d 240
}

compare_with_laws() {
	echo "rule_$1=$(query_at "instance:laws_$1:rate15m" "$ended")" | add_facts
	note "$1: $(value "rule_$1") by the rules and $(value "$1") by laws, $(value "percent(rule_$1 / $1 - 1)")"
	expect "rel_error(rule_$1, $1) < 0.02"
}

expect_data() {
	query_at "$1" "$ended" >values || fail "$1: $(<values)"
	grep -qE '^[0-9]' values || fail "no data for $1"
}

# shellcheck disable=SC2016 # for the peer's shell, and Grafana's variables
test_rules_and_dashboard_on_a_real_scrape() {
	local query queries=0 ended

	(in_cgroup web start-nginx)
	outside 'timeout 600 wrk -t 1 -c 8 -d 600s http://192.0.2.2/large >/dev/null 2>&1 &
		echo $! | tee wrk.pid >>pids'
	start_exporter --listen 192.0.2.2:0 --budget 100
	scrape_and_measure
	ended=$(outside 'cat ended')
	outside 'kill $(cat wrk.pid)'
	echo "exporter_cpus=$(query_at 'deriv(laws_own_cpu_seconds_total{part="exporter"}[15m])' "$ended")" | add_facts
	note "the exporter, which only laws counts in a, took $(value 'percent(exporter_cpus)') of a CPU"
	compare_with_laws gamma
	compare_with_laws sigma
	compare_with_laws cpus_freed
	echo "gauge=$(query_at laws_gamma "$ended")" | add_facts
	expect 'rel_error(gauge, gamma) < 0.1'

	outside 'jq -r ".. | .expr? // empty" "$1" | sed "s/\$job/laws/g; s/\$instance/.*/g; s/\$__range/1h/g;
		s/\$change/tso/g; s/\$card/tls/g"' \
		"$monitoring/dashboard.json" >queries
	while read -r query; do
		expect_data "$query"
		queries=$((queries + 1))
	done <queries
	[ $queries = "$(grep -c '"expr"' "$monitoring/dashboard.json")" ]
	expect_data "$(<"$monitoring/would-gain.promql")"
	# The scrapes are too short for the query's own step.
	expect_data "$(sed s/7d:15m/7d:/ "$monitoring/rank-changes.promql")"
	for query in $(outside 'sed -n "s/.*record: //p" "$1"' "$monitoring/rules.yml"); do
		expect_data "$query"
	done
	note "$queries dashboard queries, both supplied queries, and every rule gave data"

	outside 'busybox wget -qO metrics "$1"; promtool check metrics <metrics' "http://192.0.2.2:$port/metrics"
	stop_exporter
}

# shellcheck disable=SC2016 # for the peer's shell
test_promtool_accepts_the_rules_and_their_results() {
	outside 'promtool check rules --lint-fatal "$1" && promtool test rules "$2"' \
		"$monitoring/rules.yml" "$root/tests/fixtures/rules-test.yml"
}

# shellcheck disable=SC2016 # for the peer's shell
test_node_exporter_serves_the_textfile() {
	mkdir files
	laws-exporter --textfile files/laws.prom --budget 100 -i 1 &
	exporter=$!
	wait_until grep -qs '^laws_up 1' files/laws.prom
	(in_cgroup $'odd "name\\ \xce' exchange bulk 100) >/dev/null
	wait_until grep -qs odd files/laws.prom
	outside 'mkdir files; printf "%s\n" "$1" >files/laws.prom; promtool check metrics <files/laws.prom
		timeout 600 prometheus-node-exporter --web.listen-address 127.0.0.1:9100 --collector.disable-defaults \
			--collector.textfile --collector.textfile.directory files >node.log 2>&1 & echo $! >>pids
		timeout 60 sh -c "until busybox wget -qO metrics http://127.0.0.1:9100/metrics; do sleep 0.2; done" 2>/dev/null
		grep -qx "node_textfile_scrape_error 0" metrics && grep -q "^laws_cgroup.*odd" metrics
		[ "$(grep -c ^laws_ metrics)" = "$(grep -c ^laws_ files/laws.prom)" ]' "$(<files/laws.prom)"
	stop_exporter
}

# shellcheck disable=SC2016 # for the peer's shell
stop_outside() {
	outside 'for pid in $(cat pids); do
			! kill "$pid" 2>/dev/null || timeout 30 tail --pid="$pid" -s 0.1 -f /dev/null || true
		done; rm -rf "$PWD"'
}

outside=$(peer mktemp -d) || exit
defer stop_outside
watch_throughout --by process
run_tests
