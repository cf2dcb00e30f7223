#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The verdict on a recording whose host, or whose load, changes.
# shellcheck source=tests/host/lib.sh
. "$(dirname "$0")/lib.sh"

# record FILE WORD...: by default 1 GB/s at noon, at 3 and 1.5 ns per byte, on 16 CPUs and 100 Gb/s.
record() {
	fake-week "$@" >truth
}

# With these, the link is 80% full and sigma is 8.53, so an ideal NIC gains nothing.
link_bound=(steady=1 speed=10e9 spare=10e9)
is_link_bound='(.sigma | near(16 / 1.5 * 0.8; 0.001)) and .benefit == 0'

test_a_renamed_link_is_one_link() {
	local event

	for event in rename=3 swap 'reload rename=3' 'restart rename=3' 'restart swap' 'reboot rename=3' \
		'rename=3 run=2 reboot' 'rename=3 run=2 rename=4'; do
		# shellcheck disable=SC2086 # several words
		record week "${link_bound[@]}" run=6 $event run=6
		run 0 laws week --json
		expect_json "$is_link_bound"' and (.links | length) == 2 and .recording.period_count == 1
			and .recording.busy_s == .recording.known_s and warns("link_renamed")'
		rm week
	done
}

test_unlike_links_that_swap_names_in_a_reboot_stay_apart() {
	record week "${link_bound[@]}" spare=1e9 run=6 reboot swap run=6
	run 0 laws week --json
	expect_json "$is_link_bound"' and .limiting_link == "eth1" and .recording.busy.intervals == 12'
}

test_link_takes_any_name_that_the_link_had() {
	local name

	record week "${link_bound[@]}" run=6 rename=3 run=6 reboot rename=4 run=6
	for name in eth0 ens3 ens4; do
		run 0 laws week --json --link $name
		expect_json "$is_link_bound"' and [.links[].name] == ["ens4"] and .recording.busy.intervals == 18'
	done
	run 0 laws week --json --link ens4 --to 00:30
	expect_json "$is_link_bound"' and .limiting_link == "eth0"'

	# A name that two links had means the one that had it last.
	record swapped "${link_bound[@]}" run=6 swap run=6
	run 0 laws swapped --json --link eth1
	expect_json "$is_link_bound"' and .recording.busy.intervals == 12'
}

test_traffic_that_moves_to_another_link_is_not_averaged() {
	record week "${link_bound[@]}" run=8 port=1 run=6
	run 0 laws week --json
	expect_json "$is_link_bound"' and .limiting_link == "eth0" and warns("traffic_moved")'
}

test_a_late_change_of_speed_is_a_period_of_its_own() {
	record week "${link_bound[@]}" run=20 speed=100e9 run=3
	run 0 laws week --json
	expect_json "$is_link_bound"' and warns("setup_changed") and .recording.busy.intervals == 20
		and [.recording.periods[] | [.from, .known_s, .chosen]] == [
			["2026-12-25T00:00:00.000Z", 12000, true], ["2026-12-25T03:20:00.000Z", 1200, false]]
		and .recording.periods[1].change == "eth0 speed went from 10 Gb/s to 100 Gb/s"'
	run 0 laws week --json --period 2
	expect_json '(.benefit | near(0.5; 0.001)) and .recording.busy.intervals == 2'
	expect_usage_error 'week has only 2 periods' week --period 3
	expect_usage_error 'only to a recording' --period 1

	# The user's speed holds throughout.
	run 0 laws week --json --link-speed 10G
	expect_json '.recording.period_count == 1'
}

test_every_output_says_when_the_setup_changed() {
	local when='by.2026-12-25.03:30:00,.eth0.speed.went.from.10.Gb/s.to.100.Gb/s.*period.1.of.2.*--period'

	record week "${link_bound[@]}" run=20 speed=100e9 run=3
	record other "${link_bound[@]}" run=20
	run 0 laws week --html page
	tr -s ' \n' ' ' <out >text
	expect_text text "$when"
	expect_text page "$when.*Period 1 .judged.*Period 2: 2026-12-25 03:20:00"
	run 0 laws week --verbose
	expect_text out 'Period 1 .judged.*Period 2: 2026-12-25 03:20:00'
	run 0 laws week other --html page
	tr -s ' \n' ' ' <out >text
	expect_text text "week: .*$when"
	expect_text page "week: .*$when"
	run 0 laws compare other week --json
	expect_json 'warns("setup_changed")'
}

