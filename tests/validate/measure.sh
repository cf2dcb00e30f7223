#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# measure.sh DIRECTORY CASES [REGEX]
# Runs in a guest, for tests/validate/run. For each case it makes the recording that laws predicts
# from, and then measures the throughput before and after each change, with laws not running.
set -euo pipefail
# shellcheck source=tests/validate/lab.sh
. "$(dirname "$0")/lab.sh"

out=$1 cases=$2 pattern=${3:-}
WARM=0.3 MEASURE=0.5 SAMPLE=3
declare -A setting=([tso]=tso=on [gro]=gro=on [hw_gro]="gro=on hw_gro=on" [jumbo]=mtu=9000
	[sendfile]=sendfile=on)

# under "SETTINGS" "WORKLOAD" COMMAND...
under() {
	# shellcheck disable=SC2086 # one word each
	set_up $1 && load_$2
	sleep $WARM
	"${@:3}"
	stop_load
}

run_case() {
	local workload=$1 settings=$2 changes=$3 name=${1// /-}-${2// /-} flags=() change before
	local after part

	[[ ! $changes =~ sendfile|gro ]] || flags+=(--calibrate)
	[[ ! $settings =~ link=([0-9]+) ]] || flags+=(--link-speed "${BASH_REMATCH[1]}M")
	under "$settings" "${workload/ paced/}" \
		laws record -o /run/before.laws --force --budget 100 -d $SAMPLE -i $SAMPLE "${flags[@]}" 2>/dev/null
	cp /run/before.laws "$out/$name.laws"

	under "$settings" "${workload% paced*}" throughput $MEASURE >/run/result
	before=$(</run/result)
	for change in $changes; do
		after=$settings
		for part in ${change//+/ }; do
			after+=" ${setting[$part]}"
		done
		under "$after" "${workload% paced*}" throughput $MEASURE >/run/result
		echo "$name|$workload|$settings|$change|$before $(</run/result)"
	done >"$out/$name.measured"
	echo "measured $workload${settings:+ with $settings}" >&2
}

modprobe -a veth tcp_diag
while IFS='|' read -r -u 4 workload settings changes; do
	run_case "$(xargs <<<"$workload")" "$(xargs <<<"$settings")" "$changes"
done 4< <(grep -v '^#' "$cases" | grep -E "$pattern")
