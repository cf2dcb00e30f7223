#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# measure.sh DIRECTORY CASES FLAG...
# Runs in a guest or a private network namespace. For each case it makes the recording that laws
# predicts from, with these flags, and measures the throughput before and after each change, with laws
# not running.
set -euo pipefail
# shellcheck source=tests/validate/remedy_lab.sh
. "$(dirname "$0")/remedy_lab.sh"

out=$1 cases=$2 record_flags=("${@:3}")
: "${WARM:=0.15}" "${MEASURE:=0.4}" "${SAMPLE:=1}"
declare -A setting=([tso]=tso=on [gro]=gro=on [hw_gro]="gro=on hw_gro=on" [jumbo]=mtu=9000
	[sendfile]=sendfile=on [iommu_passthrough]=iommu=identity [notrack]=firewall=untracked
	[ktls_sendfile]="ktls=on sendfile=on" [batching]=pipeline=16 [connection_reuse]=reuses=100
	[udp_gso]=segments=16)

# start "SETTINGS" "WORKLOAD"
start() {
	# shellcheck disable=SC2086 # one word each
	set_up_host $1 && set_up $1 && load_$2
	sleep "$WARM"
}

# Prints the work done each second, and the share of the time that the CPU was busy.
rate() {
	if [ -n "$counter" ]; then
		counted_rate "$MEASURE"
	else
		throughput "$MEASURE" "$datagram_bytes"
	fi
}

# record NAME [FLAG...]
record() {
	laws record -o /run/new.laws --force --sample-rate 4000 -d "$SAMPLE" -i "$SAMPLE" \
		"${record_flags[@]}" "${@:2}" 2>/run/errors || { cat /run/errors >&2 && false; }
	cp /run/new.laws "$out/$1.laws"
}

run_case() {
	local nic=$1 workload=$2 settings=$3 changes=$4 name change before after part
	# An emulated NIC carries whatever the CPU can send, whichever speed it states.
	local flags=(--link-speed 100G)

	name=$nic-$workload-$settings name=${name// /-}
	[[ ! $settings =~ link=([0-9]+) ]] || flags=(--link-speed "${BASH_REMATCH[1]}M")
	[[ ! $changes =~ sendfile|gro ]] || flags+=(--calibrate)
	start "$settings" "${workload/ paced/}"
	record "$name" "${flags[@]}"
	if [[ $workload == *paced* ]]; then
		stop_load
		start "$settings" "${workload% paced*}"
	fi
	before=$(rate)
	stop_load

	for change in $changes; do
		after=$settings
		for part in ${change//+/ }; do
			after+=" ${setting[$part]}"
		done
		start "$after" "${workload% paced*}"
		echo "$name|$nic|$workload|$settings|$change|$before $(rate)"
		[ -z "${AFTER:-}" ] || record "$name-after-$change" "${flags[@]:0:2}"
		stop_load
	done >"$out/$name.measured"
	echo "measured $workload on $nic${settings:+ with $settings}" >&2
}

# The load then waits while the other commands start, which takes far fewer emulated instructions.
renice -n -20 $$ >/dev/null
if [ -n "${LAWS_KO:-}" ]; then
	modprobe -a veth tcp_diag
	# The peer and the emulated NIC run in real time. They get a CPU ahead of the guest, so that the
	# number of ACKs and interrupts depends less on what else this machine is doing.
	# shellcheck disable=SC2016 # for the peer's shell
	peer bash -c 'pid=$(<"$QEMU_PID_FILE") && cd "/proc/$pid/task" &&
		for thread in *; do [ "$thread" = "$pid" ] || chrt -i -p 0 "$thread"; done; true'
fi
while IFS='|' read -r -u 4 nic workload settings changes; do
	run_case "$(xargs <<<"$nic")" "$(xargs <<<"$workload")" "$(xargs <<<"$settings")" "$changes"
done 4<"$cases"
