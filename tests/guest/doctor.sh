#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Causes each problem that "laws doctor" detects and, where a guest allows it, fixes the problem with
# the commands that the doctor prints.
# shellcheck source=tests/guest/doctor-lib.sh
. "$(dirname "$0")/doctor-lib.sh"

clock=/sys/devices/system/clocksource/clocksource0/current_clocksource
nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# apply_fix CODE
apply_fix() {
	sed -n "s/^checks_$1_commands_[0-9]=//p" facts | sed 's/sudo //' >fix
	[ -s fix ] || fail "$1 has no command"
	bash -e fix >/dev/null
}

test_a_healthy_host() {
	expect_doctor 0 ''
	expect_text facts 'checks_links_message=eth0 10 Gb/s'
	run 0 laws doctor
	expect_text out 'module ok The laws module is loaded.*hooks ok All [1-9][0-9] kernel hooks can be attached'
	expect_text out 'laws can measure this host\. $'
	no_hooks
}

test_a_link_of_unknown_speed() {
	ip link set eth0 down
	expect_doctor 0 no_link
	ip link set eth0 up
	ethtool -s eth0 speed 4294967295 duplex full
	expect_doctor 0 unknown_link_speed
	expect_text facts 'speed of eth0 is unknown.*--link-speed'
	run 0 laws doctor --link lo --link-speed 25G
	expect_text out 'links ok lo 25 Gb/s\.'
	run 2 laws doctor --link none0
	ethtool -s eth0 speed 10000 duplex full
}

test_a_slow_clock() {
	echo hpet >$clock
	expect_doctor 0 slow_clock
	apply_fix slow_clock
	grep -qx tsc $clock
}

test_another_namespace() {
	expect_doctor 3 wrong_namespace unshare --net --mount bash -c 'mount -t sysfs sysfs /sys && exec "$@"' -
	expect_text facts 'differ here: network\.'
	expect_doctor 4 wrong_namespace unshare --pid --fork
	expect_text facts 'differ here: pid\.'
	expect_doctor 4 'wrong_namespace sampler_denied' unshare --map-root-user
	expect_text facts 'differ here: user\.'
}

test_hooks_that_cannot_attach() {
	local status=0

	# ftrace cannot be switched off while the module keeps the hook that it parks between
	# watches.
	reload
	echo 0 >/proc/sys/kernel/ftrace_enabled
	expect_doctor 3 missing_hooks
	apply_fix missing_hooks

	# On a kernel with tracepoints for sends and receives, only optional hooks are kretprobes.
	[ -d /sys/kernel/tracing/events/sock/sock_send_length ] || status=3
	echo 0 >/sys/kernel/debug/kprobes/enabled
	expect_doctor $status missing_hooks
	apply_fix missing_hooks
	expect_doctor 0 ''
}

test_missing_capabilities() {
	expect_doctor 4 'no_permission sampler_denied' "${nobody[@]}"
	expect_doctor 4 no_permission setpriv --bounding-set -net_admin
	expect_doctor 0 symbols_hidden setpriv --bounding-set -syslog
}

