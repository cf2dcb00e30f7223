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

# Gives the suite a mount namespace of its own, so that its tests can call small_disk. Call it first.
use_private_mounts() {
	local unshare=(unshare --mount)

	[ "$EUID" = 0 ] || unshare+=(--map-root-user)
	if [ "${PRIVATE_MOUNTS:-}" != $$ ] && "${unshare[@]}" true 2>/dev/null; then
		PRIVATE_MOUNTS=$$ exec "${unshare[@]}" "$0"
	fi
}

# small_disk FOLDER SIZE: mounts a new file system there until the test ends.
small_disk() {
	[ "${PRIVATE_MOUNTS:-}" = $$ ] || skip 'this user cannot make a mount namespace'
	mkdir "$1"
	mount -t tmpfs -o "size=$2" tmpfs "$1"
	defer umount --lazy "$PWD/$1"
}

# fill_disk FOLDER: removing FOLDER/filler frees the space again.
fill_disk() {
	! cat /dev/zero >>"$1/filler" 2>/dev/null || fail "$1 did not fill up"
}

# unprivileged COMMAND...: runs it so that file permissions apply, even to root.
unprivileged() {
	local drop=()

	[ "$EUID" != 0 ] || drop=(setpriv --bounding-set '-dac_override,-dac_read_search')
	"${drop[@]}" "$@"
}
