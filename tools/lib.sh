# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# Helpers for the scripts in tools/.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
cache=${LAWS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/laws}
PATH=$PATH:/usr/sbin:/sbin:$cache/nginx/usr/sbin

die() {
	echo "${0##*/}: $*" >&2
	exit "${die_status:-1}"
}

# Unpacks Debian packages into a directory, without installing them.
unpack_packages() {
	local dir=$1 deb
	shift

	mkdir -p "$dir"
	(cd "$dir" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@" >&2) ||
		die "cannot download $*; run 'apt-get update' and try again"
	for deb in "$dir"/*.deb; do
		dpkg-deb -x "$deb" "$dir"
		rm "$deb"
	done
}

# Runs a command that cannot load a module into this machine's kernel, whatever its scripts try.
without_modules() {
	setpriv --bounding-set -sys_module --inh-caps -sys_module "$@"
}
