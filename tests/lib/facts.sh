# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # tests/lib.sh sets $root
#
# Facts are KEY=VALUE lines in ./facts, from a flattened report or from a workload's own counts.
# Tests check them with awk expressions, because jq takes seconds to start under emulation.

# Adds the KEY=VALUE lines of standard input, of which there must be at least one.
add_facts() {
	add_facts_as ''
}

# The same, with a prefix on each key. ./facts.seen keeps every fact of the test, for gone().
add_facts_as() {
	awk -v prefix="$1" '/^[^ ]*=/ { print prefix $0; print prefix $0 >>"facts.seen"; count++ }
		END { exit !count }' >>facts || fail "there are no KEY=VALUE lines to add"
}

# Prints the value of an awk expression in which each bare word is a fact. facts.awk has the
# functions. A fact that is missing, null or empty fails the test.
value() {
	local rest=$1 program='' word

	check_warning_codes "$1"
	while [[ $rest =~ ^([^a-z\"]*)(\"[^\"]*\"|[a-z][a-z0-9_]*\(?)(.*)$ ]]; do
		word=${BASH_REMATCH[2]} rest=${BASH_REMATCH[3]}
		program+=${BASH_REMATCH[1]}
		[[ $word == *[\(\"] ]] && program+=$word || program+="fact(\"$word\")"
	done
	awk -F= -v OFMT=%.10g "$(<"$root/tests/lib/facts.awk")
		END { print checked(\"the result\", ($program$rest)) }" facts || fail "cannot evaluate $1"
}

# expect CONDITION...
expect() {
	local condition

	[ $# -gt 0 ] || fail "expect needs a condition"
	for condition; do
		[ "$(value "$condition")" = 1 ] ||
			fail "$condition, given: $(grep -v -e _message= -e hooks_ facts | tr '\n' ' ')"
	done
}
