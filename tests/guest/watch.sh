#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks who may start a watch, that hooks are attached only during one, and that none is left
# behind.
# shellcheck source=tests/guest/standby-lib.sh
. "$(dirname "$0")/standby-lib.sh"

keep_traffic_flowing() {
	exchange pingpong 100000000 >/dev/null &
	blocked-threads 20 20 stop < <(sleep 600) >/dev/null &
}

test_hooks_are_attached_only_while_watched() {
	no_hooks
	hold_watch
	measure -d 0.1
	hooks_attached
	expect 'hooks_sched_switch_live == "true"' 'hooks_inet6_sendmsg_live == "true"'
	if [ -d /sys/kernel/tracing/events/sock/sock_send_length ]; then
		expect 'hooks_inet_sendmsg_kind == "ftrace"'
	else
		expect 'hooks_inet_sendmsg_kind == "kretprobe"'
	fi
	release_watch
	no_hooks
}

test_killing_a_watcher_leaves_no_hook() {
	keep_traffic_flowing
	hold_watch
	wait_for_all_hooks
	kill -KILL "$holder"
	wait_until no_hooks
}

# Prints the kernel's lists of kprobes and of functions that ftrace has hooked.
list_hooks() {
	cat /sys/kernel/debug/kprobes/list /sys/kernel/tracing/enabled_functions
}

test_standby_keeps_only_the_rare_hooks_and_ends_with_its_client() {
	start_client
	steer standby
	no_hooks
	steer 'watch 7' standby
	list_hooks >between
	expect_text between inet_accept
	! matches -E 'inet6?_(send|recv)msg' between || fail "$(<between)"

	netlink-access watched >before
	steer costs
	echo "cost_before=${answer%% *}" | add_facts
	exchange connections 20 >/dev/null
	steer costs
	echo "cost_after=${answer%% *}" | add_facts
	expect 'cost_after > cost_before'
	netlink-access watched | cmp - before

	measure --by process -- transfer plain
	expect_exact_bytes
	list_hooks | cmp - between
	stop_client
	wait_until no_hooks
}

# The traffic lasts until the other clients have finished, with every mix of details and endings.
come_and_go_under_traffic() {
	{
		cycle-watches 3 "$1"
		laws --no-sampler --by process -d 0.01
		touch finished
	} >others &
	until [ -e finished ]; do
		exchange pingpong 200
	done | awk -F= '$1 == "tx" { sum += $2 } END { printf "tx=%d\nrx=%d\n", sum, sum }'
	wait $!
}
export -f come_and_go_under_traffic

test_clients_that_come_and_go_never_interrupt_a_measurement() {
	local rows=() watches=$((LONG ? 60 : 12))

	for _ in host owners; do
		rm -f finished
		measure "${rows[@]}" -- bash -ec "come_and_go_under_traffic $watches"
		expect_text others "watches=$watches"
		expect_exact_bytes
		expect 'rel_error(watched_s, interval_s) < 0.000001' 'lost_events_unseen_steps == 0'
		note "$(value tx) bytes beside $watches watches"
		[ "$LONG" = 1 ] || break
		rows=(--by process)
	done
}

# The threads enter their calls in one watch, and leave them in the next.
test_calls_that_sleep_through_standby_disturb_no_later_watch() {
	start_client
	steer 'watch 7'
	mkfifo go
	blocked-threads 20 20 stop <>go >counts &
	wait_until grep -q blocked counts
	steer standby
	measure -- bash -c "echo >go; wait_until grep -q accepted counts"
	add_facts <counts
	expect 'payload_bytes_tcp_tx == tx' 'connections_incoming == 20' \
		'payload_bytes_tcp_rx >= rx - 20 * 100 && payload_bytes_tcp_rx <= rx' \
		'lost_events_probes + lost_events_tasks + lost_events_exits == 0'
	rmmod laws
	no_hooks
	insmod "$LAWS_KO"
}