test_an_interval_in_which_the_speed_changed_says_so() {
	record week "${link_bound[@]}" run=8 speed=100e9 run=10
	run 0 laws stat week 1h --json
	jq -s 'map([.interval_s / 600, any(.warnings[]; .code == "speed_changed")])' out >changed
	expect_json '. == [[6, false], [2, false], [1, true], [6, false], [3, false]]' changed
}

test_merged_intervals_keep_their_own_speeds() {
	record week "${link_bound[@]}" speed=100e9 run=2 speed=10e9 run=4 spare=1e9 run=4 speed=100e9 run=2
	run 0 laws stat week 2h --json
	jq -s 'map([.interval_s / 600, (.benefit * 100 | round)])' out >lines
	expect_json '. == [[2, 50], [1, 0], [7, 0], [1, 50], [1, 50]]' lines
}

test_a_sum_that_is_like_no_interval_gets_a_warning() {
	# Without rows, the job cannot be told from the service.
	record week rows=0 steady=1 run=6 bytes=1 job=5 run=6
	run 0 laws week --json
	expect_json '.gamma > 2 * .recording.busy.gamma.high and warns("mixed_intervals")'
}

test_cpus_settings_and_quotas_begin_periods() {
	record week steady=1 quota=8 run=9 cpus=8 run=4 tso=0 o=3 run=4 quota=6 run=3
	run 0 laws week --json --cgroup web0
	expect_json '.cpus == 16 and .quota_cpus == 8 and (.o_ns_per_byte | near(1.5; 0.001))
		and .recording.facts."eth0 tso" == "on" and [.recording.periods[1:][].change] == [
			"the number of CPUs went from 16 to 8", "eth0 tso went from on to off",
			"the CPU quota went from 8 to 6"]'
	run 0 laws week --json --period 3
	expect_json '.cpus == 8 and (.o_ns_per_byte | near(3; 0.001)) and .recording.facts."eth0 tso" == "off"'
}

test_periods_with_the_same_setup_are_judged_together() {
	record week "${link_bound[@]}" run=6 speed=25e9 run=9 speed=10e9 run=7
	run 0 laws week --json
	expect_json "$is_link_bound"' and [.recording.periods[].chosen] == [true, false, true]'
}

test_an_unused_port_may_change() {
	record week "${link_bound[@]}" run=6 spare=0 run=6 spare=1e9 run=6
	run 0 laws week --json
	expect_json '.recording.period_count == 1 and (warns("setup_changed") | not)'
}

test_a_setup_that_never_settles_gets_no_decision() {
	record week "${link_bound[@]}" run=3 speed=25e9 run=1
	run 0 laws week --json --period 2
	expect_json '.decision.purchase == "unknown" and .decision.reason == "few_intervals"'
}

test_only_the_first_periods_are_listed() {
	# shellcheck disable=SC2046 # several words
	record week steady=1 $(for _ in {1..110}; do echo speed=10e9 run=2 speed=25e9 run=3; done)
	run 0 laws week --json
	expect_json '.recording.period_count == 220 and (.recording.periods | length) == 200
		and .links[0].speed_bits_per_s == 25e9 and .recording.busy.intervals == 220'
}

test_one_odd_interval_does_not_decide() {
	record week steady=1 speed=20e9 run=7 a=6 o=9 run=1 a=3 o=1.5 run=7
	run 0 laws week --json
	expect_json '.recording.busy.intervals == 15 and .recording.busy.chosen_by == "link"
		and .recording.busy.benefit.high > 1 and .benefit < 0.3
		and .recording.uncertainty.benefit.low == 0 and warns("wide_margin")'
}

