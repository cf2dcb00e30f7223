#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests laws-rdma over Soft-RoCE. No check here depends on speed; tools/bench/rdma measures that.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

start-rxe || exit
HOST=198.51.100.2
SHORT_RUN=(--duration 10ms --max-size 4K)

check() {
	: >facts
	run 0 rdma-check "$@" ${EXHAUSTIVE:+exhaustive}
	add_facts <out
}

# serve [OPTION...]: starts a server on a free port, and sets $server and $peer.
serve() {
	local line

	rm -f ready
	mkfifo ready
	${wrapper:+"${wrapper[@]}"} laws-rdma serve $HOST:0 "$@" >ready 2>>server.log &
	server=$!
	read -r line <ready
	[[ $line =~ on\ ([0-9.:]+),\ with\ rxe1 ]] || fail "the server said: $line"
	peer=${BASH_REMATCH[1]}
}

# client STATUS ARGUMENT...: a hang ends with timeout's status, which no test expects.
client() {
	run "$1" timeout 120 laws-rdma --device rxe0 "${@:2}"
}

sessions() {
	cat "/proc/$server/task/$server/children"
}

no_sessions() {
	! matches . "/proc/$server/task/$server/children"
}

# Returns once messages are flowing. Sets $runner.
start_long_run() {
	: >err
	result=result.txt
	laws-rdma channel "$peer" --device rxe0 --designs piggyback --max-size 16 -d 3 --progress \
		-o $result "$@" 2>err &
	runner=$!
	wait_until grep -q '^\[1/' err
}

expect_exit() {
	local status=0

	wait "$2" || status=$?
	[ $status = "$1" ] || fail "it exited with $status, not $1: $(<err)"
}

test_every_design_delivers_every_byte() {
	check delivery
	expect intact_{basic,piggyback,pipeline,zero_copy_read,zero_copy_write,pack,gather}' == 1'
	[ -z "${EXHAUSTIVE:-}" ] || check delivery poll
}

test_each_design_makes_the_expected_writes_copies_and_registrations() {
	check counters
	note "writes per message: basic $(value basic_writes), piggyback $(value piggyback_writes)"
	expect 'basic_writes == 3' 'piggyback_writes >= 1' 'piggyback_writes < 1.1'
	expect {basic,piggyback,pipeline,pack}_{'copies == 2','direct == 0','registrations == 0'}
	# Of 128 messages, only the first registers, at each end.
	expect {zero_copy_read,zero_copy_write,gather}_{'copies == 0','direct == 1','registrations == 2'}
}

test_the_cache_never_serves_a_stale_mapping() {
	check remapping
	expect 'remaps == 16' 'hits >= 14'
	check remapping unwatched
	expect 'remaps == 16' 'hits == 0'
}

test_halo_exchange_and_summa_compute_correct_results() {
	check halo
	expect 'values == 7 * 4 * 3 * 4 * 24'
	check summa poll
	expect 'values == 7 * 48 * 48'
}

test_no_rank_leaves_a_barrier_early() {
	check barriers
	expect 'cases == 8 * 4'
}

# expect_marks CLIENT-CLASS SERVER-CLASS OPTION...: all RoCE packets of a run have these traffic classes.
expect_marks() {
	local n classes=("$1" "$2") counts

	for n in 0 1; do
		tc qdisc replace dev v$n clsact
		tc filter add dev v$n egress prio 1 protocol ip u32 match ip dport 4791 0xffff \
			match ip dsfield "$(printf %#x "${classes[n]}")" 0xff action pass
		tc filter add dev v$n egress prio 2 protocol ip u32 match ip dport 4791 0xffff action pass
	done
	client 0 barrier "$peer" --peers 1 --rounds 3 "${@:3}"
	expect_empty err
	for n in 0 1; do
		counts=$(tc -s filter show dev v$n egress | awk '$1 == "Sent" { printf "%s ", $4 }')
		tc qdisc del dev v$n clsact
		[[ $counts =~ ^[1-9][0-9]*\ 0\ $ ]] || fail "packets from v$n in class ${classes[n]}, and in others: $counts"
	done
}

