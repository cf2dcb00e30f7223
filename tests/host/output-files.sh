#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests how all three programs write files: whole or not at all, and never over an input.
# shellcheck source=tests/host/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/exporter-lib.sh
. "$root/tests/exporter-lib.sh"
use_private_mounts

MODEL=(laws model --gamma 1 --sigma 1)

make_inputs() {
	fake-recording off intervals=30 o=2 tso=0 noise=0.1
	fake-recording on intervals=30
	xz -dc "$root/tests/compat/released/inputs/rdma-timings.json.xz" >timings
}

# expect_files FOLDER NAME...: nothing else is there, not even a hidden file.
expect_files() {
	[ "$(find "$1" -mindepth 1 -printf '%f\n' | sort | xargs)" = "${*:2}" ] || fail "$1 holds: $(ls -A "$1")"
}

test_a_full_disk_leaves_the_old_file() {
	local command

	make_inputs
	small_disk disk 64k
	echo precious >disk/old
	fill_disk disk
	while read -r command; do
		# shellcheck disable=SC2086 # several words
		run 1 $command disk/old
		expect_text err 'cannot write to disk/old: No space left on device; free some space'
		expect_text disk/old '^precious $'
	done <<-'END'
		laws off -o
		laws off --html
		laws off on --csv -o
		laws off on --html
		laws stat off -o
		laws compare off on --save
		laws model --gamma 1 --sigma 1 --html
		laws-rdma lop --from timings -o
		laws-rdma lop --from timings --html
	END
	run 1 laws off --html disk/new
	expect_files disk filler old
}

test_a_file_size_limit_leaves_the_old_file() {
	mkdir files
	echo precious >files/page
	run 1 prlimit --fsize=4096 "${MODEL[@]}" --html files/page
	expect_text err "File too large.*ulimit -f"
	expect_text files/page '^precious $'
	expect_files files page
}

test_an_error_or_a_signal_in_the_middle_leaves_the_old_file() {
	fake-recording day intervals=300
	cp day damaged
	sqlite3 damaged "UPDATE readings SET host = x'ff' WHERE id = 20"
	mkdir files
	echo precious >files/old
	run 1 laws stat damaged -o files/old
	expect_text err 'damaged at reading 20'

	# The fleet's CSV has begun when the message about the missing file blocks on a full pipe.
	mkfifo pipe
	exec 3<>pipe
	head -c 65536 /dev/zero >&3
	laws day ./absent --csv -o files/old 2>&3 &
	wait_until compgen -G 'files/.laws-*'
	kill $!
	! wait $! || fail 'laws survived SIGTERM'
	expect_text files/old '^precious $'
	expect_files files old
}

test_an_input_is_never_overwritten_under_any_name() {
	local input name

	make_inputs
	laws compare off on --save profile >/dev/null
	sed 's/^name.*/name = mine/' "$root/userspace/cards/tls.card" >card
	cksum off on profile card timings >before
	ln -s . here
	for input in off profile card timings; do
		ln -s $input $input.symbolic
		ln $input $input.hard
	done
	for name in off.symbolic off.hard here/on profile ./profile.symbolic profile.hard here/card card.hard off-journal off-wal; do
		run 1 laws off on --profile profile --card ./card --html $name
		expect_text err "$name is .*would destroy it"
	done
	run 1 laws compare off on --card ./card --save card.symbolic
	run 1 laws off --profile profile.symbolic -o profile
	run 1 laws on -o off
	run 1 bash -c 'laws off --profile profile >>profile'
	expect_text err 'standard output is also the input profile'
	run 1 bash -c 'laws on -o /dev/stdout >>off'
	for name in timings.symbolic timings.hard here/timings; do
		run 2 laws-rdma lop --from timings --html $name
		expect_text err 'the same file'
	done
	run 1 laws-rdma lop --from timings -o off
	expect_text err 'off is a recording'
	ln -s off off.prom
	run 1 laws-exporter --textfile off.prom
	expect_text err 'off.prom is a recording'
	cksum off on profile card timings | diff before -
	run 0 laws off --card tls -o tls
}

test_two_outputs_cannot_be_one_file() {
	ln -s page link
	expect_usage_error 'the same file' model --gamma 1 --sigma 1 --html page -o ./page
	expect_usage_error 'the same file' model --gamma 1 --sigma 1 --html page -o link
	expect_not_created page
	expect_usage_error 'the same file' model --gamma 1 --sigma 1 --html out
}

