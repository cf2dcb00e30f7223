# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Helpers for the suites of "laws try".

# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/owners-lib.sh"

export journal=/run/laws-try/journal.json

# settings_of DEVICE...: prints every setting that a trial could touch, as other programs read it.
settings_of() {
	local device

	for device; do
		ethtool -k "$device" | tail -n +2
		ip -d link show "$device" | grep -oE '(mtu|g[sr]o_[a-z0-9_]*) [0-9]+'
		cat /sys/class/net/"$device"/queues/rx-*/rps_flow_cnt
	done
	cat /proc/sys/net/core/rps_sock_flow_entries
}

remember_settings() {
	remembered=("$@")
	settings_of "$@" >original
}

trial_is_over() {
	[ ! -e $journal ] && ! pgrep -x trial-guard >/dev/null
}

expect_original_settings() {
	WAIT_STEP=0.02 wait_until trial_is_over
	settings_of "${remembered[@]}" >now
	diff original now || fail "the settings are not as they were: $(cat err)"
}

# feature_is FEATURE STATE DEVICE
feature_is() {
	ethtool -k "$3" >features
	matches -xE "\s*$1: $2" features
}

tso_is_on() {
	feature_is tx-tcp-segmentation on "$1"
}

# start_trial ARGUMENT...: runs it in a process group of its own, as a shell at a terminal would.
start_trial() {
	local sampling=--no-sampler

	[[ $* != *--sample-rate* ]] || sampling=
	env --default-signal=INT,QUIT setsid laws try --yes $sampling "$@" >out 2>err &
	trial=$!
}

expect_trial_to_exit_with() {
	local status=0

	wait "$trial" || status=$?
	[ $status = "$1" ] || fail "the trial exited with $status, not $1: $(cat out err)"
}

# bond_nics NIC...: until the test ends, they are the ports of bond0, and eth0 has no address.
bond_nics() {
	local nic

	defer ip link set eth0 up
	defer ip address add 192.0.2.2/24 dev eth0
	defer ip link delete bond0
	modprobe bonding max_bonds=0
	ip address flush dev eth0
	ip link set eth0 down
	ip link add bond0 type bond mode active-backup
	for nic; do
		ip link set "$nic" master bond0
	done
}

# drifting_periods MICROSECONDS PHASES: a random walk between that period and twice that period.
drifting_periods() {
	local phase step=0

	for ((phase = 0; phase < $2; phase++)); do
		echo $(($1 + $1 * step / 4))
		step=$((step + RANDOM % 3 - 1)) step=$((step < 0 ? 1 : step > 4 ? 3 : step))
	done
}
