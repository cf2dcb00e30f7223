#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests "laws record --no-module" beside readers, on a disk that fills, and with a file that moves.
# The truth is the JSON that the recorder prints, with one line for every interval that it measured.
# shellcheck source=tests/host/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/recorder-lib.sh
. "$root/tests/recorder-lib.sh"
use_private_mounts

RECORD=(laws record --no-module)

require_sampling() {
	[ ! -e probe ] || return 0
	[ "$EUID" = 0 ] || skip 'only root can sample the kernel'
	"${RECORD[@]}" -o probe -d 0.01 2>err || skip "this machine cannot sample: $(<err)"
}

# start_recorder FILE [OPTION...]
start_recorder() {
	require_sampling
	: >lines
	"${RECORD[@]}" --json 0.1 -o "$@" >lines 2>log &
	recorder=$!
	wait_until test -s lines
}

record_more() {
	wait_until has_lines lines $(($(wc -l <lines) + $1))
}

stop_recorder() {
	kill "$recorder"
	wait "$recorder" || fail "the recorder ended with status $?: $(<log)"
}

expect_everything_in() {
	laws stat "$1" --json | cmp - lines
}

has_stored() {
	[ "$(sqlite3 -cmd '.timeout 10000' "$1" 'SELECT count(*) - 1 FROM readings')" -ge "$2" ]
}

test_only_the_intervals_with_a_full_disk_are_lost() {
	local filled freed reader readers=()

	small_disk disk 4m
	start_recorder disk/day
	# Where these stop is a matter of chance. The SQLite clients are sure to hold the lock.
	for reader in 1 2 3 4 5 6; do
		laws disk/day >/dev/null &
		readers+=($!)
		sleep "0.0$reader"
		kill -STOP $! 2>/dev/null || true
	done
	hold_read_transaction disk/day
	record_more 3
	kill -KILL "$sqlite_client"
	kill -KILL "${readers[@]:0:3}" 2>/dev/null || true
	hold_read_transaction disk/day
	# Other readers see the recording grow all the same.
	wait_until has_stored disk/day $(($(wc -l <lines) + 3))

	filled=$(wc -l <lines)
	wait_until eval 'fill_disk disk; grep -q "disk is full" log'
	record_more 5
	run 0 laws disk/day
	rm disk/filler
	freed=$(($(wc -l <lines) + 1))
	wait_until grep -q 'written again' log
	end_read_transaction
	hold_read_transaction disk/day
	record_more 3
	stop_recorder
	end_read_transaction

	laws stat disk/day --json | grep -Ev '"verdict_code": ?"gap"' >stored
	! matches -vxFf lines stored || fail 'the recording has an interval that was never measured'
	grep -nvxFf stored lines | cut -d: -f1 >lost
	note "lost $(wc -l <lost) of $(wc -l <lines) intervals; the disk was full for at most $((freed - filled))"
	(($(head -n 1 lost) > filled && $(tail -n 1 lost) <= freed))
	expect_text log "written again; $(wc -l <lost) intervals were lost"
	run 0 laws disk/day --json
	expect_json '.recording.gaps == 1'
	run 0 laws disk/day
	expect_text out '1 gap'
}

test_a_disk_that_is_still_full_at_the_end_is_a_failure() {
	require_sampling
	small_disk disk 256k
	run 1 bash -c 'exec "$@" >disk/lines' - "${RECORD[@]}" -o disk/day --json 0.1 -- \
		bash -c 'sleep 0.3; for _ in {1..8}; do cat /dev/zero >>disk/filler 2>/dev/null; sleep 0.1; done'
	expect_text err 'JSON stops here.*the disk is full; free some space. The end of the recording is missing'
	run 0 laws disk/day
	run 1 "${RECORD[@]}" -o disk/new -- touch ran
	expect_text err 'the disk is full'
	expect_not_created ran
}

