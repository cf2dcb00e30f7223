#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks which CPUs count as capacity. Run it with --cpus 3 --append isolcpus=2.
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"

test_the_affinity_of_a_service_is_a_limit() {
	start_service pinned taskset -c 1
	measure -d 0.5 --cgroup pinned
	expect 'cpus >= 1 && cpus < 1.1'
}

# expect_cpus COUNT: an unusable CPU adds only the little time for which it is busy.
expect_cpus() {
	measure -d 1
	expect "cpus >= $1 - 0.01 && cpus < $1 + 0.5" 'warns("reserved_cpus")'
}

test_cpus_that_tasks_cannot_use_are_not_spare() {
	expect_cpus 2
	measure -d 0.2 --cpus 0-2
	expect 'cpus > 2.9' '!warns("reserved_cpus")'

	# This is what systemd's CPUAffinity does.
	defer taskset -p -c 0-1 1
	taskset -a -p -c 0 1 >/dev/null
	taskset -p -c 0 $BASHPID >/dev/null
	expect_cpus 1
}

test_an_isolated_partition_is_not_spare() {
	mkdir $cgroups/apart
	defer rmdir $cgroups/apart
	defer bash -c "echo member >$cgroups/apart/cpuset.cpus.partition"
	echo 1 >$cgroups/apart/cpuset.cpus
	echo isolated >$cgroups/apart/cpuset.cpus.partition
	[ "$(<$cgroups/apart/cpuset.cpus.partition)" = isolated ]
	expect_cpus 1
}

test_an_isolated_cpu_counts_once_a_service_runs_there() {
	start_service placed taskset -c 2
	measure -d 0.5
	expect 'cpus > 2.9' '!warns("reserved_cpus")'
}

watch_throughout --by process
run_tests
