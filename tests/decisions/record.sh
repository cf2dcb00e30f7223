#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# record.sh DIRECTORY CASES SERVERS
# Runs in a guest, for tests/decisions/run. It makes one recording of each case.
set -euo pipefail
# shellcheck source=tests/decisions/loads.sh
. "$(dirname "$0")/loads.sh"

out=$1 cases=$2 servers=$3
WARM=0.3 SAMPLE=2

# run_case NAME "LOAD" "SETTINGS"
run_case() {
	local speed=100000

	[[ ! $3 =~ link=([0-9]+) ]] || speed=${BASH_REMATCH[1]}
	trap stop_load EXIT
	ethtool -s eth0 speed "$speed" duplex full
	# shellcheck disable=SC2086 # one word each
	{
		set_up $3
		load_$2
	}
	sleep $WARM
	# With priority, laws does not wait behind the load while it reads the kernel's symbols.
	nice -n -20 laws record -o /run/case.laws --force --budget 100 -d $SAMPLE -i 1 2>/run/case.log ||
		{ cat /run/case.log >&2 && return 1; }
	cp /run/case.laws "$out/$1.laws"
	[ "$2" != nvme ] || unload_nvme
	echo "recorded $1" >&2
}

modprobe tcp_diag
# Attaching the hooks is slow under load, so one watch keeps them attached throughout.
laws stat 1h >/dev/null &
# A case that fails leaves no recording, which is reported when the others have run.
while IFS='|' read -r -u 4 name load settings _; do
	run_case "$(xargs <<<"$name")" "$(xargs <<<"$load")" "$settings" &
	wait $! || echo "could not record $name" >&2
done 4<"$cases"
