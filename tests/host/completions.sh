#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests the shell completions by pressing Tab in a real bash and a real zsh.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

PATH=$root/build:$PATH
export LC_ALL=C.UTF-8
completions=$root/tools/packaging/completions

start() {
	defer tmux -S socket kill-server
	touch week.laws
	HOME=$PWD tmux -S socket -f /dev/null new-session -d -x 200 -y 100 "$@"
	wait_for_screen '^ready>'
}

start_bash() {
	printf 'set show-all-if-ambiguous on\nset page-completions off\n' >.inputrc
	printf 'PS1="ready> "; . %q\n' "$completions/laws.bash" >rc
	start bash --noprofile --rcfile rc
}

start_zsh() {
	mkdir functions
	cp "$completions/laws.zsh" functions/_laws
	# shellcheck disable=SC2016 # for zsh
	echo 'PS1="ready> "; fpath=($HOME/functions $fpath); bindkey -e; unsetopt list_ambiguous
		autoload compinit; compinit -uD' >.zshrc
	start zsh -d
}

# expect_completions TYPED WORD...
expect_completions() {
	local typed=$1 word
	shift

	press C-u C-l
	wait_for_screen '^ready> *\|+$'
	press -l "$typed"
	press Tab
	for word; do
		wait_for_screen "[ |=]${word}[ |=/@]"
	done
}

# The completions are generated from --help, so the options are also taken from the manual page.
covers_everything() {
	local program words

	for program in laws laws-exporter laws-rdma; do
		mapfile -t words < <({ "$program" --help | grep -E '^  -' | cut -c -24 &&
			grep -A1 '^\.TP' "$root/Documentation/$program.8" | tr -d '\134'; } |
			grep -oE -- '--[a-z][a-z-]+( |$)' | tr -d ' ' | sort -u)
		[ ${#words[@]} -gt 8 ]
		expect_completions "$program --" "${words[@]}"
		note "$program: ${#words[@]} options"

		[ $program != laws-exporter ] || continue
		mapfile -t words < <("$program" --help | sed '/^$/,$d' | cut -c 8- | tr -d '[]' | cut -d ' ' -f 2)
		[ ${#words[@]} -gt 4 ]
		expect_completions "$program " "${words[@]}"
	done
}

completes_values() {
	expect_completions 'laws doc' doctor
	expect_completions 'laws top --by ' process cgroup device
	expect_completions 'laws --color=n' never
	expect_completions 'laws model --sweep ' gamma sigma alpha
	expect_completions 'laws --link l' lo
	expect_completions 'laws we' week.laws
	expect_completions 'laws record -o we' week.laws
	expect_completions 'laws compare --json we' week.laws
	expect_completions 'laws -- whoam' whoami
	expect_completions 'laws-rdma lop --wait ' event poll
	expect_completions 'laws-exporter --textfile we' week.laws
}

test_bash_covers_every_command_and_option() { start_bash; covers_everything; }
test_zsh_covers_every_command_and_option() { start_zsh; covers_everything; }
test_bash_completes_values() { start_bash; completes_values; }
test_zsh_completes_values() { start_zsh; completes_values; }

run_tests
