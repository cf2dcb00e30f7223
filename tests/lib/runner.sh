# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Runs the test_* functions of a suite. Each test has its own process group and an empty directory,
# and fails at its first failed command or check. These variables control a run:
#
#   ONLY=REGEX    run only the tests whose names match
#   QUICK=1       skip the tests that are marked slow
#   SHUFFLE=SEED  run the tests in the random order that this number selects
#   TIMES=1       print the duration of each test

SKIP_STATUS=77
declare -A skip_reasons=()
cleanups=()
last_test=''
unset FAILURE_MARKER

# Fails the test. The marker file makes this work even where the exit status is lost, as it is in a
# command substitution or a background job.
fail() {
	echo "FAILED: $*" >&2
	[ -z "${FAILURE_MARKER:-}" ] || : >"$FAILURE_MARKER"
	exit 1
}
export -f fail

# Prints a line, such as a measured figure, that is shown even if the test passes.
note() {
	echo "# $*"
}

# skip REASON: ends the running test and reports it as skipped.
skip() {
	note "$*"
	exit $SKIP_STATUS
}

# defer COMMAND...: runs the command when the test ends, whether it passed or not. Outside a test, it
# runs the command when the suite ends. Deferred commands run in reverse order.
defer() {
	cleanups=("${*@Q}" "${cleanups[@]}")
}

require_tests() {
	local name

	for name; do
		[[ $name == test_* && $(type -t "$name") == function ]] || fail "there is no test called $name"
	done
}

# skip_if CONDITION REASON TEST...: reports these tests as skipped if CONDITION is not empty.
skip_if() {
	local condition=$1 reason=$2 name
	shift 2

	require_tests "$@"
	for name; do
		[ -z "$condition" ] || skip_reasons[$name]=$reason
	done
}

# slow TEST...: "make check" skips these tests, so that it fits in CI's time limit.
slow() {
	skip_if "${QUICK:-}" 'slow; "make check-long" runs it' "$@"
}

# run_last TEST: for a test that checks the state that all the others have left.
run_last() {
	require_tests "$1"
	last_test=$1
}

# Prints its arguments one per line, in the order that $SHUFFLE selects.
shuffled() {
	local words=("$@") state i j word

	if [ -n "${SHUFFLE:-}" ]; then
		[[ $SHUFFLE =~ ^[0-9]{1,9}$ ]] || fail "SHUFFLE must be a whole number, not '$SHUFFLE'"
		state=$((10#$SHUFFLE * 2654435761 % 2147483647 + 1))
		for ((i = $# - 1; i > 0; i--)); do
			state=$((state * 48271 % 2147483647)) j=$((state / 16 % (i + 1)))
			word=${words[i]} words[i]=${words[j]} words[j]=$word
		done
	fi
	[ $# = 0 ] || printf '%s\n' "${words[@]}"
}

# A suite may redefine these two. They run in the suite's own shell, and after_test is given the
# process group of the test, which has been sent SIGKILL.
before_test() { :; }
after_test() { :; }

run_cleanups() {
	local cleanup

	for cleanup in "${cleanups[@]}"; do
		eval "$cleanup" || fail "a deferred command failed: $cleanup"
	done
}

# execute_test TEST DIRECTORY
execute_test() {
	export FAILURE_MARKER=$2.failed
	cleanups=()
	set +m -eE -o pipefail
	trap 'echo "FAILED: line $LINENO: $BASH_COMMAND" >&2' ERR
	# shellcheck disable=SC2046 # one word per job
	trap 'kill -KILL $(jobs -p) 2>/dev/null || true; run_cleanups' EXIT
	cd "$2"
	"$1"
}

# Prints the result of one test, and returns 1 if it failed.
run_test() {
	local title=${1#test_} dir group status started=$SECONDS
	title=${title//_/ }

	if [ -n "${skip_reasons[$1]:-}" ]; then
		printf 'skip %s\n# %s\n' "$title" "${skip_reasons[$1]}"
		return 0
	fi

	before_test
	dir=$(mktemp -d) || exit
	set -m
	execute_test "$1" "$dir" </dev/null >"$dir.log" 2>&1 &
	set +m
	group=$!
	trap 'kill -KILL -- -$group; exit 130' INT TERM HUP
	wait $group
	status=$?
	trap - INT TERM HUP
	kill -KILL -- -$group 2>/dev/null
	after_test $group

	[ ! -e "$dir.failed" ] || status=1
	case $status in
	0) echo "ok $title" && grep '^# ' "$dir.log" ;;
	"$SKIP_STATUS") echo "skip $title" && grep '^# ' "$dir.log" && status=0 ;;
	*) echo "FAIL $title" && awk '{ print "    " $0 }' "$dir.log" ;;
	esac
	[ -z "${TIMES:-}" ] || note "$((SECONDS - started)) s"
	rm -rf "$dir" "$dir.log" "$dir.failed"
	[ $status = 0 ]
}

# The last command of a suite. It returns 1 if a test failed. Its first line announces the number of
# tests, so that tests/run can tell when a suite ends early.
run_tests() {
	local name names=() duplicates failures=0

	duplicates=$(awk -F'(' '/^test_[a-z0-9_]*\(\)/ && seen[$1]++ { print $1 }' "$0")
	[ -z "$duplicates" ] || fail "these tests are defined twice: $duplicates"
	for name in $(compgen -A function test_); do
		[[ $name == "$last_test" || ! $name =~ ${ONLY:-} ]] || names+=("$name")
	done
	name=$(shuffled "${names[@]}") || exit
	mapfile -t names < <(printf %s "$name")
	[[ -z $last_test || ! $last_test =~ ${ONLY:-} ]] || names+=("$last_test")
	[ ${#names[@]} -gt 0 ] || fail "$0 has no test${ONLY:+ that matches ONLY=$ONLY}"

	echo "1..${#names[@]}"
	for name in "${names[@]}"; do
		# Calling it in a condition would disable "set -e" in the test.
		run_test "$name"
		failures=$((failures + $?))
	done
	run_cleanups
	[ $failures = 0 ]
}

# Like run_tests, for a suite that is a single scenario: its tests are numbered steps, each of which
# builds on the one before, so they are never shuffled.
run_steps() {
	SHUFFLE='' run_tests
}
