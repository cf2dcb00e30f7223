#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Reads and compares recordings: synthetic ones, whose true costs are known, and one from a guest.
# shellcheck source=tests/host/lib.sh
. "$(dirname "$0")/lib.sh"

test_the_verdict_uses_busy_periods_and_excludes_background_work() {
	fake-recording day background=3 noise=0.1 reload=100
	run 0 laws day --json
	expect_json '(.a_ns_per_byte | near(3; 0.02)) and (.o_ns_per_byte | near(1.5; 0.02))
		and (.recording.background_cpus.a | near(3; 0.03)) and .recording.gaps == 1
		and .payload_bytes_per_s > 0.9 * 2e9 and .recording.busy_s < 0.35 * 3600
		and .recording.gamma.p90 > 2 * .recording.gamma.p10 and .recording.facts."eth0 tso" == "on"
		and (.sigma | near(13 / 1.5e-9 / (25e9 / 8); 0.02))'

	# Under a steady load the fit cannot separate background work, so a warning names the batch
	# job.
	run 0 laws day --json --from 00:28 --to 00:32
	expect_json '.recording.background_cpus.a == null and .recording.intervals == 24
		and (.a_ns_per_byte | near(4.5; 0.02)) and any(.warnings[]; .message | test("receive nothing: batch"))'
}

test_a_scope_is_fitted_on_its_own() {
	fake-recording day background=3 reload=100
	run 0 laws day --json --cgroup web3 --by process
	expect_json '.scope.name == "/system.slice/web3.service" and (.a_ns_per_byte | near(4.8; 0.001))
		and (.rows | length) == 2 and ([.rows[].payload_bytes.tcp_tx] | add) == .payload_bytes.tcp_tx'
	run 0 laws day --json --cgroup /sys/fs/cgroup//system.slice/
	expect_json '.scope.name == "/system.slice"'
	expect_usage_error "'mail', which did not run" day --cgroup mail
	expect_usage_error 'none of the CPUs in --cpus was online in day, whose host has 16 CPUs' day --cpus 16-19
	expect_usage_error 'none of the processes in --pid ran' day --pid 99999
	expect_usage_error "'eth9', but day has no counters" day --link eth9
}

test_from_and_to_accept_common_time_formats() {
	local from

	fake-recording day
	for from in 00:50 0:50:00 '2026-12-25 00:50' 2026-12-25T00:50:00Z '2026-12-25 01:50 +01:00' \
		' 00:50 UTC' +50m -10m @1798159800; do
		run 0 laws day --json --from "$from"
		expect_json '.recording.intervals == 60'
	done
	TZ=EST5 run 0 laws day --json --from 19:50 --to 2026-12-24
	expect_json '.recording.intervals == 60'
	expect_usage_error 'not a time' day --from 25/12/2026
	expect_usage_error 'not a time' day --to '2026-02-30 10:00'
	run 1 laws day --from 2027-01-01
	expect_text err 'no interval in that range; it runs from 2026-12-25 00:00:00 to'

	fake-recording days intervals=9000 cgroups=1 cpus=1 peak=1e8
	expect_usage_error 'several days' days --from 00:30
}

test_stat_merges_intervals_but_not_across_a_gap() {
	fake-recording day reload=100
	run 0 laws stat day 10m --json
	jq -s . out >lines && mv lines out
	expect_json '[.[].interval_s] == [600, 390, 10, 600, 600, 600, 600, 200] and .[2].verdict_code == "gap"'
}

test_stat_and_top_use_words_and_leave_the_decision_to_the_report() {
	local command

	fake-recording day reload=100 speed=0 background=9
	fake-recording full speed=17e9
	for command in 'stat day 5m' 'top day 5m' 'stat full 5m' 'top full 5m'; do
		# shellcheck disable=SC2086 # several words
		LC_ALL=C run 0 laws $command
		expect_text out "'laws.report'"
		expect_no_text out '[a-z]_[a-z]|Do not buy|[Tt]rial'
		[ "$(grep -v '^   ' out | wc -L)" -le 80 ]
	done
	expect_text out 'The link fills first. An ideal NIC would free'
	TZ=UTC+0:30 run 0 laws stat day 5m
	expect_text out '2026-12-24 +cpu .* 23:35:00 .* no data .* CPU .*2026-12-25 +cpu '
}

test_special_characters_in_names_are_escaped() {
	fake-recording day intervals=3
	run 0 laws stat day 10 1 --csv --by process
	grep -qF ",\"'=1+1,\"\"x\"," out
	grep -qF ',\x1b[2J\x0a\xce,' out
	expect_no_text out $'\e'
	sed 's/"[^"]*"//g' out | awk -F, 'NR == 1 { columns = NF } NF != columns || NF < 23 { exit 1 }'
	run 0 laws top day
	grep -qF ' \x1b[2J\x0a\xce' out
}

