# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the suites that run laws on this machine share.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

PATH=$root/build/sanitized:$root/build/tests/tools:$PATH
export LC_ALL=C.UTF-8 TZ=UTC

# refused WORDS ARGUMENT...
expect_usage_error() {
	local words=$1
	shift

	run 2 laws "$@"
	expect_text err "^laws: .*$words"
	expect_empty out
}
