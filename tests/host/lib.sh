# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the suites that run laws on this machine share.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

PATH=$root/build/sanitized:$root/build/tests/tools:$PATH
export LC_ALL=C.UTF-8 TZ=UTC

expect_json() {
	jq -e "def near(\$x; \$by): (. / \$x - 1) | fabs < \$by; $1" out >/dev/null || fail "$1, given: $(<out)"
}

# refused WORDS ARGUMENT...
expect_usage_error() {
	local words=$1
	shift

	run 2 laws "$@"
	expect_text err "^laws: .*$words"
	[ ! -s out ] || fail "'$*' printed a result"
}