test_a_file_size_limit_is_named() {
	require_sampling
	run 1 prlimit --fsize=4096 "${RECORD[@]}" -o day -d 1
	expect_text err "as large as 'ulimit -f'"
	expect_not_created day
}

test_the_recorder_follows_a_moved_file() {
	mkdir here there
	start_recorder here/day
	mv here/day here/renamed
	record_more 2
	mv here/renamed there/day
	record_more 2
	mv there elsewhere
	record_more 2
	stop_recorder
	expect_everything_in elsewhere/day
	expect_text log "continues in $PWD/elsewhere/day"
	expect_no_output ls -A here
}

test_a_file_that_is_deleted_or_moved_to_another_disk_is_restored() {
	small_disk disk 4m
	start_recorder day
	rm day
	record_more 2
	mv day disk/day
	record_more 2
	stop_recorder
	expect_everything_in day
	expect_text log '(deleted, replaced or moved to another file system.*){2}'
	laws stat disk/day --json >moved
	head -n "$(wc -l <moved)" lines | cmp - moved
}

test_deleting_the_file_frees_a_full_disk() {
	small_disk disk 1m
	start_recorder disk/day
	wait_until eval 'fill_disk disk; grep -q "disk is full" log'
	rm disk/day
	wait_until grep -q 'could not be restored.*new file' log
	rm disk/filler
	record_more 2
	stop_recorder
	[ "$(laws stat disk/day --json | tail -n 1)" = "$(tail -n 1 lines)" ]
}

test_force_keeps_the_old_recording_until_there_is_a_new_one() {
	require_sampling
	small_disk disk 256k
	fake-recording disk/day intervals=3
	chmod 640 disk/day
	cp disk/day old
	ln -s disk/day link
	run 1 "${RECORD[@]}" -o link --force -- ./mistyped
	fill_disk disk
	run 1 "${RECORD[@]}" -o link --force -- touch ran
	expect_not_created ran
	cmp old disk/day

	rm disk/filler
	start_recorder link --force
	stop_recorder
	expect_everything_in disk/day
	[[ -L link && $(stat -c %a disk/day) = 640 && $(ls -A disk) = day ]]
}

test_a_long_recording_in_memory_gets_a_warning() {
	small_disk disk 1m
	start_recorder disk/week -d 7d
	stop_recorder
	expect_text log 'a reboot would lose it'
	start_recorder disk/minute -d 1m
	stop_recorder
	expect_empty log
}

test_a_released_recording_can_be_added_to() {
	local host before

	require_sampling
	cp "$root/tests/fixtures/version-1.laws" day
	chmod u+w day
	laws stat day --json >old
	host=$(jq -rs '.[0].host' old) before=$(wc -l <old)
	# shellcheck disable=SC2016 # the inner shell expands these
	unshare --uts bash -c 'hostname "$1" && exec "${@:2}"' - "$host" "${RECORD[@]}" -o day --append --json -d 0.3 0.1 >lines
	laws stat day --json >all
	head -n "$before" all | cmp - old
	tail -n +$((before + 2)) all | cmp - lines
}

test_a_client_that_turns_on_the_write_ahead_log_loses_nothing() {
	local measured

	start_recorder day
	wait_until eval 'sqlite3 day "PRAGMA journal_mode = WAL" 2>/dev/null | grep -q wal'
	record_more 3
	measured=$(wc -l <lines)
	cp day copy
	mv day moved
	record_more 2
	stop_recorder
	expect_everything_in moved
	# The copy may have caught the newest interval half written.
	[ "$(laws stat copy --json | wc -l)" -ge $((measured - 1)) ]
	expect_no_output find . -name '*-wal'
}

test_append_starts_a_recording_in_an_empty_file() {
	install -m 600 /dev/null day
	start_recorder day --append
	record_more 2
	stop_recorder
	expect_everything_in day
	[ "$(stat -c %a day)" = 600 ]
}

run_tests
