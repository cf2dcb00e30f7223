#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A property test: the verdict on each of many random weeks agrees with the truth about its intervals.
# WEEKS sets how many there are, and LAWS names another build to test.
# shellcheck source=tests/host/lib.sh
. "$(dirname "$0")/lib.sh"

# Prints the words of fake-week for a seed. The generator is its own, so every awk gives the same.
invent_week() {
	awk -v seed="$1" '
		function random() { state = state * 16807 % 2147483647; return state / 2147483647 }
		function between(low, high) { return low + (high - low) * random() }
		function pick(list,  n, items) { n = split(list, items); return items[1 + int(n * random())] }
		function event(kind) {
			if (kind == "rename") return "rename=" ++names
			if (kind == "speed") return "speed=" pick("10e9 25e9 100e9")
			if (kind == "cpus") return "cpus=" pick("10 12 16")
			if (kind == "tso") return "tso=" pick("0 1") " o=" between(0.5, 3)
			if (kind == "clock") return "clock=" pick("-7200 -60 3600 86400")
			return kind
		}
		BEGIN {
			state = 1 + seed * 7919
			for (i = 0; i < 5; i++) random()
			print "seed=" seed, "step=3600", "noise=" between(0.01, 0.08), event("speed")
			print "job=" (random() < 0.25 ? between(0.3, 2) : 0)
			for (n = pick("1 2 3"); n--;) {
				few = n && random() < 0.5
				print "service=" n, "steady=" (n && random() < 0.6)
				print "bytes=" (few ? 1e5 : between(0.3, 1) * (n ? 1.5e8 : 8e8))
				print "a=" between(0.3, 3) * (few ? 3000 : 1), "o=" between(0.5, 3) * (few ? 3000 : 1)
			}
			for (left = 168; left > 0; left -= hours) {
				hours = 2 + int(between(0, 45))
				print "run=" (hours < left ? hours : left)
				for (n = pick("1 1 2"); n--;)
					print event(pick("rename swap speed cpus tso clock reload restart reboot"))
			}
		}'
}

test_the_verdict_agrees_with_the_busy_intervals() {
	local seed weeks=${WEEKS:-30} excused

	for seed in $(seq "$weeks"); do
		# shellcheck disable=SC2046 # several words
		fake-week "$seed.laws" $(invent_week "$seed") | jq -cs "{\"$seed.laws\": .}"
	done >truth
	run 0 "${LAWS:-laws}" report --json --by cgroup ./*.laws
	jq -r --slurpfile truth truth -f "$root/tests/host/weeks.jq" out >results
	[ "$(wc -l <results)" = "$weeks" ]
	excused=$(awk '$2 == "excused"' results | wc -l)
	note "of $weeks weeks, $(awk '$2 == "agrees"' results | wc -l) agree and $excused have only a warning"
	! matches ' wrong ' results || fail "$(grep ' wrong ' results)"
	[ "$excused" -le $((weeks / 10)) ] || fail "too many weeks pass only by a warning"
}

run_tests
