#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Measures TSO on one workload, and predicts its effect on others. Run it with --icount and
# init_on_alloc=0, because the cost of zeroing new pages differs between connections.
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"

# The peer runs in real time, outside the instruction clock. So that this machine's load does not change
# the guest's work, the peer acknowledges at a fixed rate, and time spent waiting for it is left out.
#
# streaming TSO SIZE WRITES INSTRUCTIONS LAWS-ARGUMENT...: one stream to the peer, under laws.
streaming() {
	local give=(stream send 192.0.2.1 7200 "$2" "$3" "$4")

	ethtool -K eth0 tso "$1"
	shift 4
	# shellcheck disable=SC2016 # for the peer's shell
	peer bash -c '"$0" acknowledge 7200 >/dev/null 2>&1 &' "$workloads/stream"
	if [ "$1" = record ]; then
		run 0 laws "$@" -- bash -c 'in_cgroup trial "$@"' - "${give[@]}"
	else
		# No shell starts this stream, because laws would count its start-up and the stream does not.
		measure "$@" -- "${give[@]}"
	fi
}

test_a_tso_profile_predicts_three_streams_with_more_application_work() {
	local work

	defer ethtool -K eth0 tso on
	streaming on 65536 50 0 --json
	streaming off 65536 1000 0 record --budget 100 -o off 50ms
	streaming on 65536 1200 0 record --budget 100 -o on 50ms
	# Twenty readings a second cost CPU time, which --cgroup keeps out of the stream's figures.
	run 0 laws compare off on --cgroup trial --json --save profile
	flatten-json <out >facts
	note "at gamma $(value 'sprintf("%.2f", before_gamma)'), TSO removed $(value 'percent(offload_share)') of o," \
		"between $(value 'percent(offload_share_low)') and $(value 'percent(offload_share_high)')"
	expect 'settings_tso_before == "off" && settings_tso_after == "on"' \
		'offload_share_low > 0.1' '!warns("calls_differ") && !warns("a_differs")'

	for work in 80000 250000 600000; do
		streaming off 65536 1000 $work --profile profile
		mv facts predicted
		streaming on 65536 1000 $work --profile profile
		add_facts_as off_ <predicted
		echo "error=$(value '(1 + off_offloads_profile_benefit) / (off_busy_ns / busy_ns) - 1')" | add_facts
		note "at gamma $(value 'sprintf("%.2f", off_gamma)'): predicted $(value 'percent(off_offloads_profile_benefit)')," \
			"measured $(value 'percent(off_busy_ns / busy_ns - 1)'); the speed-up is off by $(value 'percent(error)')"
		expect 'abs(error) < 0.05' 'warns("profile_in_place")' \
			'!warns("profile_in_place", "off_")' '!warns("profile_call_size", "off_")'
	done

	streaming off 1000 3000 0 --profile profile
	expect 'warns("profile_call_size")'
}

watch_throughout --by process
run_tests
