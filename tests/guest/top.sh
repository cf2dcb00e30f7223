#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests "laws top" in a terminal and in a pipe.
# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "$0")/owners-lib.sh"

start_load() {
	cp "$workloads/exchange" $'a\e[2Jb'
	(in_cgroup web/a-name-that-is-much-too-long-for-its-column ./$'a\e[2Jb' pingpong 100000000) &
	cpu_hog &
}

test_keys_and_resizing_in_a_terminal() {
	start_load
	LANG=C.UTF-8 tmux -S socket new-session -d -x 80 -y 24 \
		'laws top 0.5 --link lo --link-speed 10G; echo "status $?"; sleep 60' \; set status off
	wait_for_screen '^guest +2 CPUs.*γ [0-9].*NIC.*laws.report.*o CPUs.*pid process\|[^|]*%  +[0-9]+ a\\x1b\[2Jb\|.*awk.*q quit\|$'
	press '<'
	wait_for_screen ' awk\|.*a\\x1b.*by a CPUs'
	press r
	wait_for_screen 'a\\x1b.* awk\|.*reversed'
	press r c
	wait_for_screen 'cgroup\|.* /hog\|.*\+[-a-z]*for-its-column\|'
	press / HOG Enter
	wait_for_screen "cgroup\|[^|]* /hog\|\|.*1 by a CPUs +with 'HOG'"
	press Escape
	wait_for_screen for-its-column
	press d
	wait_for_screen 'device\|[^|]* lo\|'
	press '?'
	wait_for_screen '^Keys.*Columns.*laws\(8\)'
	press q w
	wait_for_screen 'receive nothing: .*awk'
	press q

	tmux -S socket resize-window -x 120 -y 8
	press c
	wait_for_screen '^guest[^|]*\|[^|]*cgroup\|.* /web/a-name-that-is-much-too-long-for-its-column\|'
	tmux -S socket resize-window -x 10 -y 3
	wait_for_screen '^guest +\+\|'
	tmux -S socket resize-window -x 80 -y 24
	wait_for_screen '[Ww]arnings? \(w\): [A-Z][a-z]* .*q quit'
	press q
	wait_for_screen '^status 0'
	tmux -S socket kill-server
}

test_top_exits_when_its_terminal_closes() {
	tmux -S socket new-session -d 'trap "" HUP; laws top; touch ended'
	wait_for_screen 'q quit'
	tmux -S socket kill-server
	wait_until test -e ended
}

test_a_pipe_gets_plain_batches() {
	start_load
	LANG=C run 0 laws top 0.5 2 --by cgroup
	[ "$(grep -c 'gamma benefit  cgroup$' out)" = 2 ]
	expect_text out ' /web/a-name-that-is-much-too-long-for-its-column .* /hog '
	expect_no_text out "[^ -~]"
	run 0 laws top --json 0.5 1
	add_report out
	expect 'by == "process"'
	expect_rows_add_up
}

watch_throughout --by process
slow test_keys_and_resizing_in_a_terminal
run_tests
