#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests RDMA accounting with a polling program, and while devices and modules are added and removed.
# shellcheck source=tests/guest/rdma-lib.sh
. "$(dirname "$0")/rdma-lib.sh"

has_sent() {
	[ "$(sent_packets)" -ge "$1" ]
}

# wait_for_packets COUNT: waits until rxe0 has sent that many more.
wait_for_packets() {
	local before

	before=$(sent_packets)
	wait_until has_sent $((before + $1))
}

test_a_polling_application_gets_no_prediction() {
	verbs poll 100000000 16384 rxe0 rxe1 &
	wait_for_packets 1
	measure -d 2
	# On kernels whose provider does its work inside the posting call, the program never has to
	# poll.
	if matches '^hooks_rdma_rxe:rxe_do_task_live=' facts; then
		expect 'time_ns_rdma_soft > time_ns_app' 'gamma > 0'
	else
		expect 'is_null("gamma") && is_null("benefit")' 'verdict_code == "polling"'
	fi
}

# Prints "rising" when an RDMA counter first rises, and a line whenever any counter falls.
counters_never_fall() {
	while sleep 0.2; do netlink-requests counters || exit; done | awk '
		$2 < last[$1] { print "fell:", $0, "from", last[$1]; fflush() }
		$2 > last[$1] && $1 ~ /^rdma/ && !said++ { print "rising"; fflush() }
		{ last[$1] = $2 }'
}

keep_rdma_busy() {
	while :; do
		timeout 3 verbs wait 100000000 1024 rxe0 rxe1 &
		kernel_client send 50 1024 || sleep 0.2
		wait
	done >/dev/null 2>&1
}

test_devices_and_drivers_can_be_removed_and_added_under_load() {
	hold_watch
	counters_never_fall >falls &
	local checker=$!

	for round in 1 2 3; do
		keep_rdma_busy &
		wait_until grep -q rising falls
		wait_for_packets 50
		rdma link delete rxe0
		rdma link delete rxe1
		kill $!
		[ $round = 1 ] || wait_until rmmod rdma_rxe
		[ $round != 3 ] || { rmmod laws_rdma && insmod "$LAWS_RDMA_KO"; }
		start-rxe
	done
	measure -- bash -c 'kernel_client write 10 1000'
	expect_one_sided tx 10000
	expect 'time_ns_rdma_soft > 0' '!warns("missing_hooks")'
	kill -0 $checker
	! matches -vx rising falls || fail "$(<falls)"
	release_watch
	no_hooks
}

test_the_modules_load_in_any_order() {
	rmmod laws_rdma
	hold_watch
	measure -- verbs wait 100 4096 rxe0 rxe1
	expect 'warns("rdma_not_counted")' 'payload_bytes_rdma_tx >= tx'

	# Load laws_rdma while the devices exist and a watch is running.
	insmod "$LAWS_RDMA_KO"
	measure -- bash -c 'kernel_client send 10 1000'
	expect 'payload_bytes_rdma_rx == 10000'
	release_watch

	# Start with no RDMA, and then load laws_rdma before the provider.
	rmmod laws_rdma laws
	rdma link delete rxe0
	rdma link delete rxe1
	wait_until rmmod rdma_rxe
	insmod "$LAWS_KO"
	hold_watch
	measure -d 0.1
	expect_no_json_key report.json rdma_post rdma_devices transports
	expect 'is_null("payload_bytes_rdma_tx")'
	insmod "$LAWS_RDMA_KO"
	start-rxe
	measure -- bash -c 'kernel_client read 10 1000'
	expect_one_sided rx 10000
	expect 'time_ns_rdma_soft > 0'
	release_watch
	expect_no_output modinfo -F depends "$LAWS_KO"
}

test_the_hooks_of_mlx5_resolve() {
	local verb

	hold_watch
	modprobe mlx5_ib
	measure -d 0.1
	for verb in post_send post_recv post_srq_recv poll_cq reg_user_mr dereg_mr; do
		expect "hooks_mlx5_ib_${verb}_live == \"true\""
		grep -q " mlx5_ib_$verb+" /sys/kernel/debug/kprobes/list
	done
	rmmod mlx5_ib
	measure -d 0.1
	expect 'gone("hooks_mlx5_ib_post_send_live")' '!warns("missing_hooks")'
	release_watch
	no_hooks
}

run_tests
