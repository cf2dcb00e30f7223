#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks RDMA bytes and time over Soft-RoCE. Run it with --icount.
# shellcheck source=tests/guest/rdma-lib.sh
. "$(dirname "$0")/rdma-lib.sh"

chrt -b -p 0 $$

# expect_exact_rdma VERB COUNT SIZE TX RX: TX and RX are 1 if the bytes count in that direction.
expect_exact_rdma() {
	measure -- bash -c "kernel_client $1 $2 $3"
	expect "payload_bytes_rdma_tx == $4 * $2 * $3" "payload_bytes_rdma_rx == $5 * $2 * $3" \
		"rdma_devices_rxe0_work_requests_$1 == $2" \
		'rdma_devices_rxe0_bytes_source == "kernel"' \
		"rdma_devices_rxe0_message_sizes_0_count == ($4 + $5) * $2" \
		"rdma_devices_rxe0_message_sizes_0_min_bytes <= $3" \
		"rdma_devices_rxe0_message_sizes_0_max_bytes >= $3" \
		'time_ns_rdma_post > 0 && time_ns_rdma_cq > 0 && time_ns_rdma_soft > 0' \
		'warns("rdma_software") && !warns("missing_hooks")'
}

test_kernel_sends_are_exact() { expect_exact_rdma send 1000 4097 1 1; }
test_kernel_writes_are_exact() { expect_exact_rdma write 100 65536 1 0; }
test_kernel_reads_are_exact() { expect_exact_rdma read 300 1023 0 1; }

# At real-time priority the client always sleeps for its completions. Otherwise the loop changes
# how often the provider's threads preempt it, and so what each message really costs.
test_added_work_raises_only_application_time() {
	chrt -f 1 bash -c 'kernel_client send 10 4096'
	measure -- chrt -f 1 bash -c 'kernel_client send 1000 4096 0'
	mv facts plain
	measure -- chrt -f 1 bash -c 'kernel_client send 1000 4096 200000'
	add_facts_as plain_ <plain
	echo "rise=$(value '(a_ns_per_byte - plain_a_ns_per_byte) * 2 * 4096')" | add_facts
	note "increase in a against the added work: $(value 'percent(rise / 200000 - 1)');" \
		"o moved $(value 'percent(o_ns_per_byte / plain_o_ns_per_byte - 1)')"
	expect 'rel_error(rise, 200000) < 0.03' \
		'rel_error(o_ns_per_byte, plain_o_ns_per_byte) < 0.05'
}

# Where the provider uses tasklets, a dump of sockets runs them after each hash bucket. A second
# program does the same beside the one that measures.
test_softirqs_that_laws_runs_are_not_taken_from_the_application() {
	local load=(chrt -f 1 bash -c 'kernel_client send 2000 4096 200000') other

	measure --by process -- "${load[@]}"
	mv facts quiet
	transfer connections 300 >/dev/null
	laws --no-sampler -d 1h >/dev/null &
	other=$!
	sleep 1
	measure -- "${load[@]}"
	kill $other
	wait $other || true
	add_facts_as quiet_ <quiet
	note "a with sockets to dump, against a with none: $(value 'percent(a_ns_per_byte / quiet_a_ns_per_byte - 1)')"
	expect 'rel_error(a_ns_per_byte, quiet_a_ns_per_byte) < 0.02'
}

# If the provider's work counted as application time, larger messages would raise that time.
test_soft_roce_counts_as_neither_application_nor_tcp_time() {
	measure -- verbs wait 100 1024 rxe0 rxe1
	mv facts small
	measure -- verbs wait 100 16384 rxe0 rxe1
	add_facts_as small_ <small
	echo "leak=$(value '(time_ns_app + time_ns_kernel - small_time_ns_app - small_time_ns_kernel) / (time_ns_rdma_soft - small_time_ns_rdma_soft)')" |
		add_facts
	note "with larger messages, the increase in a as a share of that in rdma_soft: $(value 'percent(leak)')"
	expect 'abs(leak) < 0.1' 'time_ns_tcp_send + time_ns_tcp_recv + time_ns_tcp_conn == 0' \
		'time_ns_net_rx < 0.1 * time_ns_rdma_soft' 'payload_bytes_tcp_tx == 0'
}

test_registering_memory_for_each_message_gives_a_warning() {
	measure -- verbs wait 300 4096 rxe0 rxe1
	expect 'rdma_devices_rxe0_registrations_count == 1' '!warns("rdma_registration")'
	mv facts once
	measure -- verbs register 300 4096 rxe0 rxe1
	add_facts_as once_ <once
	note "rdma_mr: $(value 'time_ns_rdma_mr / 1000000') ms, against" \
		"$(value 'once_time_ns_rdma_mr / 1000000') ms when registering once"
	expect 'rdma_devices_rxe0_registrations_count == 301' 'warns("rdma_registration")' \
		'rdma_devices_rxe0_registrations_bytes == 301 * 1048576' \
		'rdma_devices_rxe0_registrations_elapsed_ns > 0' \
		'time_ns_rdma_mr > 5 * once_time_ns_rdma_mr'
}

