#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests that "laws doctor --self-test" stays within its bounds, and leaves nothing behind. It needs a
# guest started with --cpus 4 --append isolcpus=3.
# shellcheck source=tests/guest/self-test-lib.sh
. "$(dirname "$0")/self-test-lib.sh"

# The CPUs that the load's workers may run on. Its main thread only sleeps.
loaded_cpus() {
	local task

	for task in /proc/"$load"/task/*; do
		[ "${task##*/}" = "$load" ] || sed -n 's/^Cpus_allowed_list:\s*//p' "$task/status"
	done | sort -u | xargs
}

no_sockets() {
	expect_no_output ss -Htuan
}

load_has_ended() {
	! pgrep -r D,R,S,T -x laws-self-test >/dev/null
}

test_the_load_is_confined_and_ends_with_laws() {
	local signal laws

	no_sockets
	for signal in INT KILL; do
		# A shell's background jobs ignore SIGINT.
		env --default-signal=INT chrt -f 1 taskset -c 1-3 laws doctor --self-test -o result 2>err &
		laws=$!
		wait_for_load
		[ "$(loaded_cpus)" = '1 2' ] || fail "the load runs on CPUs $(loaded_cpus)"
		[ "$(ps -Lo cls= -p "$load" | sed 1d | sort -u | xargs)" = 'B TS' ] || fail "the load is real-time"
		ss -Htuan | awk '{ print $2, $5, $6 }' | sed 's/:[0-9]*//g' | sort -u >sockets
		expect_text sockets '^ESTAB 127\.0\.0\.1 127\.0\.0\.1 $'

		kill -$signal $laws
		! wait $laws || fail "laws succeeded after SIG$signal"
		wait_until load_has_ended
		wait_until no_hooks
		no_sockets
		expect_no_output find . -name '*result*'
	done
}

test_bytes_are_exact_on_named_cpus() {
	self_test '0|5' taskset -c 0-3 laws doctor --self-test --json -d 2 --cpus 0,2-3
	expect 'bytes_status == "passed"' 'cpus_0 + cpus_1 + cpus_2 == 5'
	expect_text err 'at times 3 of the 4 CPUs'
}

test_cpus_outside_the_cpuset_or_isolated_are_refused() {
	local cgroup=/sys/fs/cgroup/self-test

	run 2 taskset -c 3 laws doctor --self-test
	expect_text err 'isolated or reserved.*--cpus'
	[ -e /sys/fs/cgroup/cgroup.procs ] || mount -t cgroup2 cgroup2 /sys/fs/cgroup
	echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
	mkdir $cgroup
	defer rmdir $cgroup
	echo 1 >$cgroup/cpuset.cpus
	(
		echo $BASHPID >$cgroup/cgroup.procs
		run 2 laws doctor --self-test --cpus 0-1
		expect_text err 'CPU 0, which is .* cpuset'
		self_test 5 laws doctor --self-test --json -d 1
		expect 'cpus_0 == 1' 'cost_many_code == "one_cpu"'
	)
}

test_the_end_of_the_load_or_the_module_is_explained() {
	local laws status=0

	laws doctor --self-test >out 2>err &
	laws=$!
	wait_for_load
	kill "$load"
	wait $laws || status=$?
	[ $status = 1 ] || fail "laws exited with $status"
	expect_text err 'laws-self-test was killed'

	laws doctor --self-test >out 2>err &
	laws=$!
	wait_for_load
	defer reload
	unload_beside_a_reader laws
	wait $laws || status=$?
	[ $status = 3 ] || fail "laws exited with $status"
	expect_text err 'module is not loaded'
	load_has_ended
}

test_a_stalled_test_ends_by_itself() {
	local laws status=0

	env --block-signal=ALRM laws doctor --self-test -d 3 >out 2>err &
	laws=$!
	wait_for_load
	kill -STOP "$load"
	wait $laws || status=$?
	[ $status = 5 ] || fail "laws exited with $status"
	expect_text err 'overran its time'
	wait_until load_has_ended
	wait_until no_hooks
}

run_tests
