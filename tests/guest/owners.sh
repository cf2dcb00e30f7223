#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks that rows add up to the host, and that each owner is charged for its own work. It needs two
# CPUs.
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"

# A server in one cgroup and its client in another, over loopback.
run_server_and_client() {
	(in_cgroup app/server service server ::1 7000 5000) &
	(in_cgroup app/client service client ::1 7000 5000 500 >/dev/null) && wait $!
}
export -f run_server_and_client

test_each_view_adds_up_with_exact_bytes() {
	measure --by cgroup -- bash -c run_server_and_client
	expect_rows_add_up
	add_row /app/server
	expect 'row_payload_bytes_tcp_tx == tx && row_payload_bytes_tcp_rx == rx' \
		'row_call_sizes_tcp_tx_0_min_bytes == 4096 && row_call_sizes_tcp_tx_0_count == 500' \
		'row_connections_incoming == 1 && row_connections_outgoing == 0' \
		'row_kind == "cgroup"' 'row_time_ns_net_rx > 0.3 * time_ns_net_rx' \
		'row_o_estimated_share > 0' 'row_gamma > 0'

	measure --by process -- transfer pipe
	expect_rows_add_up
	add_row transfer
	expect 'row_payload_bytes_tcp_tx == tx && row_payload_bytes_tcp_rx == rx' 'row_pid > 1' \
		'row_cgroup == "/"'

	measure --by device -- bash -c run_server_and_client
	expect_rows_add_up
	add_row lo
	expect 'row_payload_bytes_tcp_tx == tx + rx' 'row_time_ns_tcp_send == time_ns_tcp_send'
}

test_a_cgroup_scope_includes_only_its_descendants() {
	mkdir -p $cgroups/app $cgroups/apple
	(in_cgroup apple exchange pingpong 100000000) &
	wait_until matches . /proc/$!/task/$!/children
	measure --by process -d 0.2
	expect 'rows_exchange_cgroup == "/apple"'
	measure --cgroup /sys/fs/cgroup/app/ --by process -- bash -c run_server_and_client
	expect_rows_add_up
	expect 'scope_name == "/app"' 'payload_bytes_tcp_tx == tx + rx' 'warns("estimated_share")' \
		'time_ns_idle == 0' 'gone("rows_exchange_name")'
	measure --cgroup server -- bash -c run_server_and_client
	expect 'scope_name == "/app/server"' 'payload_bytes_tcp_tx == tx'
	run 2 laws --cgroup nowhere
	expect_text err "'nowhere' is not in /sys/fs/cgroup"
}

test_a_pid_scope_counts_only_that_process() {
	exchange pingpong 100000000 &
	service server 127.0.0.1 7001 300 >counts &
	measure --pid $! -- bash -c 'service client 127.0.0.1 7001 300 200 >/dev/null; wait_until test -s counts'
	add_facts <counts
	expect "scope_pid == $!" 'payload_bytes_tcp_tx == tx && payload_bytes_tcp_rx == rx'
	run 2 laws --pid 4000000
	expect_text err '4000000, which is not a running process'
}

# The limits suite checks the verdict, on a clock by which the quota is enforced on time.
test_a_cpuset_and_a_quota_are_limits() {
	mkdir -p $cgroups/small
	echo 1 >$cgroups/small/cpuset.cpus
	echo '20000 100000' >$cgroups/small/cpu.max
	start_service small/inner
	measure -d 1.5 --cgroup small/inner --link lo --link-speed 100G
	expect 'cpus == 1 && quota_cpus == 0.2' 'limit_before == "quota" && warns("quota")'
}

test_a_restarted_service_is_one_row() {
	# shellcheck disable=SC2016 # for the inner shell
	measure --by cgroup -- bash -c 'for _ in 1 2 3; do (in_cgroup again exchange pingpong 10); rmdir $cgroups/again; done'
	add_row /again
	expect 'row_payload_bytes_tcp_tx == 3 * tx'
	[ "$(grep -c '^rows_/again_name=' flat)" = 1 ]
	measure --by cgroup -d 0.1
	expect 'gone("rows_/again_name")'
}

test_short_lived_processes_are_counted_in_their_cgroup() {
	local count=$((LONG ? 20000 : 3000))

	measure --by cgroup -- bash -c "in_cgroup churn many-processes serial $count"
	expect_rows_add_up
	add_row /churn
	add_row '(overflow)' over_
	expect 'row_payload_bytes_tcp_tx == tx && row_payload_bytes_tcp_rx == rx' \
		'over_cpu_utilization < 0.01 * cpu_utilization'
	note "$count of them; worst sum: $(value 'percent(worst_sum)'); overflow: $(value 'percent(over_cpu_utilization / cpu_utilization)')"

	# The rows of the processes that exited must be free for reuse.
	measure --by process -- transfer plain
	add_row transfer
	expect 'row_payload_bytes_tcp_tx == tx' '!warns("processes_overflowed")'
}

