# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A suite defines test_* functions and calls run_tests. Each test runs in a subshell, in an empty
# directory, and fails at its first failed command or expectation.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
export root
SKIPPED=77

fail() {
	echo "FAILED: $*"
	exit 1
}

skip() {
	echo "# $*"
	exit $SKIPPED
}

# A measured figure, shown even when the test passes.
note() {
	echo "# $*"
}

# run STATUS COMMAND...: keeps the output in ./out and ./err.
run() {
	local wanted=$1 status=0
	shift

	"$@" >out 2>err || status=$?
	[ $status = "$wanted" ] || fail "'$*' exited with $status, not $wanted: $(cat out err)"
}

# Lines are joined first, since text is wrapped.
expect_text() {
	[[ $(tr -s '\n ' '  ' <"$1") =~ $2 ]] || fail "$1 does not match '$2': $(<"$1")"
}

expect_no_text() {
	! [[ $(tr -s '\n ' '  ' <"$1") =~ $2 ]] || fail "$1 matches '$2': $(<"$1")"
}

# Keeps KEY=VALUE lines from standard input, for expect and value.
add_facts() {
	add_facts_as ''
}

# The same, with a prefix on each key.
add_facts_as() {
	sed -n "s/^[^ ]*=/$1&/p" >>facts
}

# The value of an awk expression over what was remembered. A key that is absent or null is an
# error, unless it is given in quotes to has() or is_null().
value() {
	local program=$1 rest=$1 name

	program=
	while [[ $rest =~ ^([^a-z\"]*)(\"[^\"]*\"|[a-z][a-z0-9_]*\(?)(.*)$ ]]; do
		name=${BASH_REMATCH[2]} rest=${BASH_REMATCH[3]}
		program+=${BASH_REMATCH[1]}
		[[ $name == *[\(\"] ]] && program+=$name || program+="fact(\"$name\")"
	done
	awk -F= -v OFMT=%.10g '
		function has(key) { return key in facts }
		function is_null(key) { return has(key) && facts[key] == "null" }
		function warns(code) { return has("warnings_" code "_code") }
		function abs(x) { return x < 0 ? -x : x }
		function rel_error(x, truth) { return abs(x / truth - 1) }
		function percent(x) { return sprintf("%+.3f%%", 100 * x) }
		function fact(key) {
			if (!has(key) || is_null(key)) {
				print "no value for " key >"/dev/stderr"
				exit 1
			}
			return facts[key]
		}
		{ facts[$1] = $2 }
		END { print ('"$program$rest"') }' facts
}

expect() {
	local condition

	for condition; do
		[ "$(value "$condition")" = 1 ] ||
			fail "$condition, given: $(grep -v -e _message= -e hooks_ facts | tr '\n' ' ')"
	done
}

# wait_until COMMAND...: for at most a minute.
wait_until() {
	local deadline=$((SECONDS + 60))

	until "$@"; do
		[ $SECONDS -lt $deadline ] || fail "waited in vain for: $*"
		sleep 0.1
	done
}

# For a tmux on ./socket.
press() {
	tmux -S socket send-keys "$@"
}

# The screen, with "|" for the end of each line, matches an extended regular expression.
screen_matches() {
	tmux -S socket capture-pane -p | tr '\n' '|' >screen
	grep -qE "$1" screen
}

wait_for_screen() {
	(wait_until screen_matches "$1") || fail "$(tr '|' '\n' <screen)"
}

# slow TEST...: "make check" leaves these to "make check-long", to fit in CI.
slow() {
	declare -F "$@" >/dev/null || fail "one of these is no test: $*"
	[ -z "${QUICK:-}" ] || unset -f "$@"
}

run_tests() {
	local name dir status begun

	for name in $(compgen -A function test_); do
		[[ $name =~ ${ONLY:-} ]] || continue
		dir=$(mktemp -d) begun=$SECONDS
		(
			set -eE -o pipefail
			trap 'echo "FAILED: line $LINENO: $BASH_COMMAND"' ERR
			# shellcheck disable=SC2046 # one word a job
			trap 'kill -KILL $(jobs -p) 2>/dev/null || true' EXIT
			cd "$dir"
			$name
		) >"$dir.log" 2>&1
		status=$?
		name=${name#test_}
		case $status in
		0) echo "ok ${name//_/ }" && grep '^# ' "$dir.log" ;;
		"$SKIPPED") echo "skip ${name//_/ }" && grep '^# ' "$dir.log" ;;
		*) echo "FAIL ${name//_/ }" && sed 's/^/    /' "$dir.log" ;;
		esac
		[ -z "${TIMES:-}" ] || echo "# $((SECONDS - begun)) s"
		rm -rf "$dir" "$dir.log"
	done
	return 0
}
