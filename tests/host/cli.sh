#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The command line, as far as it needs no module.
# shellcheck source=tests/host/lib.bash
. "$(dirname "$0")/lib.bash"

test_the_model_in_json() {
	run 0 laws model --json --gamma 1.5 --sigma 1 --alpha 2
	json_holds '.schema == 1 and .benefit == 0.25 and .limit_before == "host" and
		.limit_after == "nic" and .peak_benefit == 0.5 and .peak_gamma == 2 and
		.break_even_alpha == 2.5 and .band.gamma_low == 1.2 and .band.gamma_high == 10'
}

test_the_nic_is_ideal_until_it_is_described() {
	run 0 laws model --json --gamma 0.1 --sigma 0.1
	json_holds '.benefit == 10'
	run 0 laws model --json --gamma 0.1 --sigma 0.1 --beta 0.5
	json_holds '.alpha == 1 and .benefit == 1.2'
	run 0 laws model --json --gamma 0.1 --sigma 0.1 --link-speed 100G --nic-rate 25G
	json_holds '.alpha == 0.4 and .limit_after == "nic"'
}

test_an_unbounded_benefit_is_null_with_a_warning() {
	run 0 laws model --json --gamma 0 --sigma 0
	json_holds '.benefit == null and .peak_benefit == null and .warnings[0].code == "unbounded"'
	run 0 laws model --gamma 0 --sigma 0 --sweep sigma
	says out unbounded
	never_says out '(^|[^a-z])(nan|inf)([^a-z]|$)'
}

test_sweeps_may_leave_out_their_ratio() {
	run 0 laws model --json --sigma 1 --sweep gamma
	json_holds '.benefit == null and (.sweep | max_by(.benefit) | .gamma == 1 and .benefit == 1)'
	run 0 laws model --json --gamma 1 --sweep sigma
	json_holds '.peak_gamma == null and .sweep[0].benefit == 1 and .sweep[-1].benefit == 0'
	run 0 laws model --gamma 2 --sigma 1 --sweep alpha
	says out ' 3 0% CPU NIC break-even 4 -25% '
}

test_wrong_usage_is_explained() {
	local model=(model --gamma 1 --sigma 1)

	refused 'unknown.*--bogus.*--help' --bogus
	refused 'unknown option -x' -x
	refused '--link-speed needs a value' --link-speed
	refused 'unknown command.*after --' iperf3
	refused 'negative or not a number' model --gamma -1 --sigma 1
	refused 'negative or not a number' model --gamma 1 --sigma nan
	refused 'negative or not a number' --alpha -2
	refused 'more than the whole' --offload-share 1.5
	refused 'needs --sigma' model --gamma 1
	refused 'no unit.*25Gb/s' --link-speed 25000
	refused 'only one' --alpha 1 --nic-rate 1G
	refused 'only one' -d 1 -- true
	refused 'nothing follows' --
	refused 'does not apply' stat --gamma 1
	refused 'does not apply' "${model[@]}" -d 5
	refused 'relative to --link-speed' "${model[@]}" --nic-rate 1G
	refused 'gamma, sigma or alpha' "${model[@]}" --sweep beta
	refused 'not a count' stat 1 0
	refused 'unexpected argument' stat 1 2 3
	refused 'not a list of process ids' --pid nginx
	refused 'not a list of process ids' --pid ''
	refused 'only one' --pid 1 --cgroup /
	refused 'process, cgroup or device' top --by thread
	refused 'leave out --cpus' --by process --cpus 0
	refused 'whole host.*--by process' --by device --pid 1
	refused 'needs a file' record
	refused 'not a size' record -o new --max-size lots
	refused 'only one' record -o new --append --force
	refused 'for a recording' --from 14:00
	refused 'no network device' --link no-such-link
	refused '\\x1b' $'--\e[2J'
}

test_no_module_is_status_3() {
	[ ! -d /sys/module/laws ] || skip "the module is loaded here"
	run 3 laws --json
	says err 'not loaded.*modprobe laws'
	[ ! -s out ]
}

test_output_replaces_a_file_only_on_success() {
	seq 10000 >file
	run 2 laws model -o file
	[ "$(wc -l <file)" = 10000 ]
	run 0 laws model --gamma 1 --sigma 1 --json -o file
	[ ! -s out ]
	jq -e '.benefit == 1' file >/dev/null
}

test_a_failed_write_is_a_failure() {
	run 1 laws model --gamma 1 --sigma 1 -o /dev/full
	says err 'No space left'
	run 1 laws model --gamma 1 --sigma 1 -o missing/file
	says err 'missing/file: No such file'
	run 1 bash -c 'laws --help >/dev/full'
}

test_the_locale_changes_only_the_letters() {
	local model=(laws model --gamma 1.5 --sigma 0.25 --sweep gamma)

	localedef -i de_DE -f ISO-8859-1 ./de
	"${model[@]}" --json >wanted
	LOCPATH=$PWD LC_ALL=de run 0 "${model[@]}" --json
	cmp out wanted
	LOCPATH=$PWD LC_ALL=de run 0 "${model[@]}"
	says out 'gamma 1\.5 sigma 0\.25'
	run 0 "${model[@]}"
	says out 'γ 1\.5 σ 0\.25'
}

test_the_manual_has_every_flag_and_code() {
	local word

	sed 's/\\-/-/g' "$root/Documentation/laws.8" >manual
	laws --help | grep -oE -- '--[a-z-]+' >words
	cat "$root"/userspace/lib/{advice/*,analysis/comparison,offloads/profile_offload,model/sweep}.c |
		grep -oP '(warnings, |return |\? |: )"\K[a-z_]+(?=")' | grep -vx -e s -e could -e would -e thread \
		-e added -e removed -e to -e of -e cost -e free >>words
	[ "$(wc -l <words)" -gt 40 ]
	while read -r word; do
		grep -qw -e "$word" manual || fail "laws.8 does not mention $word"
	done <words
}

run_tests
