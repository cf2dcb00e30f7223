#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Tests the packages and "make install" on a clean Debian with no checkout. Each system is an
# overlay on the one from make-root. Each step builds on the one before.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tools/lib.sh
. "$root/tools/lib.sh"

[ "$(id -u)" = 0 ] || die "this needs root, for chroot and mount"
if [ $$ != 1 ]; then
	clean=$("$root/tests/packages/make-root") work=$(mktemp -d -p "$cache") || exit
	trap 'rm -rf "$work"' EXIT
	# The namespaces clean up mounts and processes, and no package script can load a module
	# here.
	clean=$clean work=$work without_modules unshare --mount --pid --fork --kill-child --mount-proc "$0"
	exit
fi
: "${clean:?}" "${work:?}"
mapfile -t releases < <(ls -v "$clean/lib/modules")

# new_system NAME [BASE]: what changes is kept in $work/NAME.changes.
new_system() {
	local dir=$work/$1

	mkdir "$dir" "$dir.changes" "$dir.work"
	mount -t overlay -o "lowerdir=${2:-$clean},upperdir=$dir.changes,workdir=$dir.work" overlay "$dir"
	mount -t tmpfs tmpfs "$dir/tmp"
	mount -t proc -o ro proc "$dir/proc"
	mount --bind /etc/resolv.conf "$dir/etc/resolv.conf"
}

# inside NAME SCRIPT
inside() {
	run 0 env -i PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8 HOME=/tmp \
		DEBIAN_FRONTEND=noninteractive INITRD=No chroot "$work/$1" bash -ec "cd /tmp; $2"
}

apt="apt-get -qq -y -o APT::Install-Recommends=false"

# differences NAME BASE: prints the paths that differ from BASE, except for /run and the records of
# the package manager and the linker.
differences() {
	local path

	(cd "$work/$1.changes" && find . -mindepth 1) | cut -c 2- |
		grep -vE '^/var/(log|cache|lib/(apt|dpkg))(/|$)|^/run(/|$)|^/etc/ld.so.cache$' |
		while read -r path; do
			{ [ -d "$work/$1$path" ] && [ -d "$2$path" ]; } ||
				diff -q --no-dereference "$work/$1$path" "$2$path" &>/dev/null || echo "$path"
		done
}

# boot NAME KERNEL [VARIABLE=VALUE...]: runs booted.sh there. Its results are shown as figures.
boot() {
	mkdir -p guest/tests/packages
	cp -r "$root"/tests/lib{,.sh} guest/tests
	cp "$root"/tests/packages/booted.sh guest/tests/packages
	cp "$work"/laws_*.deb guest 2>/dev/null || true
	run 0 "$root/tools/vm" --root "$work/$1" --kernel "$2" --cpus 1 --writable guest --timeout 1200 -- \
		env TIMES="${TIMES:-}" "${@:3}" tests/packages/booted.sh
	matches '^ok ' out
	sed '/^1\.\./d; s/^# /  /; s/^/# /' out
}

test_01_make_deb_works_from_the_tarball_for_a_plain_user() {
	run 0 make -s -C "$root" dist BUILD="$PWD"
	(umask 077 && run 0 make -s -C "$root" dist BUILD="$PWD/again")
	cmp packages/*.tar.gz again/packages/*.tar.gz
	new_system builder
	tar -C "$work/builder/tmp" -xf packages/laws-*.tar.gz --transform 's|^[^/]*|laws|'
	inside builder "$apt update; $apt build-dep ./laws/tools/packaging; chown -R nobody laws"
	inside builder "setpriv --reuid nobody --regid nogroup --clear-groups make -C laws deb"
	cp "$work"/builder/tmp/laws/build/packages/laws{,-dkms,-rdma}_*.deb "$work"
	dpkg-deb -f "$work"/laws_*.deb Depends >out
	expect_no_text out 'verbs|rdmacm|dkms'
}

test_02_lintian_finds_no_errors() {
	inside builder "$apt install lintian"
	inside builder "lintian --allow-root --fail-on error laws/build/packages/*.changes"
	note "$(grep -c '^W:' out) warnings"
	sed 's/^/# /' out
}

test_03_rpmbuild_builds_the_spec() {
	inside builder "make -C laws rpm"
	inside builder "rpm -qp --qf '[%{=NAME}:%{FILENAMES}\n]' laws/build/packages/*.{x86_64,noarch}.rpm"
	expect_text out 'laws:/usr/sbin/laws .*laws:/usr/sbin/laws-exporter '
	expect_text out 'laws-dkms:/usr/src/laws-[0-9.]*/dkms.conf'
	expect_text out 'laws-rdma:/usr/sbin/laws-rdma'
}