test_modes_and_links_are_kept() {
	mkdir files
	echo old >files/kept
	chmod 604 files/kept
	ln -s kept files/link
	ln -s files/link chain
	ln -s new files/dangling
	run 0 "${MODEL[@]}" --json -o chain
	expect_json '.benefit == 1' files/kept
	(umask 027 && "${MODEL[@]}" --json -o files/dangling)
	expect_json '.benefit == 1' files/new
	[ "$(stat -c %a files/kept files/new | xargs)" = '604 640' ]
	[[ -L chain && -L files/link && -L files/dangling ]]
	expect_files files dangling kept link new

	chmod 444 files/kept
	run 1 unprivileged "${MODEL[@]}" -o files/kept
	expect_text err 'Permission denied'
	run 0 "${MODEL[@]}" -o "$(printf %0255d 0)"
}

test_pipes_and_descriptors_are_written_directly() {
	"${MODEL[@]}" >wanted
	"${MODEL[@]}" -o /dev/stdout | cmp - wanted
	mkfifo pipe
	"${MODEL[@]}" -o pipe &
	cmp pipe wanted
	wait $!
	[ -p pipe ]
	{ echo first && "${MODEL[@]}" -o /dev/stdout && "${MODEL[@]}" -o /dev/fd/3 3>&1 && echo last; } >log
	{ echo first && cat wanted wanted && echo last; } | cmp - log
	run 0 "${MODEL[@]}" -o /dev/null --html /dev/stdout
	expect_text out '^<!DOCTYPE|^<!doctype'
}

test_a_file_that_cannot_be_renamed_is_still_written() {
	small_disk disk 64k
	mkdir disk/locked
	seq 2000 >disk/locked/file
	chmod 555 disk/locked
	run 0 unprivileged "${MODEL[@]}" --json -o disk/locked/file
	expect_json '.benefit == 1' disk/locked/file
	fill_disk disk
	run 1 unprivileged "${MODEL[@]}" --html disk/locked/file
	expect_text err 'No space left'
	expect_json '.benefit == 1' disk/locked/file

	touch source mounted
	mount --bind source mounted
	defer umount "$PWD/mounted"
	run 0 "${MODEL[@]}" --json -o mounted
	expect_json '.benefit == 1' source
}

test_messages_stay_out_of_files_when_standard_streams_are_closed() {
	local closed

	make_inputs
	run 1 laws off ./absent on --csv -o wanted --html wanted.html
	laws-rdma lop --from timings --html rdma.html >/dev/null
	for closed in '2>&-' '>&- 2>&-' '<&- 2>&-' '<&- >&- 2>&-'; do
		run 1 bash -c "exec laws off ./absent on --csv -o got --html got.html $closed"
		cmp got wanted
		cmp got.html wanted.html
	done
	run 0 bash -c 'exec laws off -o got >&-'
	run 1 bash -c 'exec laws off --html page >&-'
	expect_text err 'cannot write to standard output: Bad file descriptor'
	[ ! -e page ]
	run 1 bash -c 'exec laws-rdma lop --from timings --html got.html >&-'
	cmp got.html rdma.html

	laws-exporter --textfile laws.prom -i 0.1 <&- >&- 2>&- &
	exporter=$!
	wait_until test -s laws.prom
	[ "$(readlink /proc/$exporter/fd/{0,1,2} | sort -u)" = /dev/null ]
	stop_exporter
}

test_the_textfile_shows_when_it_is_stale() {
	local updated

	small_disk disk 64k
	touch disk/real.prom
	chmod 640 disk/real.prom
	ln -s disk/real.prom laws.prom
	laws-exporter --textfile laws.prom -i 0.1 2>log &
	exporter=$!
	wait_until grep -q '^laws_build_info' laws.prom
	[[ -L laws.prom && $(stat -c %a disk/real.prom) = 640 ]]

	# A temporary file may have held some space during the first fill.
	wait_until eval 'fill_disk disk; grep -q "cannot write.*No space left" log'
	cp laws.prom stale
	expect_text stale 'laws_up 0 '
	expect_no_metric stale laws_build_info
	updated=$(sed -n 's/^laws_last_update_timestamp_seconds //p' stale)
	((updated <= EPOCHSECONDS && updated > EPOCHSECONDS - 60))
	sleep 1.2
	cmp laws.prom stale

	rm disk/filler
	wait_until grep -q 'written again' log
	(($(sed -n 's/^laws_last_update_timestamp_seconds //p' laws.prom) > updated))
	stop_exporter
	expect_files disk
}

run_tests
