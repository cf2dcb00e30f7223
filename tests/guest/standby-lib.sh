# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A bare client whose watch a script starts and ends, one request at a time.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

start_client() {
	rm -f requests answers
	mkfifo requests answers
	exec 5<>requests 6<>answers
	steer-watch <&5 >&6 &
	client=$!
}

# steer REQUEST...: each must succeed. The last one's answer is left in $answer.
steer() {
	local request

	printf '%s\n' "$@" >&5
	for request; do
		read -r -t 200 -u 6 answer
		[[ $answer == *OK ]] || fail "'$request' was answered with '$answer'"
	done
}

# stop_client: it gets no chance to end its watch or standby.
stop_client() {
	kill -KILL "$client"
	wait "$client" 2>/dev/null || true
}
