#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests "laws try" on a real driver, against the sender's own count. Run it with --icount and two NICs.
# Boot with init_on_alloc=0, because the cost of zeroing pages differs from one connection to the next.
# shellcheck source=tests/guest/try-lib.sh
. "$(dirname "$0")/try-lib.sh"

# stream_to_peer ADDRESS WRITES [PERIOD_US...]: an earlier receiver may still hold its port.
stream_to_peer() {
	local port=$((10000 + BASHPID))

	# shellcheck disable=SC2016 # for the peer's shell
	peer bash -c '"$0" acknowledge "$1" >/dev/null 2>&1 &' "$workloads/stream" $port
	exec stream send "$1" $port 65536 "$2" 80000 "${@:3}"
}

start_stream() {
	stream_to_peer "$@" >/dev/null &
	sleep 0.5
}

turn_off() {
	defer ethtool -K "$1" "$2" on
	ethtool -K "$1" "$2" off >/dev/null
}

# compare_with_the_sender WRITES PERIOD_US...: the truth is measured while laws is not running.
compare_with_the_sender() {
	local tso

	# The sender relies on the kernel's count of idle time. If an interrupt arrives while an idle CPU runs
	# a softirq, the kernel counts the rest of that softirq as idle. Threaded NAPI never runs there.
	set_for_test /sys/class/net/eth0/threaded 1
	defer ethtool -K eth0 tso on
	: >facts
	for tso in on off off on on off on off; do
		ethtool -K eth0 tso $tso
		(stream_to_peer 192.0.2.1 "$@") | sed "s/^/${tso}_/" >>runs
	done
	awk -F= '{ sum[$1] += $2 } END { for (key in sum) printf "%s=%.0f\n", key, sum[key] }' runs | add_facts
	# shellcheck disable=SC2046 # one word per phase
	start_stream 192.0.2.1 "$1" $(for _ in {1..20}; do echo "${@:2}"; done)
	run 0 laws try tso --yes --json --sample-rate 1000 -d 16
	flatten-json <out | add_facts
	echo "truth=$(value 'off_busy_ns / on_busy_ns - 1')" | add_facts
	note "the sender measured $(value 'percent(truth)'); laws measured $(value 'percent(benefit)')" \
		"($(value 'percent(benefit_low)') to $(value 'percent(benefit_high)'))" \
		"and predicted $(value 'percent(predicted_benefit)'); the gain is off by $(value 'percent(benefit / truth - 1)')"
	expect 'outcome == "better" && restored == "true"' 'rel_error(benefit, truth) < 0.08' 'predicted_benefit > 0'
	feature_is tx-tcp-segmentation off eth0
}

test_tso_agrees_with_the_sender_under_a_steady_load() {
	compare_with_the_sender 700 2000
}

test_tso_agrees_with_the_sender_while_the_load_drifts_by_a_factor_of_two() {
	compare_with_the_sender 125 2000 2400 3000 4000 4000 3000 2400 2000
}

test_the_trial_works_without_the_module() {
	turn_off eth0 tso
	start_stream 192.0.2.1 100000 2000
	run 0 laws try tso --yes --json --no-module -d 4
	note "$(jq -r .verdict out)"
	expect_json '.outcome == "better" and .restored'
}

test_a_setting_that_the_driver_refuses_is_an_error() {
	start_stream 192.0.2.1 100000 10000
	ethtool -c eth0 >coalescing
	remember_settings eth0
	run 1 laws try coalescing --yes --allow-reset --no-sampler -d 2
	expect_text err 'the driver refuses to change rx-usecs of eth0 .*Every setting is as it was'
	ethtool -c eth0 | diff coalescing -
	expect_original_settings
}

test_hardware_gro_is_tried_and_restored() {
	turn_off eth0 rx-gro-hw
	start_stream 192.0.2.1 100000 10000
	remember_settings eth0
	start_trial hw_gro --allow-reset -d 10
	wait_until feature_is rx-gro-hw on eth0
	kill -KILL "$trial"
	expect_original_settings
}

test_the_ports_of_a_bond_under_a_bridge_are_found_and_restored() {
	local address

	address=$(</sys/class/net/eth0/address)
	bond_nics eth0 eth1
	defer ip link delete br0
	ip -batch - <<-END
		link add br0 up address $address type bridge
		link set bond0 up master br0
		address add 192.0.2.2/24 dev br0
	END
	turn_off eth0 tso
	turn_off eth1 tso
	ethtool -K br0 tso off
	start_stream 192.0.2.1 100000 10000
	remember_settings eth0 eth1 bond0 br0
	start_trial tso -d 10
	wait_until tso_is_on eth1
	kill -KILL -- -"$trial"
	expect_text err 'eth0: tso from off to on .*eth1: tso from off to on .*br0: tso from off to on'
	expect_original_settings
}

run_tests
