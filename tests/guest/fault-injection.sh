#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# On the debug kernel: each allocation fails in turn, under load. STRIDE=N fails only every Nth.
# shellcheck source=tests/guest/torture-lib.sh
. "$(dirname "$0")/torture-lib.sh"

: "${STRIDE:=1}"

arm_faults() {
	local faults=/sys/kernel/debug

	# The allocators describe their failures, with a stack, at the level of a warning. A real
	# warning still panics, and lockdep's are looked for when the guest ends.
	echo 4 >/proc/sys/kernel/printk
	echo 0 | tee $faults/fail{slab,_page_alloc}/ignore-gfp-wait \
		$faults/fail_page_alloc/{ignore-gfp-highmem,min-order} \
		$faults/fail{slab,_page_alloc,_usercopy}/verbose >/dev/null
}

# fail_each_allocation OPERATION [ARGUMENT...]
fail_each_allocation() {
	: >facts
	run 0 inject-faults "$1" "$STRIDE" "${@:2}"
	add_facts <out
	expect 'faults > 0 && failures > 0'
	note "$1${3:+ $3}: $(value faults) faults injected, of which $(value failures) made the operation fail"
}

fail_loads() {
	wait_until rmmod laws_rdma laws
	fail_each_allocation load "$LAWS_KO" laws
	insmod "$LAWS_KO"
	fail_each_allocation load "$LAWS_RDMA_KO" laws_rdma
	insmod "$LAWS_RDMA_KO"
}

fail_readings() {
	hold_watch --by process
	fail_each_allocation dump
	fail_each_allocation info
	release_watch
}

test_loading() { under_load fail_loads; }
test_reading() { under_load fail_readings; }

test_starting_a_watch() {
	under_load fail_each_allocation watch
	under_load fail_each_allocation attach "$(pgrep -x klawsd)"
	no_hooks
}

test_the_figures_are_exact_afterwards() { expect_exact_after_load; }
run_last test_the_figures_are_exact_afterwards

arm_faults || exit
start_load
run_tests
