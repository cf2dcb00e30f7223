#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds laws_rdma.ko against a made-up OFED: the kernel's own RDMA core, with headers that leave a
# mark and another version of one symbol.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

PATH=$PATH:/usr/sbin
kernel=$("$root/tools/kernel" 6.1) || exit
release=$(<"$kernel/release") trees=usr/src/ofa_kernel

# make_ofed DIR
make_ofed() {
	mkdir -p "$1"/include/{linux,rdma}
	echo '#define OFED_NAME "made-up"' >"$1/include/linux/compat-2.6.h"
	cat >"$1/include/rdma/ib_verbs.h" <<-END
		#include_next <rdma/ib_verbs.h>
		#include <linux/module.h>
		MODULE_INFO(ofed, OFED_NAME);
	END
	sed -n '/\tib_register_client\t/s/^0x[^\t]*/0x58585858/; s|\t\([^\t]*/ib_core\t\)|\t/ofed/\1|p' \
		"$kernel/build/Module.symvers" >"$1/Module.symvers"
}

# expect_choice DIR: "echo" stands in for make.
expect_choice() {
	LAWS_ROOT=$PWD run 0 "$root/kmod/build-modules" "$release" echo
	[ "$(<out)" = "LAWS_OFED=${1:+$PWD/$1}" ] || fail "wanted '$1', but got: $(cat out err)"
}

test_the_ofed_of_the_kernel_is_chosen() {
	make_ofed $trees/default
	expect_choice ''
	expect_empty err

	install -D /dev/null "lib/modules/$release/updates/dkms/ib_core.ko.xz"
	expect_choice $trees/default
	make_ofed $trees/x86_64/5.4.0-other
	expect_choice $trees/default
	make_ofed "$trees/x86_64/$release"
	expect_choice "$trees/x86_64/$release"
	OFED_DIR=none expect_choice ''
	OFED_DIR=$trees/default/ expect_choice $trees/default

	# Symbol versions without their headers would let a module with wrong offsets load.
	rm -r $trees/default/include $trees/x86_64/*/include
	expect_choice ''
	expect_text err "ib_core.ko.xz is a vendor's, but its headers are not in"
	OFED_DIR=$trees/default run 0 "$root/kmod/build-modules" "$release" echo
	grep -qx LAWS_PLACEHOLDER=1 out
	expect_text err 'OFED_DIR must hold include/rdma/ib_verbs.h'
}

# The link "default" may belong to any kernel.
test_the_tree_that_built_the_core_outranks_the_default() {
	local older=5.14.0-older modules=lib/modules/$release

	make_ofed $trees/default
	install -D /dev/null lib/modules/$older/extra/ib_core.ko
	mkdir -p "$modules/weak-updates"
	ln -s "$PWD/lib/modules/$older/extra/ib_core.ko" "$modules/weak-updates"
	make_ofed $trees/x86_64/$older
	expect_choice $trees/x86_64/$older

	# The OFED was removed, and left its link behind.
	rm lib/modules/$older/extra/ib_core.ko
	expect_choice ''
	expect_empty err

	install -D /dev/null "$modules/updates/dkms/ib_core.ko.zst"
	make_ofed "$trees-dkms/x86_64/$release"
	expect_choice "$trees-dkms/x86_64/$release"
}

test_without_symbol_versions_the_wrong_headers_are_not_used() {
	install -D /dev/null "lib/modules/$release/updates/ib_core.ko"
	install -D <(echo '# CONFIG_MODVERSIONS is not set') "lib/modules/$release/build/.config"
	LAWS_ROOT=$PWD run 0 "$root/kmod/build-modules" "$release" echo
	[ "$(<out)" = LAWS_PLACEHOLDER=1 ] || fail "wanted a placeholder, but got: $(cat out err)"
	expect_text err 'its headers are not in.*laws.ko is built'
	OFED_DIR=none expect_choice ''
}

test_a_failure_of_laws_ko_fails_the_build() {
	OFED_DIR=none run 1 "$root/kmod/build-modules" "$release" false
	expect_no_text err 'laws.ko is built'
}

build() {
	MAKEFLAGS='' make -s -C "$root" BUILD="$PWD/built" KDIR="$kernel/build" OFED_DIR="$PWD/ofed" module "$@"
}

test_the_module_fits_the_ofed_and_a_failure_leaves_laws_ko() {
	local built=built/kmod/$release crc

	make_ofed ofed
	run 0 build
	modinfo -F ofed "$built/laws_rdma.ko" | grep -x made-up >/dev/null
	expect_no_output modinfo -F ofed "$built/laws.ko"
	cp "$built/laws_rdma.ko" vendor.ko

	echo '#error this OFED is too new' >>ofed/include/rdma/ib_verbs.h
	run 2 build LAWS_TESTS=m
	rm "$built/laws.ko"
	run 0 build
	expect_text err 'this OFED is too new.*laws.ko is built, but RDMA cannot be measured'

	# The changed core must also lose its signature.
	crc=$(awk '$2 == "ib_register_client" { print $1 }' "$kernel/build/Module.symvers")
	xz -dcf "$kernel/root/lib/modules/$release"/kernel/drivers/infiniband/core/ib_core.ko* |
		perl -0777 -pe "my \$crc = pack 'V', $crc; s/\\Q\$crc\\E/XXXX/g; s/~Module signature appended~\n\$//" >ib_core.ko
	# shellcheck disable=SC2016 # for the guest's shell
	run 0 "$root/tools/vm" --kernel 6.1 --cpus 1 --no-load -- bash -ec '
		insmod ib_core.ko
		insmod "$0/laws.ko"
		insmod "$0/laws_rdma.ko" 2>&1 || insmod "${LAWS_KO%.ko}_rdma.ko" 2>&1 || insmod vendor.ko
		laws doctor' "$built"
	expect_text out 'Operation not supported.*Invalid parameters.*The laws_rdma module is loaded'
}

slow test_the_module_fits_the_ofed_and_a_failure_leaves_laws_ko
run_tests
