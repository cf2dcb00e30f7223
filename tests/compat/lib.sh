# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Helpers for the compatibility suites; see Documentation/compatibility.md. They read:
#
#   COMPAT_PROGRAMS   a folder of programs to test in place of this build's
#   COMPAT_MODULES    the same for the modules, in a guest
#   COMPAT_WRITE      a folder: write the baselines there, and compare nothing

# shellcheck disable=SC2154 # tests/lib.sh sets root
compat=$root/tests/compat
released=$compat/released
PATH=${COMPAT_PROGRAMS:+$COMPAT_PROGRAMS:}$PATH

# expect_released BASELINE: reads lines of "SUBJECT ITEM", and fails if any item of the baseline is
# missing from them. A baseline has one line for each subject, followed by all of its items.
expect_released() {
	LC_ALL=C sort -u -k1,1 -k2,2V >current
	if [ -n "${COMPAT_WRITE:-}" ]; then
		awk '$1 != subject { printf "%s%s", (NR > 1 ? "\n" : ""), subject = $1 }
			{ printf " %s", $2 } END { print "" }' current >"$COMPAT_WRITE/$1"
		return
	fi
	awk -f "$compat/missing.awk" current "$released/$1" ||
		fail "this build breaks what tests/compat/released/$1 promises"
}

# describe_json FUNCTION FILE...: runs a function of describe.jq on each document. The part of a
# file's name before the first dot names the kind of document.
describe_json() {
	jq -r -L "$compat" "include \"describe\"; $1(input_filename | ltrimstr(\"./\") | split(\".\")[0])" "${@:2}"
}
