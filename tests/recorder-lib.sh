# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Helpers for the recorder's suites, on the host and in guests.

# hold_read_transaction FILE: returns once an SQLite client holds its lock.
hold_read_transaction() {
	rm -f commands answer
	mkfifo commands
	sqlite3 -cmd '.timeout 10000' "$1" <commands >answer &
	sqlite_client=$!
	exec {sqlite_input}>commands
	echo 'BEGIN; SELECT count(*) FROM readings;' >&"$sqlite_input"
	wait_until test -s answer
}

# The client must still see what it saw at first.
end_read_transaction() {
	printf '%s\n' 'SELECT count(*) FROM readings; COMMIT;' .quit >&"$sqlite_input"
	exec {sqlite_input}>&-
	wait "$sqlite_client"
	[ "$(uniq -c answer | awk '{ print $1 }')" = 2 ] || fail "the client's view changed: $(<answer)"
}