test_loads_and_unloads_under_traffic_leave_no_hook() {
	local round

	keep_traffic_flowing
	for ((round = 0; round < (LONG ? 20 : 2); round++)); do
		hold_watch
		# These threads block under this module's probes, and are killed or exit after it is
		# unloaded.
		blocked-threads 5 5 stop < <(sleep 1) >/dev/null &
		laws -d 0.2 >/dev/null
		rmmod laws
		no_hooks
		ftrace_is_released
		kill -KILL "$holder"
		insmod "$LAWS_KO"
	done
	note "$round cycles"
	measure -d 0.5
	expect 'payload_bytes_tcp_tx > 0'
}

test_a_reload_is_a_gap_and_never_a_spike() {
	local line gaps=0

	keep_traffic_flowing
	laws stat --json 0.5 >lines &
	wait_until test -s lines
	unload_beside_a_reader laws
	reload
	wait_for_gap_to_end lines
	kill $!
	wait $!

	while read -r line; do
		: >facts
		if [[ $line == *'"gap"'* ]]; then
			flatten-json <<<"$line" | add_facts
			expect 'is_null("gamma") && is_null("payload_bytes_tcp_tx") && is_null("self_ns")'
			gaps=$((gaps + 1))
		else
			echo "$line" >line
			add_report line
		fi
	done <lines
	[ $gaps -gt 0 ]

	run 1 laws -- bash -c "rmmod laws && insmod $LAWS_KO"
	expect_text err 'reloaded.*measure again'
}

# The module misses the start of each thread's first receive, and counts the second in full.
test_threads_blocked_before_the_watch_lose_one_call_at_most() {
	mkfifo go
	blocked-threads 200 20 stop <>go >counts &
	wait_until grep -q blocked counts
	measure -- bash -c "echo >go; wait_until grep -q accepted counts"
	add_facts <counts
	expect 'payload_bytes_tcp_tx == tx' 'connections_incoming == 20' \
		'payload_bytes_tcp_rx >= rx - 200 * 100 && payload_bytes_tcp_rx <= rx' \
		'lost_events_unseen_steps == 200' 'warns("unseen_calls")'
	note "received bytes counted: $(value 'payload_bytes_tcp_rx') of $(value rx)"
}

# A runnable task that gets no CPU time stalls every RCU-tasks grace period. A cgroup quota can
# cause that by chance. A deadline task that has used up its runtime causes it reliably, here for
# 100 s.
stall_grace_periods() {
	# The module hooks vhost_net with ftrace on every kernel.
	modprobe vhost_net
	echo 100000000 >/proc/sys/kernel/sched_deadline_period_max_us
	while :; do :; done &
	throttled=$!
	chrt --deadline --sched-runtime 1000000 --sched-period 100000000000 --pid 0 $throttled
}

end_stall() {
	chrt --other --pid 0 "$throttled"
	kill "$throttled"
}

ftrace_is_released() {
	! matches . /sys/kernel/tracing/enabled_functions
}

test_a_throttled_task_does_not_delay_a_watch() {
	reload
	stall_grace_periods
	run 0 timeout 30 laws -d 0.1 --by process
	no_hooks
	run 0 timeout 30 modprobe fou
	run 0 timeout 30 laws --json -o report.json -- transfer plain
	end_stall
	rmmod vhost_net
	add_report report.json
	add_facts <out
	expect_exact_bytes
}

has_no_family() {
	local families

	families=$(genl ctrl list) || fail "cannot list the generic netlink families"
	[[ $families != *"Name: $1"$'\n'* ]]
}