test_user_verbs_that_cross_no_link_have_unknown_bytes() {
	measure -- verbs wait 200 4096 rxe0 rxe0
	expect 'is_null("payload_bytes_rdma_tx") && is_null("o_ns_per_byte")' 'gamma > 0' \
		'warns("rdma_bytes_unknown")'
	expect_text report.json 'does not leave the host'
}

# perftest PROGRAM OPTION...: the server on rxe0, the client on rxe1.
perftest() {
	"$@" -F -x 1 -d rxe0 >server 2>&1 &
	wait_until grep -q ':4853 00000000:0000 0A' /proc/net/tcp
	"$@" -F -x 1 -d rxe1 127.0.0.1 >client 2>&1 && wait $!
}
export -f perftest

# The options avoid retransmissions, which the link would count. They follow a timeout, or packets
# that were reordered between CPUs.
test_perftest_bytes_come_from_the_link() {
	measure -- bash -c 'perftest ib_send_bw -e -s 65536 -n 60 -t 4 -u 20'
	note "sent, against perftest's own count: $(value \
		'percent(payload_bytes_rdma_tx / (60 * 65536) - 1)')"
	expect 'payload_bytes_rdma_tx >= 60 * 65536 && payload_bytes_rdma_tx < 1.01 * 60 * 65536' \
		'payload_bytes_rdma_rx == payload_bytes_rdma_tx' \
		'rdma_devices_rxe1_bytes_source == "link"' 'warns("rdma_bytes_estimated")' \
		'sigma > 0' 'is_null("transports_rdma_messages")' \
		'transports_tcp_payload_bytes > 0'
}

test_rdma_is_attributed_to_its_process_and_device() {
	measure --by process -- bash -c 'kernel_client write 100 8192'
	expect_rows_add_up
	add_row bash
	expect 'row_payload_bytes_rdma_tx == 100 * 8192' \
		'row_time_ns_rdma_post == time_ns_rdma_post' \
		'row_time_ns_rdma_soft > 0.95 * time_ns_rdma_soft'
	measure --by device -- bash -c 'kernel_client write 100 8192'
	expect_rows_add_up
	add_row rxe0
	expect 'row_payload_bytes_rdma_tx == 100 * 8192' \
		'row_rdma_devices_rxe0_message_sizes_0_count == 100' \
		'rel_error(row_o_ns_per_byte, o_ns_per_byte) < 0.05'
}

# Both ends are on this host. Data counts once, and each command and reply counts as both sent and
# received.
test_nvme_over_rdma_and_over_tcp() {
	local transport disk blocks=200

	for transport in rdma tcp; do
		disk=$(start-nvme $transport)
		dd if="$disk" of=/dev/null bs=64k count=1 iflag=direct status=none
		wait_until matches -xE ' *0 +0' "/sys/block/${disk##*/}/inflight"
		measure -- dd if="$disk" of=/dev/null bs=64k count=$blocks iflag=direct status=none
		echo 1 | tee /sys/class/nvme/nvme*/delete_controller >/dev/null
		echo "data=$((blocks * 65536))" | add_facts
		note "$transport: $(value "payload_bytes_${transport}_tx - data") bytes of protocol;" \
			"o $(value "sprintf(\"%.2f\", o_ns_per_byte * payload_bytes_per_s * interval_s / data)")" \
			"and a $(value "sprintf(\"%.2f\", a_ns_per_byte * payload_bytes_per_s * interval_s / data)")" \
			"for each byte read"
		expect "payload_bytes_${transport}_tx >= data" \
			"payload_bytes_${transport}_tx <= data + 128 * ($blocks + 5)"
		[ $transport = rdma ] || expect 'payload_bytes_tcp_rx == payload_bytes_tcp_tx'
		[ $transport = tcp ] || expect 'warns("rdma_completions")' 'transports_rdma_messages > 0'
	done
}

watch_throughout
kernel_client send 10 64
verbs wait 10 64 rxe0 rxe1 >/dev/null
slow test_softirqs_that_laws_runs_are_not_taken_from_the_application
slow test_nvme_over_rdma_and_over_tcp
slow test_soft_roce_counts_as_neither_application_nor_tcp_time
slow test_registering_memory_for_each_message_gives_a_warning
run_tests
