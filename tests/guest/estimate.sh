#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Compares "laws --no-module" with the module's figures. Run it with --icount and a NIC.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

# The 16,000 or more busy samples give gamma with a standard error of about 2%.
SAMPLING='--sample-rate 4000'

# The same load is measured with the module, and then with the module unloaded. The load must run
# under "chrt -b". With the default policy, the cost of the module's hooks changes when tasks preempt
# each other, so the two measurements would be of different work.
compare_with_module() {
	# This keeps the load from doubling the time that laws takes to start.
	chrt -f -p 1 $BASHPID
	measure -d 0.3
	mv facts ledger
	rmmod laws
	defer insmod "$LAWS_KO"
	measure --no-module -d 6
	add_facts_as ledger_ <ledger
	note "a $(value ledger_a_ns_per_byte) and $(value a_ns_per_byte), o $(value ledger_o_ns_per_byte) and $(value o_ns_per_byte)"
	note "gamma $(value ledger_gamma); by samples $(value 'percent(gamma / ledger_gamma - 1)');" \
		"unclassified $(value 'percent(ledger_sampler_unclassified_share)')"
	expect 'rel_error(gamma, ledger_gamma) < 0.15' 'ledger_sampler_unclassified_share < 0.05'
}

# start_requests CONNECTIONS PATH
# The peer's frames come in real time, and tend to arrive just after one of the guest's timers has
# fired. NAPI would then often run between two samples, so the NIC is polled by a timer whose period
# is unrelated to the sampler's.
start_requests() {
	set_for_test /sys/class/net/eth0/gro_flush_timeout 1037000
	set_for_test /sys/class/net/eth0/napi_defer_hard_irqs 1000
	peer bash -c "wrk -t 1 -c $1 -d 900s http://192.0.2.2/$2 >/dev/null 2>&1 & echo \$!" >client
	defer peer kill "$(<client)"
}

test_nginx() {
	start_requests 16 small
	compare_with_module
}

test_the_samples_explain_a_download_without_tso() {
	defer ethtool -K eth0 tso on
	ethtool -K eth0 tso off
	start_requests 8 large
	chrt -f -p 1 $BASHPID
	measure -d 0.5
	note "unclassified $(value 'percent(sampler_unclassified_share)') of $(value sampler_o_samples) samples"
	expect 'sampler_o_samples > 500' 'sampler_unclassified_share < 0.05' \
		'o_parts_ns_per_byte_segmentation > 0'
}

test_ping_pong_on_loopback() {
	chrt -b 0 exchange pingpong 1000000000 10000 >/dev/null &
	compare_with_module
}

chrt -b 0 start-nginx
run_tests
