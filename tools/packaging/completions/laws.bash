# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Completion for laws, laws-exporter and laws-rdma. Commands and options come from their --help.

_laws_offer() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$*" -- "$word")
}

_laws_offer_files() {
	compopt -o filenames 2>/dev/null
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
}

# Names from outside never pass through compgen -W, which would expand them.
_laws_offer_entries() {
	compopt -o filenames 2>/dev/null
	mapfile -t COMPREPLY < <(cd "$1" 2>/dev/null && compgen -d -- "${word#/}")
}

# _laws_offer_values OPTION PLACEHOLDER
_laws_offer_values() {
	case $1 in
	--by) _laws_offer process cgroup device ;;
	--color) _laws_offer auto always never ;;
	--offload) _laws_offer checksum tso gro jumbo sendfile tls toe rdma ;;
	--sweep) _laws_offer gamma sigma alpha ;;
	--wait) _laws_offer event poll ;;
	--cgroup) _laws_offer_entries /sys/fs/cgroup ;;
	--device) _laws_offer_entries /sys/class/infiniband ;;
	--link) _laws_offer_entries /sys/class/net ;;
	*) [ "$2" != FILE ] || _laws_offer_files ;;
	esac
}

_laws() {
	local program=$1 word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
	local PATH=$PATH:/usr/local/sbin:/usr/sbin commands command='' options=() line i
	local option='^  ((-.), )? *(--[a-z-]+)( ([A-Z[][^ ]*))?'

	COMPREPLY=()
	# Bash splits --color=never into three words.
	[ "$word" != = ] || word=
	[ "$before" != = ] || before=${COMP_WORDS[COMP_CWORD - 2]}

	commands=$("$program" --help 2>/dev/null | sed -nE 's/^(Usage:| {6}) laws[a-z-]* \[?([a-z]+).*/\2/p')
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
		if [[ -n ${BASH_REMATCH[5]} && ($before = "${BASH_REMATCH[2]:-${BASH_REMATCH[3]}}" ||
			$before = "${BASH_REMATCH[3]}") ]]; then
			_laws_offer_values "${BASH_REMATCH[3]}" "${BASH_REMATCH[5]}"
			return
		fi
	done < <("$program" ${command:+"$command"} --help 2>/dev/null)

	if [[ $word = -* || -z $commands ]]; then
		_laws_offer "${options[@]}"
		return
	fi
	[ -n "$command" ] || _laws_offer "$commands"
	case ${program##*/}:$command in
	laws:) [ ${#COMPREPLY[@]} != 0 ] || _laws_offer_files ;;
	laws:report | laws:stat | laws:top | laws:compare) _laws_offer_files ;;
	esac
}

complete -F _laws laws laws-exporter laws-rdma
