#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks the network work that runs outside socket calls and NAPI: in timers, tasklets, work items
# and XDP. Run it with --icount and a virtio NIC.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

tracing=/sys/kernel/tracing

# A stack trace takes well over this many instructions.
TRACE_NS=4000

# slow_down FUNCTION: makes each call record a stack trace, so that its time stands out.
slow_down() {
	echo "p:slowed $1" >>$tracing/kprobe_events
	echo stacktrace >$tracing/events/kprobes/slowed/trigger
	defer sh -c "echo '!stacktrace' >$tracing/events/kprobes/slowed/trigger
		echo -:slowed >>$tracing/kprobe_events"
}

add_slowed_time() {
	awk -v each=$TRACE_NS '$1 == "slowed" { print "calls=" $2; print "slowed_ns=" $2 * each }' \
		$tracing/kprobe_profile | add_facts
}

# expect_callback_in STATE FUNCTION COMMAND...
expect_callback_in() {
	slow_down "$2"
	measure -- "${@:3}"
	add_slowed_time
	note "$(value calls) calls; for each, $(value "time_ns_$1 / calls") ns of $1 and" \
		"$(value 'time_ns_kernel / calls') ns of kernel"
	expect 'calls > 100' "time_ns_$1 > slowed_ns" 'time_ns_kernel < slowed_ns'
}

# shellcheck disable=SC2016 # for the peer's shell
flood=(peer bash -c 'for i in {1..3000}; do printf %1000s >/dev/udp/192.0.2.2/9; done; sleep 0.5')
send=(iperf3 -c 192.0.2.1 -i 0 -n)

test_a_qdiscs_timer_is_overhead() {
	tc qdisc add dev eth0 root tbf rate 100mbit burst 2k limit 1m
	defer tc qdisc delete dev eth0 root
	expect_callback_in net_tx qdisc_watchdog "${send[@]}" 3M
}

test_the_timer_that_replaces_interrupts_is_overhead() {
	set_for_test /sys/class/net/eth0/gro_flush_timeout 20000
	set_for_test /sys/class/net/eth0/napi_defer_hard_irqs 20
	expect_callback_in net_irq napi_watchdog "${send[@]}" 3M
}

test_a_tasklet_is_overhead() {
	[ -d $tracing/events/irq/tasklet_entry ] || skip "this kernel has no tracepoints for tasklets"
	ip link add shaper up type ifb
	defer ip link delete shaper
	tc qdisc add dev eth0 ingress
	defer tc qdisc delete dev eth0 ingress
	tc filter add dev eth0 ingress matchall action mirred egress redirect dev shaper
	expect_callback_in net_tx ifb_ri_tasklet "${send[@]}" 20M
}

# The module does not know this function's name, but only that its module drives a NIC.
test_a_nic_drivers_work_item_is_overhead() {
	matches ' virtnet_rx_mode_work' /proc/kallsyms || skip "this driver sets its filter at once"
	for _ in {1..300}; do
		printf 'link set eth0 promisc %s\n' on off
	done >commands
	slow_down virtnet_rx_mode_work
	measure -- chrt -i 0 ip -batch commands
	add_slowed_time
	# The driver polls for the device's answers, so nothing else adds to net_irq here.
	expect 'calls > 100' 'time_ns_net_irq > slowed_ns'
}

test_another_devices_interrupts_are_not_overhead() {
	# The guest reads the host's files through a virtio device, whose handler is also the NIC's.
	measure -- dd if="$LAWS_KO" of=/dev/null bs=512 count=1000 iflag=direct status=none
	expect 'time_ns_kernel > 1000000' 'time_ns_net_irq < 0.02 * time_ns_kernel'
}

# run_xdp drop|cpumap
run_xdp() {
	run-xdp eth0 "$1" >xdp &
	wait_until matches attached xdp
}

test_frames_that_xdp_drops_are_not_tcp() {
	run_xdp drop
	# The estimate is from recent frames, which must not be those of another test.
	"${flood[@]}"
	measure -- "${flood[@]}"
	note "not TCP: $(value 'percent(softirq_not_tcp_share)') of net_rx"
	expect 'packets_rx < 20' 'time_ns_net_rx > 300000' 'softirq_not_tcp_share > 0.8'
}

test_frames_that_xdp_passes_stay_tcp() {
	# Under XDP, the driver drops frames whose checksum the peer has left unfinished.
	peer ethtool -K tap0 tx off >/dev/null
	defer peer bash -c 'ethtool -K tap0 tx on >/dev/null'
	run_xdp drop
	timeout 5 "${send[@]}" 10M -R >/dev/null
	measure -- timeout 5 "${send[@]}" 3M -R
	note "not TCP: $(value 'percent(softirq_not_tcp_share)') of net_rx"
	expect 'payload_bytes_tcp_rx > 3000000' 'softirq_not_tcp_share < 0.1'
}

test_a_cpumap_thread_is_overhead() {
	run_xdp cpumap
	slow_down udp_rcv
	measure -- "${flood[@]}"
	add_slowed_time
	expect 'calls > 1000' 'time_ns_net_rx > slowed_ns' 'time_ns_kernel < slowed_ns'
}

test_accepting_mptcp_connections_is_overhead() {
	[ -d /proc/sys/net/mptcp ] || skip "this kernel has no MPTCP"
	transfer connections mptcp >/dev/null
	measure -- transfer connections mptcp
	mv facts plain
	slow_down inet_csk_accept
	measure -- transfer connections mptcp
	add_slowed_time
	add_facts_as plain_ <plain
	expect 'calls == 500' 'time_ns_tcp_conn - plain_time_ns_tcp_conn > slowed_ns'
}

# No guest has this hardware. These tests show only that the names are right, and that hooks attach.
test_the_callbacks_names_exist() {
	local name

	modprobe -a sch_htb ifb mlx4_core mlx5_core usbnet wireguard cryptd
	cat /proc/kallsyms >symbols
	sed -n 's/^\t{ "\([a-z0-9_]*\)", LAWS_.*/\1/p' "$root/kmod/probes/callbacks.c" >names
	has_lines names 10
	while read -r name; do
		# Xen's driver loads only under Xen. Newer kernels reorder without a work item.
		[[ $name == xennet_ || $name == invoke_padata_reorder ]] || matches " [tT] $name" symbols
	done <names
	xzgrep -qa netvsc_channel_cb "$(modinfo -n hv_netvsc)"
}

test_mlx5s_tasklet_is_hooked_while_its_module_is_loaded() {
	[ ! -d $tracing/events/irq/tasklet_entry ] || skip "this kernel's tracepoints cover every tasklet"
	modprobe mlx5_core
	measure -d 0.01
	expect 'hooks_mlx5_cq_tasklet_cb_live == "true"'
	rmmod mlx5_core
	measure -d 0.01
	expect 'gone("hooks_mlx5_cq_tasklet_cb_live")' '!warns("missing_hooks")'
}

slow test_the_callbacks_names_exist test_mlx5s_tasklet_is_hooked_while_its_module_is_loaded
start_iperf_peer
watch_throughout
run_tests
