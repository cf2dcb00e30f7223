# SPDX-License-Identifier: GPL-2.0-only
# The functions that expressions of "value" and "expect" may use. There is no plain test for a
# missing key, because a misspelt key would pass it.

function stop(message) {
	print message >"/dev/stderr"
	exit 1
}

function checked(name, x) {
	if (x == "" || x == "null" || tolower(x) ~ /^[-+]?(nan|inf|infinity)%?$/)
		stop(name " has no usable value: '" x "'")
	return x
}

function raw(key) {
	if (!(key in facts))
		stop("there is no fact called " key)
	return facts[key]
}

function fact(key) { return checked(key, raw(key)) }
function is_null(key) { return raw(key) == "null" }

# Whether the report has this warning. The prefix selects a report that was added with one.
function warns(code, prefix) {
	raw(prefix "warnings_length")
	return (prefix "warnings_" code "_code") in facts
}

# Whether a fact that this test has had earlier is now missing.
function gone(key,    line, seen) {
	while (!seen && (getline line <"facts.seen") > 0)
		seen = index(line, key "=") == 1
	close("facts.seen")
	if (!seen)
		stop("this test has never had a fact called " key)
	return !(key in facts)
}

# Some versions of awk treat NaN as equal to every number, so these reject it.
function abs(x) { return checked("the argument of abs()", x) < 0 ? -x : x }
function rel_error(x, truth) { return abs(x / truth - 1) }
function percent(x) { return sprintf("%+.3f%%", 100 * x) }

# A field compares as a number if it looks like one, and the result of substr() does not.
{ facts[$1] = NF > 2 ? substr($0, length($1) + 2) : $2 }
