# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # tests/lib.sh sets $root
#
# Checks on commands, files, JSON and terminals. A check that cannot read its evidence fails, and so
# does a check for the absence of a name that the project does not use.

# run STATUS COMMAND...: expects that exit status, and saves the output in ./out and ./err.
run() {
	local wanted=$1 status=0
	shift

	last_command=("$@")
	"$@" >out 2>err || status=$?
	[ $status = "$wanted" ] || fail "'$*' exited with $status, not $wanted: $(cat out err)"
}

# Like "grep -q", but an error such as a missing file fails the test instead of counting as no match.
matches() {
	local status=0

	grep -q "$@" || status=$?
	[ $status -le 1 ] || fail "cannot search: grep $*"
	return $status
}

# text_matches FILE REGEX: joins the lines first, because programs wrap their text.
text_matches() {
	local text

	text=$(tr -s '\n ' '  ' <"$1") || fail "cannot read $1"
	[ -n "$text" ] || fail "$1 is empty, so it cannot be checked for '$2'"
	[ -n "$2" ] || fail "the pattern for $1 is empty"
	[[ $text =~ $2 ]] && return
	# shellcheck disable=SC2319 # status 2 means a syntax error
	[ $? = 1 ] || fail "'$2' is not a regular expression"
	return 1
}

# expect_text FILE REGEX
expect_text() {
	text_matches "$@" || fail "$1 does not match '$2': $(<"$1")"
}

# expect_no_text FILE REGEX: the file must have some other text. For a JSON key, a warning code or a
# metric, use the checks below, which catch a misspelt name.
expect_no_text() {
	! text_matches "$@" || fail "$1 matches '$2': $(<"$1")"
}

# expect_empty FILE: the file must exist.
expect_empty() {
	[ -f "$1" ] || fail "$1 does not exist"
	[ ! -s "$1" ] || fail "$1 is not empty: $(<"$1")"
}

# expect_no_output COMMAND...: the command must also succeed.
expect_no_output() {
	local output

	output=$("$@") || fail "'$*' failed"
	[ -z "$output" ] || fail "'$*' printed: $output"
}

# expect_not_created FILE: the file must be an argument of the last command given to "run".
expect_not_created() {
	[[ " ${last_command[*]} " == *" $1 "* ]] || fail "$1 is not an argument of '${last_command[*]}'"
	[ ! -e "$1" ] || fail "$1 was created"
}

# expect_removed_by FILE COMMAND...
expect_removed_by() {
	[ -e "$1" ] || fail "$1 does not exist to begin with"
	"${@:2}"
	[ ! -e "$1" ] || fail "$1 still exists after '${*:2}'"
}

module_is_loaded() {
	[ -d /sys/module ] || fail "cannot list the kernel's modules"
	[ -d /sys/module/laws ]
}

warning_codes() {
	sed -n 's/^WARNING(\([a-z0-9_]*\),.*/\1/p' "$root/userspace/lib/advice/warnings.def"
}

require_warning_code() {
	[[ -n $1 && $'\n'$(warning_codes)$'\n' == *$'\n'"$1"$'\n'* ]] || fail "'$1' is not a warning code"
}

# Checks the code of each warns("CODE") in an awk or jq expression, even one that is never evaluated.
check_warning_codes() {
	local rest=$1

	while [[ $rest =~ warns\(\"([^\"]*)\"(.*)$ ]]; do
		rest=${BASH_REMATCH[2]}
		require_warning_code "${BASH_REMATCH[1]}"
	done
}

# expect_no_warning FILE CODE...: every line of the file is a JSON report without these warnings.
expect_no_warning() {
	local code

	expect_text "$1" '"warnings":'
	for code in "${@:2}"; do
		require_warning_code "$code"
		expect_no_text "$1" "\"code\": ?\"$code\""
	done
}

# expect_no_json_key FILE KEY...: the keys must be documented ones.
expect_no_json_key() {
	local key

	for key in "${@:2}"; do
		matches -F "\`$key\`" "$root"/Documentation/{json,counting,rdma}.md || fail "'$key' is not a JSON key"
		expect_no_text "$1" "\"$key\":"
	done
}

# expect_no_metric FILE METRIC...: the metrics must be ones that the exporter defines.
expect_no_metric() {
	local metric

	for metric in "${@:2}"; do
		matches -rF "\"${metric#laws_}\"" "$root/userspace/laws-exporter" ||
			matches -F ".metric = \"${metric#laws_}\"" "$root/userspace/lib/output/fields.def" ||
			fail "'$metric' is not a metric"
		expect_no_text "$1" "(^| )laws_${metric#laws_}[ {]"
	done
}

# expect_json CONDITION [FILE]: a jq condition on the one document in FILE, by default ./out.
# Reading a missing key is an error, and so is reading null, except on the left of "==".
expect_json() {
	local file=${2:-out} program

	check_warning_codes "$1"
	program=$(perl "$root/tests/lib/strict-jq.pl" "$1") || fail "cannot translate $1"
	jq -ne "$(<"$root/tests/lib/strict.jq") [inputs] | length == 1 and [.[0] | ($program)] == [true]" \
		"$file" >/dev/null || fail "$1, given: $(cat "$file")"
}

# wait_until COMMAND...: polls every WAIT_STEP seconds, and fails the test after WAIT_LIMIT.
wait_until() {
	local deadline=$((SECONDS + ${WAIT_LIMIT:-60}))

	until "$@"; do
		[ $SECONDS -lt $deadline ] || fail "timed out waiting for: $*"
		sleep "${WAIT_STEP:-0.1}"
	done
}
export -f wait_until

# has_lines FILE COUNT: whether the file has at least that many lines.
has_lines() {
	local count

	count=$(wc -l <"$1") || fail "cannot read $1"
	[ "$count" -ge "$2" ]
}

# have_exited PID...: a negative number names a process group.
have_exited() {
	local pid

	[ $# -gt 0 ] || fail "there is no process to wait for"
	for pid; do
		[[ $pid =~ ^-?[1-9][0-9]*$ ]] || fail "'$pid' is not a process id"
		! kill -0 -- "$pid" 2>/dev/null || return 1
	done
}
export -f have_exited

# The remaining functions drive a tmux server whose socket is ./socket.
press() {
	tmux -S socket send-keys "$@"
}

# screen_matches REGEX: saves the screen in ./screen, with "|" at the end of each line.
screen_matches() {
	tmux -S socket capture-pane -p | tr '\n' '|' >screen
	matches -E "$1" screen
}

wait_for_screen() {
	(wait_until screen_matches "$1") || fail "$(tr '|' '\n' <screen)"
}
