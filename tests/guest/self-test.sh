#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests the results of "laws doctor --self-test". It needs a guest started with --icount.
# shellcheck source=tests/guest/self-test-lib.sh
. "$(dirname "$0")/self-test-lib.sh"

doctor=(laws doctor --self-test --json)

# This is enough for a dozen rounds. The short plan has only 6.12, whose windows are quicker.
seconds=$((${QUICK:-0} ? 4 : 10))

test_a_healthy_host_passes() {
	self_test 0 "${doctor[@]}" -d "$seconds"
	expect 'status == "passed"' 'cost_many_status == "skipped"' "duration_s <= $seconds" \
		'bytes_moved_bytes > 100000' 'pause_added_ns_low > 0'
	expect_text err 'takes up to [0-9]+ s\. .* 127\.0\.0\.1 keeps CPU 0 busy\.'
}

# Runs of a few hundred round trips differ by 1%, which is a tenth of the cost, so these are longer.
mean_round_trip() {
	for _ in {1..3}; do
		chrt -b 0 exchange pingpong 2000
	done | awk -F= '$1 == "request_ns" { sum += $2; count++ } END { print "request_ns=" sum / count }'
}
export -f mean_round_trip

# The truth comes from another program, under an ordinary watch and then with no module loaded. The
# hooks' cost can change when the module is reloaded, so both costs come from one load.
test_the_measured_cost_is_the_true_one() {
	self_test 0 "${doctor[@]}" -d "$seconds"
	laws --no-sampler --by process -o report -- bash -c mean_round_trip | add_facts_as watched_
	rmmod laws
	defer reload
	mean_round_trip | add_facts_as bare_
	echo "# measured $(value cost_one_measured_ns), stated $(value cost_one_stated_ns)," \
		"true $(value 'watched_request_ns - bare_request_ns'); longest pause $(value pause_longest_ns)" \
		"in $(value rounds) rounds"
	expect 'rel_error(cost_one_round_trip_ns, bare_request_ns) < 0.02' \
		'rel_error(cost_one_measured_ns, watched_request_ns - bare_request_ns) < 0.05'
}

test_the_hosts_own_traffic_changes_nothing() {
	chrt -b 0 request-load idlers 4 1000 >counts &
	wait_until test -s counts
	self_test 0 "${doctor[@]}" -d "$seconds"
	echo "# measured $(value cost_one_measured_ns), stated $(value cost_one_stated_ns)"
	expect 'status == "passed"'
}

test_another_client_makes_the_cost_inconclusive() {
	hold_watch --by process
	wait_for_all_hooks
	self_test 5 "${doctor[@]}" -d 1
	expect 'bytes_status == "passed"' 'time_status == "passed"' 'cost_one_code == "other_client"' \
		'pause_code == "other_client"' 'is_null("cost_one_measured_ns")'
	release_watch
}

test_a_cpu_quota_is_not_taken_for_a_pause() {
	local cgroup=/sys/fs/cgroup/quota

	[ -e /sys/fs/cgroup/cgroup.procs ] || mount -t cgroup2 cgroup2 /sys/fs/cgroup
	echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
	mkdir $cgroup
	defer rmdir $cgroup
	echo 5000 100000 >$cgroup/cpu.max
	(
		echo $BASHPID >$cgroup/cgroup.procs
		self_test 5 "${doctor[@]}" -d 15
		expect 'pause_code == "crowded"'
	)
}

test_without_the_module_or_permission_the_doctor_explains() {
	cp "$(command -v laws)" /run/laws
	run 4 setpriv --reuid 65534 --regid 65534 --clear-groups /run/laws doctor --self-test
	expect_text out 'To fix permission .*The self-test could not run\. $'
	rmmod laws
	defer reload
	run 3 "${doctor[@]}"
	expect_text out '"self_test": null'
	expect_no_text err 'self-test takes'
}

test_a_loopback_that_is_down_is_named() {
	ip link set lo down
	defer ip link set lo up
	run 1 laws doctor --self-test
	expect_text err 'cannot send its traffic on 127\.0\.0\.1: .*check that lo is up'
}

slow test_the_measured_cost_is_the_true_one test_the_hosts_own_traffic_changes_nothing \
	test_another_client_makes_the_cost_inconclusive test_a_cpu_quota_is_not_taken_for_a_pause \
	test_without_the_module_or_permission_the_doctor_explains test_a_loopback_that_is_down_is_named
run_tests