# install_rdma_modules: installs laws.ko, the kernel's ib_core, and any modules in this directory.
install_rdma_modules() {
	rm -rf /lib/modules/*
	install -D -t "$modules/extra" "$LAWS_KO"
	install -D -t "$modules/kernel" "$stock"/kernel/drivers/infiniband/core/ib_core.ko*
	install -D -t "$modules/updates" ./*.ko
	touch "$modules"/modules.{order,builtin,builtin.modinfo}
	depmod
}

# change_rdma_version: copies a module, with another version of the symbol ib_register_client.
change_rdma_version() {
	local crc

	crc=$(awk '$2 == "ib_register_client" { print $1 }' "$headers/Module.symvers")
	perl -0777 -pe "my \$crc = pack 'V', $crc; s/\\Q\$crc\\E/XXXX/g; s/intree=Y/vendor=Y/"
}

test_rdma_that_is_not_counted() {
	start-rxe
	expect_doctor 0 rdma_not_counted
	expect_text facts 'modprobe knows no laws_rdma.ko'

	defer restore_modules
	change_rdma_version <"${LAWS_KO%.ko}_rdma.ko" >laws_rdma.ko
	install_rdma_modules
	expect_doctor 0 rdma_not_counted
	expect_text facts "another RDMA core than .*/kernel/ib_core.ko.*, which is the kernel's own"
	run 1 modprobe laws_rdma
	expect_text err 'Invalid argument'

	sed s/description=/placeholder=/ "${LAWS_KO%.ko}_rdma.ko" >laws_rdma.ko
	install_rdma_modules
	expect_doctor 0 rdma_not_counted
	expect_text facts 'It failed to build for this kernel'

	cp "${LAWS_KO%.ko}_rdma.ko" .
	xz -dcf "$stock"/kernel/drivers/infiniband/core/ib_core.ko* | change_rdma_version >ib_core.ko
	install_rdma_modules
	expect_doctor 0 rdma_not_counted
	expect_text facts "updates/ib_core.ko, which is a vendor's.*headers of the vendor's OFED"

	rm ib_core.ko
	install_rdma_modules
	expect_doctor 0 rdma_not_counted
	expect_no_text facts 'another RDMA core'
	apply_fix rdma_not_counted
	expect_doctor 0 ''
	rmmod laws_rdma
	ip link delete v0
	rdma link delete rxe0 2>/dev/null || true
	rdma link delete rxe1 2>/dev/null || true
}

test_too_many_watchers() {
	local holder

	hold-watches >held &
	holder=$!
	wait_until grep -q . held
	expect_doctor 1 watch_failed
	expect_text facts '64 programs are already using'
	kill $holder
	wait_until no_hooks
}

test_a_module_that_is_not_built_for_this_kernel() {
	defer restore_modules
	install_module
	expect_doctor 3 not_built
	expect_text facts "No laws.ko is installed for Linux ${release//+/.}.*apt install linux-headers-${release//+/.}"
	load_is_refused 'not found'

	install -D "$LAWS_KO" /lib/modules/5.4.0-old/updates/dkms/laws.ko
	expect_doctor 3 not_built
	expect_text facts 'built for Linux 5.4.0-old'

	sed "s/vermagic=./vermagic=2/" "$LAWS_KO" >other.ko
	install_module other.ko
	expect_doctor 3 not_built
	expect_text facts 'built for Linux 2\.'
}

test_a_compressed_or_damaged_module() {
	defer restore_modules
	install_module
	sed "s/vermagic=./vermagic=2/" "$LAWS_KO" | xz -0 >other.ko.xz

	# The release can only have come from inside the file, and the path only from the index.
	install -D other.ko.xz "$modules/kernel/laws.ko.xz"
	depmod
	expect_doctor 3 not_built
	expect_text facts 'built for Linux 2\.'

	install_module
	head -c 1000 other.ko.xz >"$modules/extra/laws.ko.xz"
	expect_doctor 3 not_loaded
	expect_no_text err libkmod
}

test_a_module_that_is_not_loaded() {
	defer restore_modules
	install_module "$LAWS_KO"
	rm "$modules/extra/laws.ko"
	expect_doctor 3 not_built

	# The index still has the old path.
	install -D -t "$modules/updates" "$LAWS_KO"
	expect_doctor 3 not_loaded
	apply_fix not_loaded
	module_is_loaded

	rmmod laws
	run 3 laws doctor
	expect_text out 'module problem .*installed but not loaded.* Load the module\. sudo modprobe laws .*--no-module'
	expect_text err '^laws: cannot measure this host \(not_loaded\)'
	! module_is_loaded || fail "the doctor loaded the module"
	expect_doctor 3 'not_loaded wrong_namespace' unshare --net
}

run_tests
