#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests the outcome of "laws compare", and the prediction that it sets beside the result.
# shellcheck disable=SC2016 # the dollar signs are for jq, or are prices
# shellcheck source=tests/host/lib.sh
. "$(dirname "$0")/lib.sh"

# expect_outcome OUTCOME REASON ARGUMENT...: in JSON, and in the words of the text.
expect_outcome() {
	local outcome=$1 reason=$2
	shift 2

	run 0 laws compare "$@" --json
	expect_json ".outcome == \"$outcome\" and (.reason // \"none\") == \"$reason\""
	run 0 laws compare "$@"
	expect_text out "(The result is|The host does) $outcome.* Throughput (rose|fell|stayed)"
	expect_no_text out '[a-z]_[a-z]'
	[ "$(wc -L <out)" -le 80 ]
}

record() {
	fake-recording "$@" intervals=120 cgroups=4
}

test_a_cheaper_run_is_better_and_frees_the_cpus_that_it_should() {
	record off a=1 o=2 tso=0 noise=0.1
	record on a=1 o=1 noise=0.1
	expect_outcome better none off on
	run 0 laws compare off on --json
	expect_json '.benefit_low < 0.5 and .benefit_high > 0.5 and .benefit_high - .benefit_low < 0.1
		and (.cpus_freed / .before.payload_bytes_per_s | near(1e-9; 0.03))
		and .cpus_freed_low < .cpus_freed and .cpus_freed < .cpus_freed_high
		and .changes == ["tso"] and .predicted_benefit == null
		and (.verdict | contains("no prediction for TSO, because the first run has too few stack samples"))'
	expect_outcome worse none on off
	expect_text out 'the change costs [0-9.]+ CPUs'
}

test_a_throughput_that_contradicts_the_costs_is_inconclusive() {
	record base noise=0.1
	record cheap o=0.5 peak=1e9 noise=0.1
	expect_outcome inconclusive throughput base cheap
	expect_text out 'Throughput fell by 50%'
	expect_outcome inconclusive throughput cheap base
	record slow peak=1e9 noise=0.1
	expect_outcome inconclusive throughput base slow
	expect_no_text out 'no difference'
}

test_a_wide_or_unknown_margin_is_inconclusive_and_names_the_fall() {
	fake-recording base intervals=60 cgroups=1 noise=0.5
	fake-recording noisy intervals=60 cgroups=1 noise=0.5 o=1.45 peak=1e8
	expect_outcome inconclusive wide_margin base noisy
	expect_text out 'Throughput fell by 95%'
	expect_no_text out 'no difference'
	fake-recording short intervals=1 o=3
	fake-recording brief intervals=1 o=1
	expect_outcome inconclusive unknown_margin short brief
}

test_unlike_workloads_are_inconclusive() {
	record base noise=0.1
	record small o=1 call=1000 noise=0.1
	expect_outcome inconclusive unlike_workloads base small
	expect_outcome better none base small --same-workload
	# The overhead fell, but application time rose by more, and nothing explains that.
	record heavy a=5 o=1 noise=0.1
	expect_outcome inconclusive unlike_workloads base heavy
	expect_outcome worse none base heavy --same-workload
	# A higher load lowers the overhead per byte by itself.
	record light o=2 peak=4e8 noise=0.1
	expect_outcome inconclusive unlike_workloads light base
	expect_outcome inconclusive no_difference base base
}

test_saving_an_inconclusive_result_says_so() {
	record base noise=0.1
	record cheap o=0.5 peak=1e9 noise=0.1
	run 0 laws compare base cheap --save profile
	expect_text err 'profile was saved, but the result is inconclusive'
	run 0 laws base --link-speed 800G --profile profile --json
	expect_json '.decision.purchase == "trial"'

	record good o=0.5 noise=0.1
	run 0 laws compare base good --save profile
	expect_empty err
	run 0 laws base --link-speed 800G --profile profile --json
	expect_json '.decision.purchase == "buy"'
}

test_the_prediction_is_that_of_the_report_on_the_first_run() {
	local name

	for name in off on; do
		xz -dc "$root/tests/compat/released/inputs/tso-$name.laws.xz" >$name
	done
	laws off --link-speed 800G --json | jq '.offloads | INDEX(.name)' >report
	run 0 laws compare off on --json
	expect_json "$(jq -c .tso report) as \$tso"' | .changes == ["tso"] and .predicted_benefit > 0.1
		and (.predicted_benefit | near($tso.benefit; 1e-6))
		and (.predicted_benefit_low | near($tso.benefit_low; 1e-6))
		and (.predicted_benefit_high | near($tso.benefit_high; 1e-6))
		and .outcome == "better" and (.verdict | contains("for TSO. The result is within that range"))'
	run 0 laws compare off off --json
	expect_json '.changes == [] and .predicted_benefit == null and (.verdict | contains("--offload or --card"))'
	run 0 laws compare off off --json --offload TSO
	expect_json "$(jq -c .tso report) as \$tso"' | (.predicted_benefit | near($tso.benefit; 1e-6))
		and (.verdict | contains("that range") | not)'

	# Two changes are stacked, so they free more than either and less than their sum.
	run 0 laws compare off on --json --offload toe
	expect_json "$(<report) as \$alone"' | .changes == ["tso", "toe"] and .predicted_cpus_freed > $alone.tso.cpus_freed
		and .predicted_cpus_freed < $alone.tso.cpus_freed + $alone.toe.cpus_freed'
	run 0 laws compare off off --json --card toe --allow toe
	expect_json '.card == "toe" and .predicted_benefit > 0.1'
	expect_usage_error 'give only one' compare off on --card tls --card dpu
}

run_tests
