#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Breaks the layers in a copy of the sources, to check that "make lint" would notice.
# shellcheck source=tests/host/lib.sh
. "$(dirname "$0")/lib.sh"

copy_sources() {
	mkdir -p tree/tests
	cp -r "$root/kmod" "$root/userspace" tree
}

# include FILE HEADER
include() {
	[ -f "tree/$1" ] || fail "there is no $1"
	echo "#include $2" >>"tree/$1"
}

test_the_sources_keep_to_the_layers() {
	run 0 "$root/tools/lint-layers"
}

test_an_include_against_the_layers_fails() {
	copy_sources
	include userspace/lib/model/laws.c '"output/output.h"'
	include userspace/lib/store/profile.h '"../advice/report.h"'
	include userspace/lib/collect/sampler/ring.c '<analysis/interval.h>'
	include userspace/lib/output/csv.c '"laws/options.h"'
	include userspace/laws-exporter/main.c '"laws/options.h"'
	include userspace/laws/main.c '"core/ledger.h"'
	include kmod/core/ledger.c '"../../userspace/lib/util/base.h"'
	include kmod/uapi/laws.h '"core/ledger.h"'
	run 1 "$root/tools/lint-layers" tree
	expect_text err 'model/laws.c:[0-9]+: userspace/lib/model must not include userspace/lib/output/output.h'
	[ "$(grep -c 'must not include' err)" = 8 ] || fail "not all 8 were found: $(cat err)"
}

test_a_folder_outside_the_layers_fails() {
	copy_sources
	mkdir tree/userspace/lib/misc
	touch tree/userspace/lib/misc/new.c
	run 1 "$root/tools/lint-layers" tree
	expect_text err 'misc/new.c is in no layer'
}

test_a_folder_with_31_c_files_fails() {
	copy_sources
	mkdir tree/userspace/laws/many
	touch tree/userspace/laws/many/{1..30}.c
	run 0 "$root/tools/lint-layers" tree
	touch tree/userspace/laws/many/31.h
	run 1 "$root/tools/lint-layers" tree
	expect_text err 'laws/many holds 31 C files'
}

run_tests
