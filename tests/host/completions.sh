#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests the shell completions by pressing Tab in a real bash and a real zsh.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/lib/help.sh
. "$root/tests/lib/help.sh"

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
		autoload compinit; compinit -uD; zstyle ":completion:*" verbose no' >.zshrc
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

# The words that the shell has listed below the prompt, apart from the names of files.
listed_words() {
	tmux -S socket capture-pane -p | sed '/^ready>/d' | tr -s ' ' '\n' | sed 's|[/=]$||; /^$/d' |
		sort -u | comm -23 - <(printf '%s\n' * | sort)
}

lists_the_wanted_words() {
	listed_words >listed
	cmp -s wanted listed
}

# expect_exactly TYPED FUNCTION...: Tab lists the words that the function prints, and no others.
expect_exactly() {
	"${@:2}" | sort >wanted
	has_lines wanted 2 || fail "'${*:2}' found too few words in --help"
	expect_completions "$1"
	(wait_until lists_the_wanted_words) || fail "after '$1': $(diff wanted listed)"
}

matches_the_tables() {
	local program command option

	for program in laws laws-exporter laws-rdma; do
		expect_exactly "$program --" help_options $program
		[ $program = laws-exporter ] || expect_exactly "$program " help_commands $program
		for command in $(help_commands $program); do
			expect_exactly "$program $command --" help_options $program "$command"
		done
		for option in $(help_enumerated_options $program); do
			expect_exactly "$program $option " help_values $program "$option"
		done
	done
}

completes_partial_words() {
	expect_completions 'laws doc' doctor
	expect_completions 'laws top --by ' process cgroup device
	expect_completions 'laws --color=n' never
	expect_completions 'laws model --sweep ' gamma sigma alpha
	expect_completions 'laws --offload zerocopy_r' zerocopy_receive
	expect_completions 'laws try t' tso tunnel_offload
	expect_completions 'laws try --yes chec' checksum
	expect_completions 'laws --link l' lo
	expect_completions 'laws we' week.laws
	expect_completions 'laws record -o we' week.laws
	expect_completions 'laws compare --json we' week.laws
	expect_completions 'laws -- whoam' whoami
	expect_completions 'laws-rdma lop --wait ' event poll
	expect_completions 'laws-exporter --textfile we' week.laws
}

test_bash_offers_exactly_the_commands_options_and_values() { start_bash; matches_the_tables; }
test_zsh_offers_exactly_the_commands_options_and_values() { start_zsh; matches_the_tables; }
test_bash_completes_partial_words() { start_bash; completes_partial_words; }
test_zsh_completes_partial_words() { start_zsh; completes_partial_words; }

run_tests
