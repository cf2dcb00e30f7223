#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Only the host's administrator can attach the hooks or learn anything from them.
# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# try_commands [WRAPPER...]: reloads the module first, so that watched_ns stays 0 unless a command
# attaches the hooks.
try_commands() {
	reload
	"$@" /run/netlink-access "$(netlink-access)" | add_facts
	netlink-access watched | add_facts
}

# expect_refused ANSWER WRAPPER...: every command gets ANSWER, and nothing else comes back.
expect_refused() {
	local answer=$1
	shift

	try_commands "$@"
	expect "watch == \"$answer\" && unwatch == \"$answer\"" \
		"info == \"$answer\" && counters == \"$answer\"" 'replies == 0' 'watched_ns == 0'
}

test_an_unprivileged_user() { expect_refused EPERM "${nobody[@]}"; }
test_root_without_cap_net_admin() { expect_refused EPERM setpriv --bounding-set -net_admin; }
test_root_in_a_user_namespace() { expect_refused EPERM unshare --map-root-user; }
test_root_in_a_network_namespace() { expect_refused ENOENT unshare --net; }
test_root_in_a_pid_namespace() { expect_refused EPERM unshare --pid --fork; }

test_root_in_all_three() {
	expect_refused ENOENT unshare --map-root-user --net --pid --fork
}

# Without this, the tests above could pass because the program is broken.
test_root_on_the_host_is_allowed() {
	try_commands
	expect 'watch == "OK" && info == "OK" && counters == "OK"' 'replies > 0' 'watched_ns > 0'
}

test_the_module_exposes_no_data_in_sysfs_or_procfs() {
	find /sys/module/laws /proc/sys /proc/net/ -type f -path '*laws*' -perm -o=r >readable
	grep -q max_blocked readable
	! matches -vE '/(parameters/|notes/|coresize|initsize|initstate|refcnt|taint|(src)?version)' readable ||
		fail "other users can read more than the standard files: $(<readable)"
}

cp "$(command -v netlink-access)" /run
run_tests
