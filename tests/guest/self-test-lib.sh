# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the suites use $load
# Helpers for the suites that test "laws doctor --self-test".

# shellcheck source=tests/guest/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# self_test STATUSES COMMAND...: the command runs a self-test with --json, whose keys become the facts.
# STATUSES is a regular expression for its exit status.
self_test() {
	local status=0

	"${@:2}" >out 2>err || status=$?
	[[ $status =~ ^($1)$ ]] || fail "'${*:2}' exited with $status, not $1: $(cat out err)"
	: >facts
	flatten-json <out | sed -n 's/^self_test_//p' | add_facts
}

# Sets $load to the process that makes the load, once its threads are ready and a window has opened.
wait_for_load() {
	wait_until pgrep -x laws-self-test >load
	load=$(<load)
	wait_until hooks_attached
}