# Releasing ftrace has to wait for a grace period. Nothing but a new watch may be delayed by that.
test_a_stalled_grace_period_blocks_neither_readers_nor_other_netlink_families() {
	local thread waiting

	defer reload
	reload ftrace_linger=0
	thread=$(pgrep -x klawsd)
	modprobe fou
	! has_no_family fou || fail "fou has registered no family"
	hold_watch
	stall_grace_periods
	laws -d 0.01 >/dev/null
	release_watch
	wait_until grep -q synchronize_rcu_tasks "/proc/$thread/stack"

	laws --json -o report.json -- transfer plain >counts &
	waiting=$!
	wait_until grep -qE 'wait_for_more_packets|skb_recv_datagram' /proc/$waiting/stack
	run 0 timeout 30 netlink-requests counters
	timeout 30 netlink-requests flood | add_facts_as flood_
	expect 'flood_queued == 255 && flood_one_request_more == "EBUSY"' 'flood_info == "OK"'
	rmmod fou &
	wait_until has_no_family fou
	grep -q synchronize_rcu_tasks "/proc/$thread/stack"

	end_stall
	wait $waiting
	add_report report.json
	add_facts <counts
	expect_exact_bytes
	wait_until ftrace_is_released
	rmmod vhost_net
}

test_too_many_blocked_threads_give_a_warning() {
	defer reload
	reload max_blocked=16
	measure -- blocked-threads 1200 0
	expect 'lost_events_tasks > 0' 'warns("lost_events")' 'payload_bytes_tcp_tx == tx'
}

test_a_limit_out_of_range_is_refused() {
	rmmod laws
	run 1 insmod "$LAWS_KO" max_blocked=1000000
	insmod "$LAWS_KO"
	dmesg >out
	expect_text out 'max_blocked=1000000 is out of range'
}

test_malformed_requests_are_refused() {
	netlink-requests | add_facts
	expect 'info == "OK" && counters == "OK" && watch == "OK" && watch_again == "OK"' \
		'unwatch_without_watch == "OK"' \
		'unknown_command == "EOPNOTSUPP" && counters_without_dump == "EOPNOTSUPP"' \
		'short_header == "EINVAL" && short_attribute == "EINVAL"' \
		'overlong_attribute == "EINVAL" && unknown_attribute == "EINVAL"' \
		'unknown_detail == "EOPNOTSUPP"' 'watches_held == 63 && one_watch_more == "EUSERS"'
	wait_until no_hooks
}

test_without_the_module() {
	echo precious >kept
	rmmod laws
	run 3 laws stat
	run 3 laws --json -o kept -- touch ran
	insmod "$LAWS_KO"
	expect_text err 'not loaded.*modprobe laws'
	expect_text kept precious
	expect_not_created ran
}

test_without_permission() {
	local nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

	cp "$(command -v laws)" "$(command -v netlink-requests)" /run
	run 4 "${nobody[@]}" /run/laws
	expect_text err 'not permitted.*sudo'
	run 4 unshare --map-root-user laws
	"${nobody[@]}" /run/netlink-requests | add_facts
	expect 'info == "EPERM" && counters == "EPERM" && watch == "EPERM"'
	no_hooks
}

test_from_another_network_namespace() {
	run 3 unshare --net laws
	expect_text err "host's network namespace"
}

test_with_ftrace_switched_off() {
	local status=0

	reload
	echo 0 >/proc/sys/kernel/ftrace_enabled || skip "this kernel's ftrace cannot be switched off"
	laws -d 0.1 >out 2>err || status=$?
	echo 1 >/proc/sys/kernel/ftrace_enabled
	[ $status = 3 ]
	expect_text err 'cannot hook.*ftrace_enabled'
	no_hooks
	measure -- transfer plain
	expect_exact_bytes
}

# Sends and receives need kretprobes only on some kernels.
test_with_kprobes_switched_off() {
	local status=0

	echo 0 >/sys/kernel/debug/kprobes/enabled
	laws --json -o report.json -- transfer plain >out 2>err || status=$?
	echo 1 >/sys/kernel/debug/kprobes/enabled
	if [ -d /sys/kernel/tracing/events/sock/sock_send_length ]; then
		add_report report.json
		add_facts <out
		expect_exact_bytes
		expect 'warns("missing_hooks")' 'hooks_inet_accept_live == "false"'
	else
		[ $status = 3 ]
		expect_text err 'cannot hook.*kprobes/enabled'
	fi
}

slow test_calls_that_sleep_through_standby_disturb_no_later_watch
slow test_a_reload_is_a_gap_and_never_a_spike
slow test_loads_and_unloads_under_traffic_leave_no_hook
run_tests
