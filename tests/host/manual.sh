#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Checks that the manual pages list exactly the commands, options, values and codes in the programs' tables.
# shellcheck source=tests/host/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/lib/help.sh
. "$root/tests/lib/help.sh"

# manual_entries PROGRAM SECTION: the heading of each entry in that section, as plain text.
manual_entries() {
	sed -n "/^\.SH $2\$/,/^\.SH/ { /^\.TP/ { n; p } }" "$root/Documentation/$1.8" |
		sed -E 's/^\.B //; s/\\f.//g; s/\\-/-/g'
}

# manual_options PROGRAM [COMMAND]: an entry that names no commands applies to all of them.
manual_options() {
	manual_entries "$1" OPTIONS | grep -E "^[^(]*\$|\((.*, )?${2:-.*}[,)]" | grep -oE -- '--[a-z-]+'
}

# manual_values PROGRAM OPTION: long lists have a section of their own.
manual_values() {
	case $2 in
	--offload | --allow) manual_entries "$1" OFFLOADS ;;
	--designs) manual_entries "$1" DESIGNS ;;
	*) manual_entries "$1" OPTIONS | sed -nE "s/^$2 ([^ ]*).*/\1/p" | tr '|' '\n' ;;
	esac
}

# expect_same WHAT: compares ./table with ./manual, in any order.
expect_same() {
	[ -s table ] || fail "the program lists no $1"
	diff <(sort table) <(sort manual) || fail "$1: '<' is only in the program, '>' only in the manual"
}

test_the_manuals_list_the_commands() {
	local program

	for program in laws laws-rdma; do
		help_commands $program >table
		manual_entries $program COMMANDS >manual
		expect_same "commands of $program"
	done
}

test_the_manuals_list_the_options_with_their_short_forms_and_arguments() {
	local program spelling='s/^ *((-., )?--[a-z-]+)( [^ ])?.*/\1\3/; s/ [^-]$/ VALUE/'

	for program in laws laws-exporter laws-rdma; do
		help_entries $program | grep '^  -' | sed -E "$spelling" >table
		manual_entries $program OPTIONS | sed -E "$spelling" >manual
		expect_same "options of $program"
	done
}

test_the_manuals_say_which_commands_take_each_option() {
	local program command

	for program in laws laws-rdma; do
		help_commands $program | grep -vx -e help -e version >commands
		while read -r command; do
			help_options $program "$command" >table
			manual_options $program "$command" >manual
			expect_same "options of $program $command"
		done <commands
	done
}

test_the_manuals_list_the_offloads_and_other_values() {
	local program option

	for program in laws laws-rdma; do
		help_enumerated_options $program >options
		expect_text options '--offload|--designs'
		while read -r option; do
			help_values $program "$option" >table
			manual_values $program "$option" >manual
			expect_same "values of $program $option"
		done <options
	done
}

test_the_manuals_list_the_warnings() {
	warning_codes >table
	{ manual_entries laws WARNINGS && manual_entries laws-rdma WARNINGS; } | sed 's/, /\n/g' | sort -u >manual
	expect_same warnings
}

test_every_warning_in_the_table_is_given_somewhere() {
	warning_codes | sed 's/^/WARN_/' | sort >table
	grep -rhoE 'WARN_[a-z_]+|check_[a-z_]+ = \{' "$root/userspace" | sed 's/^check_\([a-z_]*\).*/WARN_\1/' | sort -u | diff table -
}

test_the_manual_lists_the_verdicts() {
	grep '^\s*return' "$root/userspace/lib/advice/verdict.c" | grep -oP '"\K[a-z_]+(?=")' >table
	manual_entries laws VERDICTS | sed 's/, /\n/g' >manual
	expect_same verdicts
}

test_the_manuals_explain_every_output_field() {
	local name fields=$root/userspace/lib/output/fields.def

	sed -nE '/^FIELD\(.*IN_(JSON|CSV|REPORT_CSV)/ s/^FIELD\((\w+),.*/\1/p; s/^COUNTER\((\w+), (\w+),.*/\1\n\2/p
		s/^PEERS\((\w+),.*/\1/p' "$fields" >names
	expect_text names 'local_time .* gamma .* unseen_steps'
	while read -r name; do
		matches -F "\`$name\`" "$root/Documentation/json.md" || fail "json.md does not explain $name"
	done <names

	grep -oP '\.metric = "\K\w+' "$fields" >names
	while read -r name; do
		matches -w "laws_$name" "$root"/Documentation/{prometheus.md,laws-exporter.8} || fail "no page explains laws_$name"
	done <names
}

test_help_fits_80_columns() {
	local program

	for program in laws laws-exporter laws-rdma; do
		run 0 $program --help
		[ "$(wc -L <out)" -le 80 ] || fail "$program --help is too wide"
	done
}

run_tests
