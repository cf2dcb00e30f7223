#compdef laws laws-exporter laws-rdma
# SPDX-License-Identifier: GPL-2.0-only
# The commands, the options and their values are read from --help, so a new one needs no change here.

local program=${(Q)words[1]} chosen changes help line name action about MATCH MBEGIN MEND
local -a verbs specs match mbegin mend
local -i dashes=${words[(i)--]}
local PATH=$PATH:/usr/local/sbin:/usr/sbin

if ((dashes < CURRENT)); then
	shift $dashes words
	((CURRENT -= dashes))
	_normal
	return
fi

for line in ${(f)"$($program --help 2>/dev/null)"}; do
	[[ $line =~ '^  ([a-z][a-z-]*)' ]] && verbs+=($match[1])
done
for name in $words[2,CURRENT-1]; do
	((verbs[(Ie)$name])) && chosen=$name && break
done

# Join each wrapped entry of --help into one line.
help=$($program $chosen --help 2>/dev/null)
help=${help//$'\n'                        / }

for line in ${(f)help}; do
	[[ $line != '  try '* ]] || changes=${line##*choose from: }
	[[ $line =~ '^  ((-.), )?(--[a-z-]+)( ([A-Z][^ ]*))? *(.*)' ]] || continue
	case $match[3] in
	--cgroup) action='_path_files -/ -W /sys/fs/cgroup' ;;
	--device) action='_path_files -S "" -W /sys/class/infiniband' ;;
	--link) action=_net_interfaces ;;
	--pid) action='_sequence _pids' ;;
	*) [[ $match[5] = FILE ]] && action=_files || action=' ' ;;
	esac
	[[ $line != *'choose from: '* ]] || action="(${${line##*choose from: }//,/})"
	about="[${${match[6]%; choose from: *}//(#m)[\]\[]/\\$MATCH}]"
	[[ -z $match[5] ]] || about+=":${${(L)match[5]}//:/\\:}:$action"
	specs+=("*$match[3]${match[5]:+=}$about")
	[[ -z $match[2] ]] || specs+=("*$match[2]${match[5]:+"+"}$about")
done

case $service:$chosen in
laws:) specs+=("*: :{_alternative 'commands:command:($verbs)' 'files:recording:_files'}") ;;
laws-rdma:) specs+=("*:command:($verbs)") ;;
laws:(report|stat|top|compare)) specs+=('*:recording:_files') ;;
laws:try) specs+=("*:change:(${changes//,/})") ;;
laws:stacks) specs+=('*:folded stacks:_files') ;;
laws-rdma:*) specs+=('*:address:_hosts') ;;
*) specs+=('*: :') ;;
esac
_arguments -s $specs
