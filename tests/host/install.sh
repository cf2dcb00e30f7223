#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests building and installing.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# Builds with the same lock and flags as tools/vm, so that files which guests are using stay
# unchanged.
build() {
	flock "$root/build/.lock" make -s -C "$root" LAWS_TESTS=m "$@"
}

build_afresh() {
	make -s -C "$root" BUILD="$PWD/built" CFLAGS=-O0 "$@"
}

test_install_and_uninstall() {
	local kernel where

	kernel=$("$root/tools/kernel" 6.1)
	where=(KDIR="$kernel/build" DESTDIR="$PWD/stage" PREFIX=/opt/laws)
	run 0 build install "${where[@]}"
	stage/opt/laws/sbin/laws --version
	stage/opt/laws/sbin/laws-rdma --version
	stage/opt/laws/sbin/laws-exporter --version
	ls stage/opt/laws/share/{man/man8/laws{,-exporter,-rdma}.8,zsh/site-functions/_laws,laws/rules.yml}
	[ -s stage/opt/laws/share/bash-completion/completions/laws-rdma ]
	grep -q '^ExecStart=/opt/laws/sbin/laws record ' stage/opt/laws/lib/systemd/system/laws-record.service
	cc -fsyntax-only stage/opt/laws/include/laws/laws.h
	PATH=$PATH:/usr/sbin modinfo -F vermagic "stage/lib/modules/$(<"$kernel/release")/extra/laws.ko" >out
	expect_text out "^$(<"$kernel/release") "
	[ -s "stage/lib/modules/$(<"$kernel/release")/extra/laws_rdma.ko" ]

	run 0 build uninstall "${where[@]}"
	expect_no_output find stage ! -type d
}

test_without_headers_the_programs_still_build() {
	mkdir bin
	printf '#!/bin/sh\necho 0.0-none\n' >bin/uname
	chmod +x bin/uname
	PATH=$PWD/bin:$PATH run 0 build_afresh
	expect_text err 'not laws.ko.*no kernel headers.*linux-headers-0.0-none'
	built/laws --version

	run 2 build_afresh KDIR=/no/such/headers
	expect_text err 'no kernel headers in /no/such/headers'
}

slow test_without_headers_the_programs_still_build
run_tests