test_the_oldest_readings_are_dropped_at_the_size_limit() {
	fake-recording day intervals=2000 max_size=300000
	[ "$(stat -c %s day)" -le 300000 ]
	run 0 laws day --json
	expect_json '.recording.to == "2026-12-25T05:33:20.000Z" and .recording.gaps == 0
		and .recording.intervals > 100 and .recording.intervals < 1000'
}

# patch FILE OFFSET BYTES
patch() {
	printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

test_a_bad_file_gets_a_clear_message() {
	local name
	local -A words=([short]='truncated or damaged' [text]='not a recording' [other]='not a recording'
		[newer]='format version 2.*newer laws' [empty]='is empty' [packed]='decompress it' [./]='not a regular file'
		[./absent]='No such file')

	fake-recording day
	head -c 100000 day >short
	seq 1000 >text
	cp day other && patch other 68 'ELSE'
	cp day newer && patch newer 63 '\x02'
	: >empty
	gzip -c day >packed
	for name in "${!words[@]}"; do
		run 1 laws report "$name"
		expect_text err "^laws: .*$name.*${words[$name]}"
		expect_empty out
	done
}

test_a_copy_that_was_made_during_a_write_opens_with_a_notice() {
	fake-recording day intervals=60
	head -c -4096 day >copy
	run 0 laws stat copy --csv
	expect_text err 'copy was copied during a write.*from 2026-12-25 00:00:00 to 2026-12-25 00:09'
	has_lines out 55
	laws stat day --csv >whole
	head -n "$(wc -l <out)" whole | cmp - out
}

test_a_crashed_recording_opens_in_a_folder_that_is_read_only() {
	mkdir folder
	fake-recording day intervals=30
	laws stat day --csv >wanted
	# With so small a cache, the deletion reaches the file before the commit that never comes.
	sqlite3 day 'PRAGMA cache_size = 2' BEGIN "UPDATE readings SET host = zeroblob(length(host))" \
		'.system cp day day-journal folder' ROLLBACK
	! cmp -s day folder/day || fail 'the copy is not torn'
	cp day folder/clean
	chmod -R a-w folder
	defer chmod u+w "$PWD/folder"
	unprivileged laws stat folder/day --csv | cmp - wanted
	unprivileged laws stat folder/clean --csv | cmp - wanted
	TMPDIR=$PWD/absent run 1 laws folder/day
	expect_text err 'last write to folder/day was interrupted.*No such file.*TMPDIR'
}

test_from_and_to_lose_nothing_when_the_clock_steps_back() {
	local range

	# The second run of the recorder began at midnight, by a clock that had been set back.
	fake-recording day
	fake-recording earlier intervals=100
	sqlite3 day "ATTACH 'earlier' AS e" 'INSERT INTO readings SELECT id + 361, unix_ns, whole, follows, host, owners FROM e.readings'
	for range in '180 --from 00:30' '121 --to 00:10' '120 --from 00:05 --to 00:15' '461 --from +1s' '60 --from -10m'; do
		# shellcheck disable=SC2086 # several words
		run 0 laws day --json ${range#* }
		expect_json ".recording.intervals == ${range%% *}"
	done
}

test_a_fleet_leaks_no_descriptor_for_a_recording_that_it_skips() {
	local kind files=()

	fake-recording has intervals=3 cgroups=4 cpus=1
	fake-recording lacks intervals=3 cgroups=1 cpus=1
	fake-recording single intervals=0
	for kind in damaged newer other empty-range; do cp has $kind; done
	sqlite3 damaged "UPDATE readings SET host = x'ff' WHERE id = 2"
	sqlite3 newer 'PRAGMA user_version = 99'
	sqlite3 other 'DROP TABLE readings'
	sqlite3 empty-range 'UPDATE readings SET unix_ns = id'
	head -c 5000 has >short
	seq 2000 >text
	for _ in {1..1100}; do files+=(lacks); done
	for _ in {1..40}; do files+=(single damaged newer other empty-range short text); done
	ulimit -n 32
	run 1 laws "${files[@]}" has --cgroup web3 --from 2026-01-01 --json
	expect_no_text err 'Too many open files'
	expect_text err '1380 of the 1381 recordings were skipped'
	expect_json '[.hosts[].recording.file] == ["has"]'
}

test_output_never_overwrites_a_recording() {
	fake-recording day intervals=3
	cp day copy
	run 1 laws day -o day
	run 1 laws day --html ./day
	run 1 laws compare copy copy --save day
	expect_text err 'is a recording, and writing to it would destroy it'
	cmp day copy
}

# version-1.live holds the figures that the recorder printed while it wrote the fixture.
test_format_version_1_can_be_read() {
	local fixture=$root/tests/fixtures/version-1.laws

	run 0 laws stat "$fixture" --json --by cgroup
	jq -se 'all(.payload_bytes | .udp_tx == null and .udp_rx == null)' out >/dev/null
	jq -c '[.end_time, .time_ns, (.payload_bytes | del(.udp_tx, .udp_rx)), .call_sizes, .links[0].tx_bits_per_s,
		[.rows[] | .name, .time_ns.app, .payload_bytes.tcp_tx]]' out | diff - "${fixture%.laws}.live"
	run 0 laws "$fixture" --json
	expect_json '.recording.facts."eth0 driver" == "virtio_net" and (.hooks | length) > 20'
}

test_a_fleet_is_ranked_by_benefit() {
	fake-recording low a=6 speed=100e9
	fake-recording unknown speed=0
	fake-recording high a=1 o=3 speed=100e9
	run 0 laws unknown low high --json
	expect_json '[.hosts[].recording.file] == ["high", "low", "unknown"] and (.hosts[1].benefit | near(0.25; 0.001))'
	seq 1000 >text
	run 1 laws low text high
	expect_text out 'high .*low'
	expect_text err 'text is not a recording.*1 of the 3'
}

test_a_profile_from_compare_predicts_another_workload() {
	fake-recording off o=2 a=0.5 tso=0 noise=0.2 speed=800e9
	fake-recording on o=1.2 a=0.5 noise=0.1 speed=800e9
	run 0 laws compare off on --json --save profile
	expect_json '.offload_share_low < 0.4 and .offload_share_high > 0.4 and .offload_share_high < 0.41
		and (.state_ns_per_byte.tcp_send.change | near(-0.48; 0.02)) and .warnings == []
		and .settings == [{name: "tso", before: "off", after: "on"}]'

	fake-recording other o=2 a=3 tso=0 speed=800e9
	run 0 laws other --json --profile profile
	expect_json '(.offloads[] | select(.name == "profile") | .benefit | near(5 / 4.2 - 1; 0.02))
		and (.benefit | near(2 / 3; 0.001))
		and (warns("profile_call_size") or warns("profile_direction") or warns("profile_in_place")
			or warns("software_profile") | not)'
	fake-recording small call=200
	run 0 laws small --profile profile --verbose
	expect_text out 'averaged 16.4 kB in the profiled workload and 200 B in this one.*already has the profile.s settings'
}

test_compare_warns_when_the_workloads_differ() {
	fake-recording base noise=0.1
	fake-recording same noise=0.2
	run 0 laws compare base same
	expect_text out 'no difference'
	fake-recording heavy a=5 call=1000
	run 0 laws compare base heavy --json
	expect_json '[.warnings[].code] == ["calls_differ", "a_differs"] and (.benefit | fabs) < 0.01'
	run 0 laws compare base heavy --json --same-workload
	expect_json '.warnings == [] and (.benefit | near(4.5 / 6.5 - 1; 0.01))'
	fake-recording idle peak=0
	run 1 laws compare base idle
	expect_text err 'idle has no cost per byte'
	expect_usage_error 'takes two recordings' compare base
}

test_a_profile_may_be_reformatted_and_a_bad_edit_is_explained() {
	fake-recording off o=2 tso=0 noise=0.1
	fake-recording on
	laws compare off on --save profile >/dev/null
	laws off --json --profile profile >wanted
	{ printf '\xef\xbb\xbf' && sed 's/^/\t /; s/:/ :  /; s/$/ \r/' profile && printf '\r\n\r\n'; } >saved
	laws off --json --profile saved | cmp - wanted

	sed 's/"offload_share": [0-9.]*/"offload_share": 25/' profile >percent
	run 1 laws off --profile percent
	expect_text err '"offload_share" is 25, but must be a number from .* to 1'
	sed 's/"offload_share": 0\./"offload_share": 0,/' profile >comma
	run 1 laws off --profile comma
	expect_text err 'line 4 is not valid JSON'
}

test_top_steps_through_a_recording() {
	fake-recording day reload=3
	tmux -S socket new-session -d -x 80 -y 24 'laws top day; sleep 60'
	press Space '[' '[' '[' '[' '[' '[' '[' '['
	wait_for_screen '^12-25 00:00:10 .*nginx.*PAUSED'
	press ']' ']'
	wait_for_screen '^12-25 00:00:30 .*Nothing is known'
	press ']' ']' '[' c
	wait_for_screen '^12-25 00:00:40 .*web0.service'
	tmux -S socket kill-server
}

run_tests