test_a_busy_process_without_traffic_is_named() {
	cpu_hog &
	exchange pingpong 100000000 &
	run 0 laws -d 1 --link lo --verbose
	expect_text out 'processes that have no TCP or UDP socket: awk[,.] .*--cgroup'
	run 0 laws -d 1 --link lo --by cgroup --verbose
	expect_text out 'processes that send and receive nothing: awk[,.] '
	measure -d 0.5 --link lo --pid $!
	expect '!warns("bystanders")' 'gamma > 0'
}

test_special_characters_in_a_process_name_are_escaped() {
	local name=$'"\n\e[1m<script>\xce\xb3'

	cp "$workloads/transfer" "$name"
	measure --by process -- "./$name" plain
	grep -qF '_name="\x0a\x1b[1m<script>\xce' flat
	run 0 laws --by process -- "./$name" plain
	grep -qF ' "\x0a\x1b[1m<script>\xce' out
}

test_a_cgroup_that_is_too_deep_is_unknown() {
	local path

	path=deep$(printf '/d%.0s' {1..39})
	mkdir -p "$cgroups/$path"
	# shellcheck disable=SC2016 # the inner shell expands these
	run 0 laws record --budget 100 -o deep -- bash -c 'echo $$ >"$0/cgroup.procs"; exchange pingpong 100' \
		"$cgroups/$path"
	run 0 laws deep --json --cgroup "$path"
	expect_json 'warns("cgroups_overflowed") and .decision.reason == "overflow"'
	run 0 laws deep --json --cgroup deep
	expect_json '.payload_bytes.tcp_tx > 0 and (warns("cgroups_overflowed") | not)'
}

# Here rows are created and removed both within an interval and between intervals.
test_rows_add_up_when_the_tables_overflow() {
	local line count

	defer reload
	reload max_processes=80 max_cgroups=32
	laws stat --json --by process 1 >lines &
	wait_until test -s lines
	measure --by process -- bash -c "mkdir -p $cgroups/many; many-processes parallel 100 $cgroups/many"
	expect_exact_bytes
	expect_rows_add_up
	add_row '(overflow)'
	expect 'row_payload_bytes_tcp_tx > 0' \
		'warns("processes_overflowed") && warns("cgroups_overflowed")'
	note "worst sum: $(value 'percent(worst_sum)')"
	many-processes serial 100 $cgroups/many >/dev/null
	count=$(wc -l <lines)
	wait_until has_lines lines $((count + 2))
	kill $!
	wait $!
	while read -r line; do
		flatten-json <<<"$line" >flat
		expect_rows_add_up
	done <lines

	measure --by cgroup -- bash -c 'in_cgroup after exchange pingpong 100'
	add_row /after
	expect 'row_payload_bytes_tcp_tx == tx' '!warns("cgroups_overflowed")'
}

# relay_in_cgroups PROCESSES ROUNDS: checks every row's bytes, while another client reads the counters
# 20 times a second. The process at the end of the chain has only one connection.
relay_in_cgroups() {
	mkdir -p $cgroups/relay
	defer bash -c "rmdir $cgroups/relay/*/"
	laws stat --json --by device 0.05 >lines &
	wait_until test -s lines
	measure --by cgroup -- relay "$1" "$2" $cgroups/relay
	kill $!
	wait $!
	expect_exact_bytes
	expect_rows_add_up
	echo "exact=$(grep -cE "^rows_/relay/[0-9]+_payload_bytes_tcp_[tr]x=$((128 * $2))$" flat)" | add_facts
	expect "exact == 2 * ($1 - 2)"
	jq -es --argjson tx "$(value tx)" '
		def on_lo: [.rows[] | select(.name == "lo") | .payload_bytes.tcp_tx] | add // 0;
		(map(.payload_bytes.tcp_tx) | add > $tx / 2) and all(on_lo == .payload_bytes.tcp_tx)' lines
}

test_many_busy_processes_have_exact_rows() {
	relay_in_cgroups 100 $((LONG ? 100 : 20))
}

# A CPU then has 44 accounts.
test_evicted_accounts_lose_nothing() {
	defer reload
	reload max_processes=16
	relay_in_cgroups 150 $((LONG ? 100 : 20))
}

# Each worker can get a row before it renames itself.
test_workers_renamed_while_the_hooks_attach_have_their_new_names() {
	local workers=()

	reload
	mkfifo silence
	exec 3<>silence
	laws stat --json --by process 0.1 >lines &
	until [ -s lines ] || [ ${#workers[@]} = 400 ]; do
		{ printf worker >/proc/self/comm && read -r -u 3 _; } &
		workers+=($!)
		read -r -t 0.05 -u 3 _ || true
	done
	measure --by process -- bash -c "kill ${workers[*]}; wait_until have_exited ${workers[*]}"
	echo "named=$(grep -c '^rows_.*_name=worker$' flat)" | add_facts
	expect "named == ${#workers[@]}"
}

watch_throughout --by process
slow test_a_busy_process_without_traffic_is_named
slow test_a_cgroup_scope_includes_only_its_descendants
slow test_short_lived_processes_are_counted_in_their_cgroup
slow test_a_cgroup_that_is_too_deep_is_unknown
slow test_many_busy_processes_have_exact_rows test_evicted_accounts_lose_nothing
slow test_rows_add_up_when_the_tables_overflow
run_tests
