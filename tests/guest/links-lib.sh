# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Helpers for the suites that test which devices are links, and which features they have.

# shellcheck source=tests/guest/owners-lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/owners-lib.sh"

SAMPLING='--sample-rate 1000' seconds=2

# measure_sending ADDRESS [PREFIX...]: measures one stream to the peer, which PREFIX starts.
measure_sending() {
	measure -- "${@:2}" socket-load send "$1" 80 $seconds
}

# Runs the command that the report gives for a change, as it is printed.
apply_change() {
	bash -ec "$(jq -r --arg name "$1" '.offloads[] | select(.name == $name).command' report.json)" >/dev/null
}

# expect_command NAME COMMAND
expect_command() {
	expect_json ".offloads[] | select(.name == \"$1\").command == \"$2\"" report.json
}

# tso_is STATE DEVICE [PREFIX...]
tso_is() {
	"${@:3}" ethtool -k "$2" >features
	matches "tx-tcp-segmentation: $1" features
}

# move_to_pod DEVICE ADDRESS: moves a port to the namespace "pod" until the test ends.
move_to_pod() {
	ip netns add pod
	defer ip netns delete pod
	ip link set "$1" netns pod
	defer ip -n pod link set "$1" netns 1
	ip -n pod address add "$2/24" dev "$1"
	ip -n pod link set "$1" up
}

# received_by_peer TAP: prints the bytes that the peer has received, by its own count.
received_by_peer() {
	peer cat /proc/net/dev | awk -F'[: ]+' -v tap="$1" '$2 == tap { print $3 }'
}
