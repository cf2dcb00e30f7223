# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Helpers for the suites that test "laws doctor". They need a guest started with --nic.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

release=$(uname -r)
stock=$(readlink -f "/lib/modules/$release")
# shellcheck disable=SC2034 # for the suites
headers=${stock%/root/*}/build
modules=/lib/modules/$release

# expect_doctor STATUS "CODE..." [WRAPPER...]: expects this exit status and exactly these codes.
expect_doctor() {
	local status=$1 wanted=$2 found
	shift 2

	run "$status" "$@" /run/laws doctor --json
	flatten-json <out >facts
	found=$(sed -n '/=null$/d; s/^checks_.*_code=//p' facts | xargs)
	[ "$found" = "$wanted" ] || fail "found '$found', not '$wanted': $(<out)"
	grep -qx "can_measure=$([ "$status" = 0 ] && echo true || echo false)" facts
}

# install_module [FILE]: replaces /lib/modules with a tree that holds only this file, so that depmod
# is quick.
install_module() {
	! module_is_loaded || rmmod laws
	rm -rf /lib/modules/*
	mkdir -p "$modules/extra"
	touch "$modules"/modules.{order,builtin,builtin.modinfo}
	[ $# = 0 ] || cp "$1" "$modules/extra/laws.ko"
	depmod
}

load_is_refused() {
	run 1 modprobe laws
	expect_text err "$1"
}

# Undoes install_module.
restore_modules() {
	rm -rf /lib/modules/* && ln -s "$stock" "$modules" && reload
}

cp "$(command -v laws)" /run
ethtool -s eth0 speed 10000 duplex full