test_packets_have_the_traffic_class_of_the_options_or_of_the_host() {
	local defaults=/sys/kernel/config/rdma_cm/rxe0

	modprobe -a sch_ingress cls_u32 act_gact
	mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
	serve
	expect_marks 106 106 --traffic-class 106 --service-level 3
	mkdir $defaults
	defer rmdir $defaults
	defer bash -c "echo 0 >$defaults/ports/1/default_roce_tos"
	echo 98 >$defaults/ports/1/default_roce_tos
	expect_marks 98 98
	expect_marks 0 0 --traffic-class 0
	serve --traffic-class 0x20
	expect_marks 98 32
}

# The kernel maps this traffic class to priority 6, and the VLAN maps that to 5.
test_the_service_level_follows_from_the_vlan() {
	modprobe 8021q
	ip link add link v1 name v1.7 type vlan id 7 egress-qos-map 6:5
	defer ip link delete v1.7
	ip address add 203.0.113.2/24 dev v1.7
	ip link set v1.7 up
	wait_until grep -qs cb00:7102 /sys/class/infiniband/rxe1/ports/1/gids/{1..3}
	laws-rdma serve 203.0.113.2:0 --traffic-class 16 --json >out &
	wait_until test -s out
	expect_json '.traffic_class == 16 and .service_level == 5'
}

test_lop_and_barrier_run_and_saved_timings_reproduce_the_fit() {
	serve
	client 0 lop "$peer" --peers 3 --rounds 3 --json --save timings --html page
	expect_json '.software and .shared_host and any(.warnings[]; .code == "software_provider") and
		([.lop.series[] | [.transport, .inline]] | unique | length) == 10 and
		all(.lop.series[].points[].measured; .round_trip_ns > .send_ns and .send_ns > 0)'
	mv out measured
	run 0 laws-rdma lop --from timings --json
	cmp out measured
	expect_text page '<svg.*ud_send inline'

	client 0 barrier "$peer" "$peer" --peers 2 --rounds 3 --wait poll --json
	expect_json '.wait == "poll" and .barrier.ranks == 3 and [.barrier.times[].rounds] == [2, 1] and
		all(.barrier.times[]; .measured_ns > 0 and .predicted_ns > 0)'
	expect_empty server.log
}

