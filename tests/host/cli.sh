#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests the parts of the command line that need no module.
# shellcheck source=tests/host/lib.sh
. "$(dirname "$0")/lib.sh"

test_the_model_in_json() {
	run 0 laws model --json --gamma 1.5 --sigma 1 --alpha 2
	expect_json '.schema == 1 and .benefit == 0.25 and .limit_before == "host" and
		.limit_after == "nic" and .peak_benefit == 0.5 and .peak_gamma == 2 and
		.break_even_alpha == 2.5 and .band.gamma_low == 1.2 and .band.gamma_high == 10'
}

test_the_nic_is_ideal_until_it_is_described() {
	run 0 laws model --json --gamma 0.1 --sigma 0.1
	expect_json '.benefit == 10'
	run 0 laws model --json --gamma 0.1 --sigma 0.1 --beta 0.5
	expect_json '.alpha == 1 and .benefit == 1.2'
	run 0 laws model --json --gamma 0.1 --sigma 0.1 --link-speed 100G --nic-rate 25G
	expect_json '.alpha == 0.4 and .limit_after == "nic"'
}

test_an_unbounded_benefit_is_null_with_a_warning() {
	run 0 laws model --json --gamma 0 --sigma 0
	expect_json '.benefit == null and .peak_benefit == null and .warnings[0].code == "unbounded"'
	run 0 laws model --gamma 0 --sigma 0 --sweep sigma
	expect_text out unbounded
	expect_no_text out '(^|[^a-z])(nan|inf)([^a-z]|$)'
}

test_the_swept_ratio_need_not_be_given() {
	run 0 laws model --json --sigma 1 --sweep gamma
	expect_json '.benefit == null and (.sweep | max_by(.benefit) | .gamma == 1 and .benefit == 1)'
	run 0 laws model --json --gamma 1 --sweep sigma
	expect_json '.peak_gamma == null and .sweep[0].benefit == 1 and .sweep[-1].benefit == 0'
	run 0 laws model --gamma 2 --sigma 1 --sweep alpha
	expect_text out ' 3 0% CPU NIC break-even 4 -25% '
}

# Each of these is refused before laws looks at the host.
test_wrong_usage_of_try_is_explained() {
	expect_usage_error 'needs the name of a change.*choose from: checksum, tso' try
	expect_usage_error "no change named 'magic'.*choose from: checksum, tso" try magic
	expect_usage_error "unexpected argument 'gro'" try jumbo gro
	expect_usage_error '--restore .* leave out the name' try jumbo --restore
	expect_usage_error '-d must be at least 2 s' try jumbo -d 1
	expect_usage_error "because it needs a reboot.*laws compare before.laws after.laws --offload iommu_passthrough" \
		try ' IOMMU passthrough'
}

test_the_bounds_of_a_self_test_are_checked_first() {
	expect_usage_error 'from 1 second to 10 minutes' doctor --self-test -d 1h
	expect_usage_error 'from 1 second to 10 minutes' doctor --self-test -d 0.5
	expect_usage_error 'CPU 8000, which is absent' doctor --self-test --cpus 8000
	expect_usage_error 'add --self-test' doctor -d 5
}

test_wrong_usage_is_explained() {
	local model=(model --gamma 1 --sigma 1)

	expect_usage_error 'unknown.*--bogus.*--help' --bogus
	expect_usage_error 'unknown option -x' -x
	expect_usage_error '--link-speed needs a value' --link-speed
	expect_usage_error '--json takes no value' --json=yes
	expect_usage_error 'choose from: checksum, tso, .*, more_cpus' --offload magic
	expect_usage_error 'unknown command.*after --' iperf3
	expect_usage_error 'negative or not a number' model --gamma -1 --sigma 1
	expect_usage_error 'negative or not a number' model --gamma 1 --sigma nan
	expect_usage_error 'negative or not a number' --alpha -2
	expect_usage_error 'more than 100%' --offload-share 1.5
	expect_usage_error 'needs --sigma' model --gamma 1
	expect_usage_error 'no unit.*25Gb/s' --link-speed 25000
	expect_usage_error 'only one' --alpha 1 --nic-rate 1G
	expect_usage_error 'only one' -d 1 -- true
	expect_usage_error 'nothing follows' --
	expect_usage_error 'does not apply' stat --gamma 1
	expect_usage_error 'does not apply' "${model[@]}" -d 5
	expect_usage_error 'needs --link-speed.*--nic-rate' "${model[@]}" --nic-rate 1G
	expect_usage_error 'choose from: gamma, sigma, alpha $' "${model[@]}" --sweep beta
	expect_usage_error 'not a count' stat 1 0
	expect_usage_error 'unexpected argument' stat 1 2 3
	expect_usage_error 'not a list of process ids' --pid nginx
	expect_usage_error 'not a list of process ids' --pid ''
	expect_usage_error 'only one' --pid 1 --cgroup /
	expect_usage_error 'choose from: process, cgroup, device $' top --by thread
	expect_usage_error 'leave out --cpus' --by process --cpus 0
	expect_usage_error 'whole host.*--by process' --by device --pid 1
	expect_usage_error 'needs a file' record
	expect_usage_error 'not a size' record -o new --max-size lots
	expect_usage_error 'only one' record -o new --append --force
	expect_usage_error 'only to a recording' --from 14:00
	expect_usage_error 'not a network device' --link no-such-link
	expect_usage_error '\\x1b' $'--\e[2J'
}

test_no_module_is_status_3() {
	! module_is_loaded || skip "the module is loaded here"
	run 3 laws --json
	expect_text err 'not loaded.*modprobe laws'
	expect_empty out
}

test_output_replaces_a_file_only_on_success() {
	seq 10000 >file
	run 2 laws model -o file
	[ "$(wc -l <file)" = 10000 ]
	run 0 laws model --gamma 1 --sigma 1 --json -o file
	expect_empty out
	expect_json '.benefit == 1' file
}

test_a_failed_write_is_a_failure() {
	run 1 laws model --gamma 1 --sigma 1 -o /dev/full
	expect_text err 'No space left'
	run 1 laws model --gamma 1 --sigma 1 -o missing/file
	expect_text err 'missing/file: No such file'
	run 1 bash -c 'laws --help >/dev/full'
}

test_the_locale_changes_greek_letters_but_not_numbers() {
	local model=(laws model --gamma 1.5 --sigma 0.25 --sweep gamma)

	localedef -i de_DE -f ISO-8859-1 ./de
	"${model[@]}" --json >wanted
	LOCPATH=$PWD LC_ALL=de run 0 "${model[@]}" --json
	cmp out wanted
	LOCPATH=$PWD LC_ALL=de run 0 "${model[@]}"
	expect_text out 'gamma 1\.5 sigma 0\.25'
	run 0 "${model[@]}"
	expect_text out 'γ 1\.5 σ 0\.25'
}

run_tests
