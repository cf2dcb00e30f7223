# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Completion for laws, laws-exporter and laws-rdma. The commands, the options and their values are
# read from --help, so a new one needs no change here.

# _laws_help PROGRAM [COMMAND]: prints --help with each wrapped entry joined into one line.
_laws_help() {
	local text

	text=$("$@" --help 2>/dev/null)
	printf '%s\n' "${text//$'\n'                        / }"
}

_laws_offer() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$*" -- "$word")
}

_laws_offer_files() {
	compopt -o filenames 2>/dev/null
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
}

# Offers the folders in a folder. Their names are untrusted, and compgen -W would expand them.
_laws_offer_entries() {
	compopt -o filenames 2>/dev/null
	mapfile -t COMPREPLY < <(cd "$1" 2>/dev/null && compgen -d -- "${word#/}")
}

# _laws_offer_values ENTRY: offers values for the option that this entry of --help describes.
_laws_offer_values() {
	local values=${1##*choose from: }

	case $1 in
	*'choose from: '*) _laws_offer "${values//,/}" ;;
	'  --cgroup '*) _laws_offer_entries /sys/fs/cgroup ;;
	'  --device '*) _laws_offer_entries /sys/class/infiniband ;;
	'  --link '*) _laws_offer_entries /sys/class/net ;;
	*' FILE '*) _laws_offer_files ;;
	esac
}

_laws() {
	local program=$1 word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
	local PATH=$PATH:/usr/local/sbin:/usr/sbin commands command='' options=() line i
	local option='^  ((-.), )?(--[a-z-]+)( [A-Z])?'

	COMPREPLY=()
	# Bash splits --color=never into three words.
	[ "$word" != = ] || word=
	[ "$before" != = ] || before=${COMP_WORDS[COMP_CWORD - 2]}

	commands=$(_laws_help "$program" | sed -nE 's/^  ([a-z][a-z-]*) .*/\1/p')
	for ((i = 1; i < COMP_CWORD; i++)); do
		if [ "${COMP_WORDS[i]}" = -- ]; then
			((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
			[ ${#COMPREPLY[@]} != 0 ] || _laws_offer_files
			return
		fi
		[[ -n $command || $'\n'$commands$'\n' != *$'\n'"${COMP_WORDS[i]}"$'\n'* ]] ||
			command=${COMP_WORDS[i]}
	done

	while IFS= read -r line; do
		[[ $line =~ $option ]] || continue
		options+=("${BASH_REMATCH[3]}")
		if [[ -n ${BASH_REMATCH[4]} && ($before = "${BASH_REMATCH[2]:-${BASH_REMATCH[3]}}" ||
			$before = "${BASH_REMATCH[3]}") ]]; then
			_laws_offer_values "$line"
			return
		fi
	done < <(_laws_help "$program" ${command:+"$command"})

	if [[ $word = -* || -z $commands ]]; then
		_laws_offer "${options[@]}"
		return
	fi
	[ -n "$command" ] || _laws_offer "$commands"
	case ${program##*/}:$command in
	laws:) [ ${#COMPREPLY[@]} != 0 ] || _laws_offer_files ;;
	laws:try) _laws_offer_values "$(_laws_help "$program" | grep '^  try ')" ;;
	laws:report | laws:stat | laws:top | laws:compare | laws:stacks) _laws_offer_files ;;
	esac
}

complete -F _laws laws laws-exporter laws-rdma
