# SPDX-License-Identifier: GPL-2.0-only
# awk -f missing.awk CURRENT BASELINE
# Prints the baseline's items that CURRENT lacks, and fails if there are any or if it has no items.
# KEY:TYPE also provides the bare KEY. In KEY=NUMBER, a fraction may differ in its last digits.

function split_item(item) {
	key = value = item
	sub(/=.*/, "", key)
	sub(/^[^=]*=/, "", value)
}

function is_close(now, then) {
	return then ~ /^-?[0-9]+[.e][-+e0-9]+$/ && now ~ /^-?[0-9]/ && (now / then - 1) ^ 2 < 1e-18
}

FILENAME == ARGV[1] {
	split_item($2)
	items[$1, $2]
	sub(/:.*/, "", $2)
	items[$1, $2]
	values[$1, key] = value
	next
}

{
	for (i = 2; i <= NF; i++) {
		compared++
		split_item($i)
		if (($1, $i) in items || is_close(values[$1, key], value))
			continue
		if (++missing <= 20)
			print "missing:", $1, $i (values[$1, key] == "" ? "" : ", now " values[$1, key])
	}
}

END {
	if (missing || !compared) {
		print missing + 0, "of", compared + 0, "items are missing"
		exit 1
	}
}
