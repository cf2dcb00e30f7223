#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Only the host's administrator can attach the hooks or learn anything from them.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# try_commands [WRAPPER...]. A new module has watched for no time, until its hooks are attached.
try_commands() {
	reload
	"$@" /run/netlink-access "$(netlink-access)" | add_facts
	netlink-access watched | add_facts
}

# is_refused ANSWER WRAPPER...: every command gets ANSWER, and nothing else comes back.
is_refused() {
	local answer=$1
	shift

	try_commands "$@"
	expect "watch == \"$answer\" && unwatch == \"$answer\"" \
		"info == \"$answer\" && counters == \"$answer\"" 'replies == 0' 'watched_ns == 0'
}

test_an_unprivileged_user() { is_refused EPERM "${nobody[@]}"; }
test_root_without_cap_net_admin() { is_refused EPERM setpriv --bounding-set -net_admin; }
test_root_in_a_user_namespace() { is_refused EPERM unshare --map-root-user; }
test_root_in_a_network_namespace() { is_refused ENOENT unshare --net; }
test_root_in_a_pid_namespace() { is_refused EPERM unshare --pid --fork; }

test_root_in_all_three() {
	is_refused ENOENT unshare --map-root-user --net --pid --fork
}

# Without this, the tests above could pass because the program is broken.
test_the_administrator_is_answered() {
	try_commands
	expect 'watch == "OK" && info == "OK" && counters == "OK"' 'replies > 0' 'watched_ns > 0'
}

test_the_module_puts_nothing_else_on_show() {
	find /sys/module/laws /proc/sys /proc/net/ -type f -path '*laws*' -perm -o=r >readable
	grep -q max_blocked readable
	! matches -vE '/(parameters/|notes/|coresize|initsize|initstate|refcnt|taint|(src)?version)' readable ||
		fail "other users can read more than the standard files: $(<readable)"
}

cp "$(command -v netlink-access)" /run
run_tests
