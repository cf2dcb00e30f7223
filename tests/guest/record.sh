#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests "laws record" with the real module. tests/host/recordings.sh tests the reading of
# recordings.
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"
# shellcheck source=tests/recorder-lib.sh
. "$root/tests/recorder-lib.sh"

intervals_in() {
	laws stat "$1" --csv | tail -n +2 | wc -l
}

test_a_replay_equals_the_live_json() {
	local nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

	run 0 laws record -o day --budget 100 --json --by process --link lo --link-speed 10G 0.3 -- \
		bash -c '(in_cgroup web exchange bulk 300) & exchange pingpong 1000; wait; sleep 0.5'
	[ "$(wc -l <out)" -ge 2 ]
	chmod 755 .
	cp "$(command -v laws)" .
	"${nobody[@]}" ./laws stat day --json --by process | cmp - out

	run 0 laws record --budget 100 -o once --json --by cgroup 1h -- transfer plain
	flatten-json <out >live
	laws once --json --by cgroup | flatten-json | grep -v -e ^recording_ -e ^hooks_ | diff - live
	add_facts <err
	add_report out
	expect_exact_bytes
	run 0 laws once --link lo
	expect_text out 'lo speed unknown'
}

# The recorder stores an interval before it prints it, so only the current interval can be lost.
test_kill_9_loses_at_most_the_last_interval() {
	local round stored=0 printed journals=0

	RANDOM=6
	exchange pingpong 100000000 >/dev/null &
	for ((round = 0; round < (LONG ? 50 : 4); round++)); do
		((round % 2)) || { rm -f day day-journal && stored=0; }
		: >lines
		laws record -o day --budget 100 --append --json 10ms >lines &
		wait_until test -s lines
		sleep "0.$((RANDOM % 3))$((RANDOM % 10))$((RANDOM % 10))"
		kill -KILL $!
		wait $! 2>/dev/null || true
		[ ! -s day-journal ] || journals=$((journals + 1))

		# Appending to a file leaves a gap, which adds one line.
		printed=$((stored + $(wc -l <lines) + round % 2))
		stored=$(intervals_in day)
		((stored == printed || stored == printed + 1)) || fail "$stored intervals, after $printed were printed"
	done
	note "$round kills, $journals of them in the middle of a write"
}

test_a_full_disk_leaves_a_gap_and_keeps_the_rest() {
	mkdir disk
	mount -t tmpfs -o size=40k tmpfs disk
	defer umount "$PWD/disk"
	laws record -o disk/day --budget 100 --no-sampler --json 0.1 >lines 2>log &
	wait_until grep -q 'disk is full' log
	laws stat disk/day --json >kept
	head -n "$(wc -l <kept)" lines | cmp - kept
	run 1 laws record -o disk/more
	[ "$(ls -A disk)" = day ]

	mount -o remount,size=16m disk
	wait_until grep -q 'written again' log
	kill $!
	wait $!
	laws stat disk/day --json >stored
	[ "$(tail -n 1 stored)" = "$(tail -n 1 lines)" ]
	[ "$(grep -c '"verdict_code": \?"gap"' stored)" = 1 ]
}

# record_and_move_in FOLDER: also with a second recorder, and with a reader that keeps its lock.
record_and_move_in() {
	local recorder

	: >lines
	laws record -o "$1/day" --budget 100 --no-sampler --json 0.3 >lines 2>log &
	recorder=$!
	wait_until test -s lines
	run 1 laws record -o "$1/day" --append
	expect_text err 'another laws process is recording'
	mv "$1/day" "$1/moved"
	wait_until grep -q 'was moved' log
	rm "$1/moved"
	wait_until grep -q 'was restored' log
	hold_read_transaction "$1/moved"
	wait_until has_lines lines $(($(wc -l <lines) + 5))
	kill $recorder
	wait $recorder
	end_read_transaction
	laws stat "$1/moved" --json | cmp - lines
	run 0 laws record -o "$1/moved" --append --budget 100 --no-sampler -d 0.1
	rm "$1/moved"
}

test_recording_works_on_nfs() {
	start-nfs nfs
	defer start-nfs --stop "$PWD/nfs"
	record_and_move_in nfs
}

test_recording_works_on_9p() {
	local shared folder

	shared=$(awk '$1 == "writable" && $3 == "9p" { print $2 }' /proc/mounts)
	[ -n "$shared" ] || skip 'this needs tools/vm --writable'
	folder=$(mktemp -d -p "$shared")
	defer rm -r "$folder"
	record_and_move_in "$folder"
}

test_an_existing_file_is_overwritten_only_with_force() {
	echo precious >kept
	run 1 laws record -o kept -- touch ran
	expect_text err 'already exists.*--force'
	expect_not_created ran
	run 1 laws record -o kept --append -d 0.1
	expect_text err 'not a recording'
	expect_text kept precious

	laws record -o kept --force --json 0.1 >lines &
	wait_until test -s lines
	run 1 laws record -o kept --force
	expect_text err 'another laws process is recording'
	run 0 laws kept
	kill $!
	wait $!
}

test_a_live_page_has_a_timeline() {
	run 0 laws --html page --link lo --link-speed 10G -- bash -c 'exchange bulk 300; sleep 1.2'
	expect_text page '<h1>Should we buy.*id="curve".*"timeline":\[\{"from"'
}

test_the_recorder_survives_a_module_reload() {
	laws record -o day --budget 100 --json 0.2 >lines &
	wait_until test -s lines
	defer reload
	unload_beside_a_reader laws
	reload max_blocked=8192
	wait_for_gap_to_end lines
	exchange bulk 200 >/dev/null
	kill $!
	wait $!
	laws stat day --json | cmp - lines
	run 0 laws day --json --by process
	add_report out
	expect 'recording_gaps > 0' 'gamma > 0' 'rows_exchange_name == "exchange"'
}

watch_throughout --by process
slow test_kill_9_loses_at_most_the_last_interval test_recording_works_on_{nfs,9p}
run_tests
