# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Helpers for the suites that run laws without a guest.

# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

PATH=$root/build/sanitized:$root/build/tests/tools:$PATH
export LC_ALL=C.UTF-8 TZ=UTC

# expect_usage_error REGEX ARGUMENT...
expect_usage_error() {
	local pattern=$1
	shift

	run 2 laws "$@"
	expect_text err "^laws: .*$pattern"
	expect_empty out
}