test_a_spike_gets_no_decision_but_a_short_recording_does() {
	record spike steady=1 speed=10e9 bytes=1e6 run=20 bytes=1e9 run=1 bytes=1e6 run=20
	run 0 laws spike --json
	expect_json '.decision.purchase == "unknown" and .decision.reason == "few_intervals"'
	run 0 laws spike --json --from 03:21 --to 03:29
	expect_json '.recording.intervals == 1 and .decision.reason == "link"
		and .recording.uncertainty.gamma.low == null'
}

test_busy_intervals_are_not_chosen_by_network_time() {
	# The CPUs are fullest while gamma is 9, and the network overhead is highest while it is 1.
	record week steady=1 a=9 o=1 run=10 a=2 o=2 run=10
	run 0 laws week --json
	expect_json '(.gamma | near(9; 0.001)) and .recording.busy.chosen_by == "cpus"'
}

test_the_limit_may_be_a_link_a_quota_or_a_thread() {
	record link steady=1 speed=10e9 run=10 bytes=3e8 a=20 run=10
	run 0 laws link --json
	expect_json '.recording.busy.chosen_by == "link" and (.gamma | near(2; 0.001))'

	record quota steady=1 quota=5 run=10 bytes=3e8 a=6 run=10
	run 0 laws quota --json --cgroup web0
	expect_json '.recording.busy.chosen_by == "quota" and (.gamma | near(2; 0.001))'

	record thread steady=1 single=1 a=0.5 o=0.5 run=10 bytes=6e8 \
		service=1 steady=1 bytes=1e8 a=10 o=1 run=10
	run 0 laws thread --json
	expect_json '.recording.busy.chosen_by == "one_thread" and .decision.reason == "one_thread"'
}

test_a_nightly_job_is_not_the_busy_period() {
	record week run=12 job=14 run=12 job=0 run=120
	run 0 laws week --json
	expect_json '(.gamma | near(2; 0.001)) and .payload_bytes_per_s > 0.9e9'
	record long step=80 run=90 job=14 run=90 job=0 run=900
	run 0 laws long --json
	expect_json '(.gamma | near(2; 0.001)) and .payload_bytes_per_s > 0.9e9'
}

test_the_uncertainty_covers_the_truth_and_shrinks_with_more_intervals() {
	local seed

	for seed in {1..20}; do
		record "short$seed" seed="$seed" steady=1 noise=0.05 run=8
	done
	record long steady=1 noise=0.05 run=200
	run 0 laws short* long --json
	# shellcheck disable=SC2016 # jq's variables
	expect_json '[.hosts[].recording | select(.file != "long").uncertainty.gamma] as $short
		| (.hosts[].recording | select(.file == "long").uncertainty.gamma) as $long
		| ($short | map(select(.low < 2 and 2 < .high)) | length) >= 17
		and ($short | map(.high - .low) | add / 20) > 3 * ($long.high - $long.low)'
}

test_the_uncertainty_widens_the_range_of_a_card() {
	local low

	record even steady=1 run=8
	record uneven steady=1 a=2.5 o=2 run=4 a=3.5 o=1 run=4
	run 0 laws even --json --offload-share 50%
	low=$(jq '.cards[0].benefit_low' out)
	run 0 laws uneven --json --offload-share 50%
	expect_json "(.gamma | near(2; 0.001)) and .cards[0].benefit_low < $low - 0.01"
}

test_background_work_is_left_out_unless_the_fit_is_off() {
	record week job=3 noise=0.02 run=144
	run 0 laws week --json
	expect_json '(.gamma | near(2; 0.01)) and (.recording.background_cpus.a | near(3; 0.01))
		and .recording.background_cpus.o == 0 and warns("background")'
	run 0 laws week --json --no-background-fit
	expect_json '.gamma > 4 and .recording.background_cpus.a == null and (warns("background") | not)'
}

test_one_uneven_interval_does_not_lower_the_background_work() {
	# The job pauses at midnight, which is one of the few intervals of light load that are read.
	record week job=0 run=1 job=3 run=143
	run 0 laws week --json
	expect_json '(.gamma | near(2; 0.001)) and (.recording.background_cpus.a | near(3; 0.001))'
}

