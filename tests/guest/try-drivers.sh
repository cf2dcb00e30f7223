#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests "laws try" with drivers that reset their links. Run it with --icount, and e1000e or vmxnet3.
# shellcheck source=tests/guest/try-lib.sh
. "$(dirname "$0")/try-lib.sh"

driver=$(basename "$(readlink /sys/class/net/eth0/device/driver)")

# start_stream_after COMMAND...: makes a change with ethtool, and starts a stream once the link is back.
start_stream_after() {
	"$@" >/dev/null
	wait_until matches 1 /sys/class/net/eth0/carrier
	start_outside receive 7200
	stream send 192.0.2.1 7200 16384 1000000 20000 5000 >/dev/null &
	wait_until bash -c 'ss -Htn "dport = 7200" | grep -q ESTAB'
	remember_settings eth0
}

test_a_trial_waits_for_the_link_after_each_reset() {
	local changes

	defer ethtool -K eth0 rx on
	start_stream_after ethtool -K eth0 rx off
	changes=$(</sys/class/net/eth0/carrier_changes)
	run 0 laws try checksum --yes --allow-reset --no-sampler --json -d 4
	changes=$(($(</sys/class/net/eth0/carrier_changes) - changes))
	note "$changes changes of the carrier: $(jq -r .verdict out)"
	[ $changes -ge 16 ] || fail "the link was not reset"
	expect_json '.pairs == 8 and .restored'
	expect_original_settings
}

test_coalescing_is_tried_and_restored() {
	defer ethtool -C eth0 rx-usecs 3
	start_stream_after ethtool -C eth0 rx-usecs 0
	ethtool -c eth0 >coalescing
	start_trial coalescing --allow-reset --json -d 4
	wait_until bash -c 'ethtool -c eth0 | grep -x "rx-usecs:\s*50"'
	expect_trial_to_exit_with 0
	note "$(jq -r .verdict out)"
	ethtool -c eth0 | diff coalescing -
}

test_lro_is_tried_through_a_bond_and_restored() {
	bond_nics eth0
	ip address add 192.0.2.2/24 dev bond0
	ip link set bond0 up
	defer ethtool -K bond0 lro on
	ethtool -K bond0 lro off
	start_stream_after true
	start_trial hw_gro --allow-reset -d 10 --sample-rate 4000
	wait_until feature_is large-receive-offload on eth0
	kill -KILL "$trial"
	expect_text err 'bond0: lro from off to on .*eth0: lro from off to on'
	expect_original_settings
}

skip_if "${driver#e1000e}" 'it needs e1000e' test_a_trial_waits_for_the_link_after_each_reset \
	test_coalescing_is_tried_and_restored
skip_if "${driver#vmxnet3}" 'it needs vmxnet3' test_lro_is_tried_through_a_bond_and_restored
run_tests
