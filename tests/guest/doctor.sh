#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Each finding of laws doctor is brought about, and where a guest can, mended by the printed cure.
# It needs --nic with no speed, and must come last in its guest, which it leaves locked down.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

release=$(uname -r)
stock=$(readlink -f "/lib/modules/$release")
modules=/lib/modules/$release
clock=/sys/devices/system/clocksource/clocksource0/current_clocksource
nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# finds STATUS "CODE..." [WRAPPER...]: exactly these findings, and this exit status.
expect_doctor() {
	local status=$1 wanted=$2 found
	shift 2

	run "$status" "$@" /run/laws doctor --json
	flatten-json <out >facts
	found=$(sed -n '/=null$/d; s/^checks_.*_code=//p' facts | xargs)
	[ "$found" = "$wanted" ] || fail "found '$found', not '$wanted': $(<out)"
	grep -qx "can_measure=$([ "$status" = 0 ] && echo true || echo false)" facts
}

# apply_cure CODE
apply_cure() {
	sed -n "s/^checks_$1_commands_[0-9]=//p" facts | sed 's/sudo //' >cure
	[ -s cure ] || fail "$1 has no command"
	bash -e cure >/dev/null
}

# A directory of modules that holds only the file given, so that depmod is quick.
install_module() {
	[ ! -d /sys/module/laws ] || rmmod laws
	rm -rf /lib/modules/*
	mkdir -p "$modules/extra"
	touch "$modules"/modules.{order,builtin,builtin.modinfo}
	[ $# = 0 ] || cp "$1" "$modules/extra/laws.ko"
	depmod
}

# Where DKMS keeps its certificate, and under the name that it gives the key.
install_signed_module() {
	mkdir -p /var/lib/dkms
	[ -e /run/mok.key ] || openssl req -new -x509 -nodes -subj '/CN=DKMS module signing key' \
		-newkey rsa:1024 -keyout /run/mok.key -outform DER -out /var/lib/dkms/mok.pub 2>/dev/null
	"$(dirname "$stock")/../../../build/scripts/sign-file" sha256 /run/mok.key /var/lib/dkms/mok.pub \
		"$LAWS_KO" signed.ko
	install_module signed.ko
}

load_is_refused() {
	run 1 modprobe laws
	expect_text err "$1"
}

test_a_healthy_host() {
	expect_doctor 0 ''
	expect_text facts 'checks_links_message=eth0 10 Gb/s'
	run 0 laws doctor
	expect_text out 'module ok Loaded.*hooks ok All [1-9][0-9] attach.*laws can measure this host\. $'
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
	apply_cure slow_clock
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

	# ftrace cannot be switched off while an earlier watch has left it parked.
	reload
	echo 0 >/proc/sys/kernel/ftrace_enabled
	expect_doctor 3 missing_hooks
	apply_cure missing_hooks

	# Where sends and receives have tracepoints, only the lesser hooks are kretprobes.
	[ -d /sys/kernel/tracing/events/sock/sock_send_length ] || status=3
	echo 0 >/sys/kernel/debug/kprobes/enabled
	expect_doctor $status missing_hooks
	apply_cure missing_hooks
	expect_doctor 0 ''
}

test_lack_of_rights() {
	expect_doctor 4 'no_permission sampler_denied' "${nobody[@]}"
	expect_doctor 4 no_permission setpriv --bounding-set -net_admin
	expect_doctor 0 symbols_hidden setpriv --bounding-set -syslog
}

test_rdma_that_is_not_counted() {
	start-rxe
	expect_doctor 0 rdma_not_counted
	insmod "${LAWS_KO%.ko}_rdma.ko"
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
	expect_text facts '64 programs are watching already'
	kill $holder
	wait_until no_hooks
}

# From here on each test changes the guest for good, so their order matters.
test_with_no_module_1_not_built_for_this_kernel() {
	install_module
	expect_doctor 3 not_built
	expect_text facts "No laws.ko is installed for ${release//+/.}.*apt install linux-headers-${release//+/.}"
	load_is_refused 'not found'

	install -D "$LAWS_KO" /lib/modules/5.4.0-old/updates/dkms/laws.ko
	expect_doctor 3 not_built
	expect_text facts 'built for 5.4.0-old'

	sed "s/vermagic=./vermagic=2/" "$LAWS_KO" >other.ko
	install_module other.ko
	expect_doctor 3 not_built
	expect_text facts 'built for 2\.'
}

test_with_no_module_2_not_loaded() {
	install_module
	cp "$LAWS_KO" "$modules/extra"
	expect_doctor 3 not_loaded
	apply_cure not_loaded
	[ -d /sys/module/laws ]

	rmmod laws
	run 3 laws doctor
	expect_text out 'module problem .*installed but not loaded.* Load it\. sudo modprobe laws .*--no-module'
	expect_text err '^laws: cannot measure here \(not_loaded\)'
	[ ! -d /sys/module/laws ] || fail "the doctor loaded the module"
	expect_doctor 3 'not_loaded wrong_namespace' unshare --net
}

test_with_no_module_3_lockdown() {
	install_module "$LAWS_KO"
	modprobe laws
	mount -t securityfs securityfs /sys/kernel/security
	echo integrity >/sys/kernel/security/lockdown
	expect_doctor 0 ''

	rmmod laws
	expect_doctor 3 'not_loaded lockdown'
	expect_text facts 'locked down \(integrity\), and the module is unsigned'
	load_is_refused 'Operation not permitted'
}

test_with_no_module_4_a_rejected_key() {
	echo 1 >/sys/module/module/parameters/sig_enforce
	install_signed_module
	expect_doctor 3 'not_loaded key_rejected'
	expect_text facts 'DKMS module signing key.*Enroll MOK.*mokutil --import /var/lib/dkms/mok.pub'
	load_is_refused 'Key was rejected by service'

	# One of the kernel's own modules stands in for a laws.ko whose key is enrolled.
	xz -dcf "$stock"/kernel/drivers/net/dummy.ko* >trusted.ko
	install_module trusted.ko
	expect_doctor 3 not_loaded
	expect_text facts 'whose key the kernel has'
	insmod trusted.ko
}

test_with_no_module_5_loading_disabled() {
	install_module
	echo 1 >/proc/sys/kernel/modules_disabled
	expect_doctor 3 loading_disabled
}

cp "$(command -v laws)" /run
ethtool -s eth0 speed 10000 duplex full
run_tests