test_channel_reports_every_design_at_the_requested_hit_rate() {
	serve
	client 0 channel "$peer" -d 10ms --min-size 2K --max-size 2K --hit-rates 50% --json
	expect_json '.channel | (.samples | length) == 12 and (.crossovers | length) == 4 and
		all(.samples[]; .latency_ns > 0 and .bytes_per_s > 0 and
			.per_message.registrations == 2 * (1 - (.hit_rate // 1)))'
}

test_a_profile_is_written_and_used() {
	serve
	client 0 profile "$peer" "${SHORT_RUN[@]}" --peers 3 --rounds 3 -o profile
	expect_text out 'laws report --profile'
	expect_json '.kind == "rdma_profile" and .software and .connection_host_ns > 0 and
		[.sizes[].bytes] == [16, 64, 256, 1024, 4096] and all(.sizes[][]; . > 0)' profile

	# 500 round trips of 64 bytes are 1000 sends and as many receives, on one connection.
	measure --link lo --link-speed 1000G --profile profile -- exchange pingpong 500
	jq -r '"ns=\(1000 * (.sizes[1] | .send_cpu_ns + .receive_cpu_ns) + 2 * .connection_host_ns)"' \
		profile | add_facts
	expect 'rel_error(offloads_rdma_added_share * o_ns_per_byte * (tx + rx), ns) < 0.02' \
		'offloads_rdma_basis == "profile"' 'warns("software_profile")' \
		'benefit == offloads_ideal_benefit' 'offloads_rdma_benefit < benefit'
}

test_a_peer_killed_in_mid_run_is_an_error() {
	serve
	start_long_run
	kill -KILL "$server"
	expect_exit 1 "$runner"
	expect_text err "$peer closed the connection"
	[ ! -e "${result:?}" ]
	client 1 lop "$peer"
	expect_text err "cannot reach $peer: Connection refused; run 'laws-rdma serve"
}

test_a_silent_peer_causes_a_timeout_at_either_end() {
	local session

	serve --timeout 2
	start_long_run --timeout 2 --wait poll
	read -r session < <(sessions) || true
	kill -STOP "$session"
	expect_exit 1 "$runner"
	expect_text err "$peer did not answer for 2 s"

	kill -CONT "$session"
	wait_until no_sessions
	exec 3<>"/dev/tcp/${peer/://}"
	wait_until grep -q 'did not answer for 2 s' server.log
	wait_until no_sessions
}

# send_raw BYTES: sends them to the server, and keeps its answer in ./out.
send_raw() {
	exec 3<>"/dev/tcp/${peer/://}"
	printf '%b' "$1" >&3
	timeout 60 cat <&3 2>/dev/null | tr -cd '[:print:]' >out || true
	exec 3<&-
}

big_endian_words() {
	printf '%016x' "$@" | sed 's/../\\x&/g'
}

test_the_server_rejects_invalid_requests() {
	local hello='LAWSRDMA\0\0\0\01'

	serve --max-sessions 2
	ss -Hltn >out
	expect_text out "$peer "
	expect_no_text out "(0\.0\.0\.0|\*|\]):${peer#*:} "
	send_raw 'LAWSRDMA\0\0\0\02'
	expect_text out 'uses protocol version 2, but this laws-rdma uses version 1; install the same'
	send_raw 'GET / HTTP/1.0\r\n\r\n'
	expect_text out 'is not laws-rdma'
	send_raw "$hello"'\0\0\0\01\0377\0377\0377\0377'
	expect_text out 'sent an invalid message'
	# A channel test with messages of 1 TiB.
	send_raw "$hello"'\0\0\0\01\0\0\0\0200'"$(big_endian_words 2 1 2 0 1 $((1 << 40)) 1 1 0 0 0 0 0 0 0 0)"
	expect_text out 'requested a message size out of range'
	wait_until no_sessions
	client 1 lop "$peer" --peers 3
	expect_text err 'the server has too many sessions.*--max-sessions'
	kill "$server"
	expect_exit 0 "$server"
}

test_a_protocol_version_mismatch_is_reported() {
	printf 'LAWSRDMA\0\0\0\11' >greeting
	busybox nc -l -p 18552 -e sh -c 'cat greeting; sleep 60' &
	wait_until grep -q :4878 /proc/net/tcp /proc/net/tcp6
	client 1 channel $HOST:18552
	expect_text err "$HOST:18552 uses protocol version 9"
}

test_too_little_locked_memory_is_explained_at_either_end() {
	local wrapper=(prlimit --memlock=65536 setpriv --bounding-set -ipc_lock)

	serve
	client 1 channel "$peer" "${SHORT_RUN[@]}" --designs piggyback
	expect_text err "$peer failed: cannot register memory.*limited to 64 KiB; raise 'ulimit -l'"
	run 1 "${wrapper[@]}" laws-rdma channel "$peer" "${SHORT_RUN[@]}"
	expect_text err "^laws-rdma: cannot register memory.*raise 'ulimit -l'"
}

test_a_wrong_device_or_address_is_explained() {
	run 1 laws-rdma serve 127.0.0.1 --device mlx5_9
	expect_text err "no RDMA device 'mlx5_9'; set --device to one of:.* rxe0"
	run 1 laws-rdma serve 127.0.0.1
	expect_text err "no RDMA device has this host's address 127.0.0.1.*--device"
	run 1 laws-rdma serve $HOST --device rxe1:2
	expect_text err 'no such active port'
	run 1 laws-rdma serve $HOST --gid-index 99
	expect_text err 'has no GID 99'
}

run_tests
