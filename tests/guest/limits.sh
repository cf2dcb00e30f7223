#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks that quotas limit a service, and that work which laws cannot see leaves no decision. Run it
# with --icount: a quota is enforced by timers, which in real time fire late if the machine is busy.
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"

LOOPBACK=(--link lo --link-speed 1000G)

expect_quota() {
	expect "quota_cpus == $1" 'limit_before == "quota" && warns("quota")' 'verdict_code == "raise_the_quota"'
}

test_an_ancestors_quota_is_the_limit() {
	start_service capped/inner
	echo '2000 10000' >$cgroups/capped/cpu.max
	defer bash -c "echo max >$cgroups/capped/cpu.max"
	measure -d 0.4 --cgroup capped/inner "${LOOPBACK[@]}"
	expect_quota 0.2
	expect 'abs(cpu_utilization - 0.2) < 0.05'
}

restore_v2() {
	xargs -r kill <v1/slice/other-name/cgroup.procs || true
	wait_until rmdir v1/slice/other-name v1/slice
	umount v1
	wait_until bash -c "echo +cpu >$cgroups/cgroup.subtree_control"
}

test_a_hybrid_host_has_its_quota_on_an_ancestor_in_cgroup_v1() {
	echo -cpu >$cgroups/cgroup.subtree_control
	mkdir v1
	wait_until mount -t cgroup -o cpu none v1
	mkdir -p v1/slice/other-name
	defer restore_v2
	# shellcheck disable=SC2016 # for the inner shell
	start_service hybrid sh -c 'echo $$ >v1/slice/other-name/cgroup.procs && exec "$@"' -
	echo 10000 >v1/slice/cpu.cfs_period_us
	echo 3000 >v1/slice/cpu.cfs_quota_us
	measure -d 0.2 --cgroup hybrid "${LOOPBACK[@]}"
	expect_quota 0.3
	# This is only one of the service's two processes, so it does not use up the quota alone.
	measure -d 0.2 --pid $service "${LOOPBACK[@]}"
	expect 'quota_cpus == 0.3'
}

test_a_raw_socket_leaves_no_decision() {
	modprobe dummy
	ip link add wire up type dummy
	defer ip link delete wire
	measure --link wire --link-speed 1000G -- raw-frames wire 40000
	expect 'warns("bytes_disagree")' 'decision_purchase == "unknown" && decision_reason == "disagreement"'
}

watch_throughout --by process
run_tests
