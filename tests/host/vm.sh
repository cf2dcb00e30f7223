#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# tools/vm must never let a bad run pass.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

vm() {
	"$root/tools/vm" --cpus 1 "$@"
}

test_output_and_exit_status_are_forwarded() {
	# shellcheck disable=SC2016 # for the guest's shell
	run 7 vm --kernel 6.1 --writable . -- \
		bash -c 'echo "$0"; uname -r; echo oh >&2; echo kept >file; exit 7' 'a  "b'
	grep -qx 'a  "b' out
	grep -q '^6\.1\.' out
	grep -qx oh err
	expect_text file kept
}

test_the_kernel_counts_cpus_that_could_be_plugged_in() {
	run 0 vm --possible-cpus 300 -- cat /sys/devices/system/cpu/{online,possible}
	[ "$(xargs <out)" = '0 0-299' ]
	run 125 vm --cpus 4 --possible-cpus 3 true
	expect_text err 'at least 4'
}

test_a_kernel_warning_fails() {
	run 125 vm -- bash -c 'echo "<4>WARNING: CPU: 0 PID: 1 at made/up.c:1" >/dev/kmsg'
	expect_text err 'warned or crashed'
}

test_a_hang_fails() {
	run 125 vm --timeout 10 -- sleep 600
	expect_text err 'still running after 10 s'
}

test_a_guest_that_gives_no_result_fails() {
	run 125 vm -- busybox poweroff -f
	expect_text err 'without a result'
}

test_a_kernel_build_that_cannot_boot_is_explained() {
	run 125 vm --kernel ./linux true
	expect_text err "linux is not a kernel's build directory"
	mkdir linux
	grep -v 9P "$("$root/tools/kernel" 6.1)/build/.config" >linux/.config
	run 125 vm --kernel ./linux true
	expect_text err 'build it again with CONFIG_9P_FS CONFIG_NET_9P_VIRTIO $'
	printf 'CONFIG_%s=m\n' 9P_FS NET_9P_VIRTIO >>linux/.config
	run 125 vm --kernel ./linux true
	expect_text err 'not fully built'
}

slow test_the_kernel_counts_cpus_that_could_be_plugged_in
slow test_a_hang_fails
slow test_a_guest_that_gives_no_result_fails
run_tests