test_a_second_service_is_not_background_work() {
	local words

	# It moves few bytes. A backend that grows with the load does not make room for it either.
	for words in '' backend=3 rows=0; do
		record "week$words" $words service=1 steady=1 bytes=1e5 a=20000 o=10000 run=144
		run 0 laws "week$words" --json
		expect_json '(.recording.background_cpus.a // 0) == 0
			and (.o_ns_per_byte * .payload_bytes_per_s * .watched_s / .time_ns.tcp_send | near(1; 0.001))
			and .gamma >= .recording.busy.gamma.low and .gamma <= .recording.busy.gamma.high'
	done

	record both job=1 service=1 steady=1 bytes=1e5 a=20000 o=10000 run=144
	run 0 laws both --json
	expect_json '.recording.background_cpus.a | near(1; 0.001)'
}

test_the_fit_needs_several_levels_of_load() {
	record week job=3 steady=1 bytes=2e8 run=20 bytes=6e8 run=20 bytes=1e9 run=20
	run 0 laws week --json
	expect_json '.recording.background_cpus.a == null and (.gamma | near(4; 0.001))'
}

test_a_cgroup_without_a_row_is_unknown_and_not_absent() {
	local words

	for words in hidden=1 depth=40; do
		record "$words" steady=1 service=1 steady=1 bytes=1e9 a=1 o=1 $words run=6
		run 0 laws "$words" --json --cgroup web1
		expect_json 'warns("cgroups_overflowed") and .decision.purchase == "unknown"
			and .decision.reason == "overflow" and .payload_bytes_per_s == null'
		run 0 laws "$words" --json --by cgroup
		expect_json 'warns("cgroups_overflowed")'
		run 0 laws stat "$words" --cgroup web1
		expect_text out 'did not fit'
	done
	run 0 laws depth=40 --json --cgroup /d
	expect_json '(.gamma | near(1; 0.001)) and (warns("cgroups_overflowed") | not)'
}

test_a_cgroup_that_had_no_row_for_a_time_gets_a_warning() {
	record week steady=1 hidden=1 run=6 hidden=0 run=6
	run 0 laws week --json --cgroup web0
	expect_json '(.payload_bytes_per_s | near(1e9; 0.001)) and warns("cgroups_overflowed")'
}

test_compare_names_a_difference_in_cpus_or_speed() {
	record before steady=1 run=6
	record after steady=1 cpus=8 speed=25e9 run=6
	run 0 laws compare before after --json
	expect_json 'any(.warnings[].message; test("CPUs was 16 before and 8 after.*100 Gb/s before and 25 Gb/s after"))'
	run 0 laws compare before before --json
	expect_json 'warns("setup_changed") | not'
	record first steady=1 run=6 tso=0 run=2
	record second steady=1 run=6 cpus=8 run=2
	run 0 laws compare first second --json
	expect_json 'any(.warnings[].message; startswith("The host'\''s setup changed during first and second,"))'
}

test_a_busier_period_that_was_not_judged_is_named() {
	record week steady=1 bytes=1e8 run=120 cpus=8 bytes=1.5e9 run=6
	run 0 laws week --json
	expect_json '.cpus == 16 and any(.warnings[].message; contains("Period 2 was much busier, at 12 Gb/s."))'
	run 0 laws week --json --period 2
	expect_json 'all(.warnings[].message; contains("busier") | not)'
}

test_times_that_run_backwards_are_explained() {
	record week steady=1 run=3 clock=-86400 run=3
	run 0 laws week --verbose
	tr -s ' \n' ' ' <out >text
	expect_text text 'from 2026-12-25 00:00:00 to 2026-12-24 01:00:00 UTC. The host.s clock was set back'
	run 1 laws week --from '2026-12-24 12:00' --to '2026-12-24 13:00'
	expect_text err 'no interval in that range.*clock was set back'
	record forward steady=1 run=3 clock=86400 run=3
	run 0 laws forward --verbose
	tr -s ' \n' ' ' <out >text
	expect_no_text text 'set back'
}

run_tests
