#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Compares "laws --no-module" with the module's figures. Run it with --icount and a NIC.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

SAMPLING=''

# The same load is measured with the module, and then with the module unloaded.
compare_with_module() {
	measure -d 2
	mv facts ledger
	rmmod laws
	measure --no-module -d 6
	insmod "$LAWS_KO"
	add_facts_as ledger_ <ledger
	note "gamma $(value ledger_gamma); by samples $(value 'percent(gamma / ledger_gamma - 1)');" \
		"unclassified $(value 'percent(ledger_sampler_unclassified_share)')"
	expect 'rel_error(gamma, ledger_gamma) < 0.15' 'ledger_sampler_unclassified_share < 0.05'
}

test_nginx() {
	start-nginx
	peer bash -c 'wrk -t 1 -c 16 -d 900s http://192.0.2.2/small >/dev/null 2>&1 & echo $!' >client
	compare_with_module
	peer kill "$(<client)"
}

test_ping_pong_on_loopback() {
	exchange pingpong 1000000000 10000 >/dev/null &
	compare_with_module
}

run_tests
