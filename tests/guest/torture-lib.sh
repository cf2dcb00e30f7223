# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Background TCP and RDMA load, and programs that check the counters, for the stress suites.

# shellcheck source=tests/guest/rdma-lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/rdma-lib.sh"

cgroups=/sys/fs/cgroup
load=$cgroups/load readers=$(mktemp -d)

# The load and the readers sleep most of the time, because an emulated CPU that is never idle delays
# the others. A cgroup quota cannot be used instead: a task that is throttled and never sleeps
# stalls ftrace's grace periods.
start_load() {
	local -x REST=30

	[ -e $cgroups/cgroup.procs ] || mount -t cgroup2 cgroup2 $cgroups
	mkdir $load
	defer wait_until load_has_ended
	(
		echo $BASHPID >$load/cgroup.procs
		exchange pingpong 1000000000 &
		exchange bulk 1000000000 &
		while :; do verbs wait 1000000000 1024 rxe0 rxe1 || sleep 1; done &
		while sleep 5; do kernel_client send 4 1024; done &
	) >/dev/null
	for n in 1 2; do
		check-counters >"$readers/$n" 2>&1 &
		echo $! >>"$readers/pids"
	done
}

packets() {
	echo "${1}tcp=$(</sys/class/net/lo/statistics/rx_packets)"
	echo "${1}rdma=$(sent_packets)"
}

# under_load COMMAND...: fails unless both kinds of traffic flowed and the readers saw no fault.
under_load() {
	local begun=$SECONDS

	packets before_ >traffic
	"$@"
	packets after_ >>traffic
	add_facts <traffic
	expect 'after_tcp > before_tcp' 'after_rdma > before_rdma'
	expect_empty "$readers/1"
	expect_empty "$readers/2"
	note "$((SECONDS - begun)) s, beside $(value 'after_tcp - before_tcp') TCP and" \
		"$(value 'after_rdma - before_rdma') RDMA packets"
}

load_has_ended() {
	[ -d $load ] || return 0
	xargs -r kill -KILL <$load/cgroup.procs 2>/dev/null
	rmdir $load 2>/dev/null
}

# Ends the load, and then measures traffic whose bytes are known.
expect_exact_after_load() {
	local n

	xargs kill <"$readers/pids"
	wait_until load_has_ended
	for n in 1 2; do
		wait_until test -s "$readers/$n"
		expect_text "$readers/$n" '^dumps=[1-9].* rises=[1-9]'
		note "reader $n: $(xargs <"$readers/$n")"
	done
	wait_until no_hooks
	measure -- bash -c 'transfer plain && kernel_client write 10 1000'
	expect_exact_bytes
	expect_one_sided tx 10000
	expect '!warns("missing_hooks")'
	no_hooks
}
