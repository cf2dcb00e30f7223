#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks a quota in cgroup v1. Run it with --icount, in a guest of its own: the kernel does not give
# the CPU controller back to cgroup v2 afterwards.
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"

test_a_hybrid_host_has_its_quota_on_an_ancestor_in_cgroup_v1() {
	echo -cpu >$cgroups/cgroup.subtree_control
	mkdir v1
	wait_until mount -t cgroup -o cpu none v1
	defer umount --lazy "$PWD/v1"
	mkdir -p v1/slice/other-name
	# shellcheck disable=SC2016 # for the inner shell
	start_service hybrid sh -c 'echo $$ >v1/slice/other-name/cgroup.procs && exec "$@"' -
	echo 10000 >v1/slice/cpu.cfs_period_us
	echo 3000 >v1/slice/cpu.cfs_quota_us
	measure -d 0.2 --cgroup hybrid --link lo --link-speed 1000G
	expect 'quota_cpus == 0.3' 'limit_before == "quota" && warns("quota")' 'verdict_code == "raise_the_quota"'
	# This is only one of the service's two processes, so it does not use up the quota alone.
	measure -d 0.2 --pid $service --link lo --link-speed 1000G
	expect 'quota_cpus == 0.3'
}

watch_throughout --by process
run_steps
