# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Reads the programs' tables of commands and options from --help, which is generated from them.
# Each function prints one item per line.

# help_entries PROGRAM [COMMAND]: the entries of --help, with their wrapped lines joined.
help_entries() {
	"$@" --help | sed -zE 's/\n {24}/  /g' | grep '^  '
}

help_commands() {
	help_entries "$1" | sed -nE 's/^  ([a-z-]*[a-z]) .*/\1/; T; /^-/!p'
}

# help_options PROGRAM [COMMAND]: the long forms.
help_options() {
	help_entries "$@" | sed -nE 's/^  (-., )?(--[a-z-]+) .*/\2/p'
}

# The options that take one of a fixed set of values.
help_enumerated_options() {
	help_entries "$1" | tr -s ' ' | sed -nE 's/^ (-., )?(--[a-z-]+) .*choose from: .*/\2/p'
}

# help_values PROGRAM OPTION
help_values() {
	help_entries "$1" | tr -s ' ' | sed -nE "s/^ (-., )?$2 .*choose from: //p" | sed 's/, /\n/g'
}