test_04_the_packages_install_and_dkms_builds_for_each_kernel() {
	local package program release module

	# The dependencies get their own layer, so that the next layer holds only our packages'
	# changes.
	new_system needs
	for package in "$work"/*.deb; do
		dpkg-deb -f "$package" Depends
	done | paste -sd , >"$work/needs/tmp/list"
	inside needs "$apt update; $apt satisfy \"\$(<list)\""

	new_system server "$work/needs"
	cp "$work"/*.deb "$work/server/tmp"
	: >"$work/server/tmp/loads"
	for program in modprobe insmod; do
		printf '#!/bin/sh\necho "$*" >>/tmp/loads\n' | install /dev/stdin "$work/server/tmp/$program"
	done
	inside server "$apt -o DPkg::Path=/tmp:/usr/sbin:/usr/bin install ./*.deb"
	expect_empty "$work/server/tmp/loads"
	# The stand-ins would have recorded a call.
	inside server '/tmp/modprobe example; grep -qx example /tmp/loads'

	[ ${#releases[@]} = 2 ]
	for release in "${releases[@]}"; do
		for module in laws laws_rdma; do
			inside server "modinfo -k $release $module"
			expect_text out "/updates/dkms/$module.ko.*vermagic: ${release//+/.} .*signer: DKMS"
		done
	done
	inside server 'dkms status'
	sed 's/^/# /' out
}

test_05_the_units_have_an_exposure_score_of_3_or_less() {
	local unit

	for unit in laws-exporter laws-record; do
		inside server "systemd-analyze security --offline=true --threshold=30 $unit.service"
		note "$(grep -oE 'laws-.*: [0-9.]+' out | tail -n 1)"
		inside server "systemd-analyze verify --man=false $unit.service"
		! matches laws err || fail "$(<err)"
	done
}

# Every boot gives a verdict. The units run once for each kernel and each way of installing.
test_06_the_packages_in_a_guest_on_6_1() { boot server 6.1 PREFIX=/usr; }
test_07_the_packages_in_a_guest_on_6_12() { boot server 6.12 PREFIX=/usr ONLY='_[12]_'; }

test_08_purging_leaves_nothing() {
	inside server "$apt purge laws laws-dkms laws-rdma"
	differences server "$work/needs" >left
	# DKMS keeps its signing key, which the firmware may have enrolled and other modules may need.
	! matches -vxE '/var/lib/dkms/mok\.(key|pub)' left || fail "these were left: $(<left)"
}

test_09_make_install_works_from_a_clone() {
	local release

	new_system tools
	git clone -q --bare --no-local "$root" "$work/tools/srv/laws.git"
	inside tools "$apt update; $apt install git; git clone file:///srv/laws.git; laws/tools/deps build"
	new_system source "$work/tools"
	inside source "git clone file:///srv/laws.git"
	for release in "${releases[@]}"; do
		inside source "cd laws; export KDIR=/lib/modules/$release/build; make -j$(nproc); make install"
	done
}

test_10_the_source_installation_in_a_guest_on_6_1() { boot source 6.1 PREFIX=/usr/local ONLY='_[12]_'; }
test_11_the_source_installation_in_a_guest_on_6_12() { boot source 6.12 PREFIX=/usr/local ONLY='_[1256]_'; }

test_12_make_uninstall_leaves_nothing() {
	local release path

	for release in "${releases[@]}"; do
		inside source "make -C laws uninstall KDIR=/lib/modules/$release/build"
	done
	# Directories such as /usr/local/share/man/man8 are shared with other software.
	differences source "$work/tools" | while read -r path; do
		[[ -d $work/source$path && $path = /usr/local/* && $path != *laws* ]] || echo "$path"
	done >left
	expect_empty left
}

run_steps | tee "$work/log"
status=${PIPESTATUS[0]}
echo "$(grep -c '^ok ' "$work/log") passed, $(grep -c '^FAIL ' "$work/log") failed"
[ "$status" = 0 ]
