#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks that quotas limit a service, and that work which laws cannot see leaves no decision. Run it
# with --icount: a quota is enforced by timers, which in real time fire late if the machine is busy.
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"

test_an_ancestors_quota_is_the_limit() {
	start_service capped/inner
	echo '2000 10000' >$cgroups/capped/cpu.max
	defer bash -c "echo max >$cgroups/capped/cpu.max"
	measure -d 0.4 --cgroup capped/inner --link lo --link-speed 1000G
	expect 'quota_cpus == 0.2' 'limit_before == "quota" && warns("quota")' 'verdict_code == "raise_the_quota"'
	expect 'abs(cpu_utilization - 0.2) < 0.05'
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
