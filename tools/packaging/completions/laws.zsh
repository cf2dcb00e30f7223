#compdef laws laws-exporter laws-rdma
# SPDX-License-Identifier: GPL-2.0-only
# Commands and options come from each program's --help.

local program=${(Q)words[1]} chosen line name action about MATCH MBEGIN MEND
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
	[[ $line =~ '^(Usage:| {6}) laws[a-z-]* \[?([a-z]+)' ]] && verbs+=($match[2])
done
verbs=(${(u)verbs})
for name in $words[2,CURRENT-1]; do
	((verbs[(Ie)$name])) && chosen=$name && break
done

for line in ${(f)"$($program $chosen --help 2>/dev/null)"}; do
	[[ $line =~ '^  ((-.), )? *(--[a-z-]+)( ([A-Z[][^ ]*))? *(.*)' ]] || continue
	case $match[3] in
	--by) action='(process cgroup device)' ;;
	--color) action='(auto always never)' ;;
	--offload) action='(checksum tso gro jumbo sendfile tls toe rdma)' ;;
	--sweep) action='(gamma sigma alpha)' ;;
	--wait) action='(event poll)' ;;
	--cgroup) action='_path_files -/ -W /sys/fs/cgroup' ;;
	--device) action='_path_files -S "" -W /sys/class/infiniband' ;;
	--link) action=_net_interfaces ;;
	--pid) action='_sequence _pids' ;;
	*) [[ $match[5] = FILE ]] && action=_files || action=' ' ;;
	esac
	about="[${match[6]//(#m)[\]\[]/\\$MATCH}]"
	[[ -z $match[5] ]] || about+=":${${(L)match[5]}//:/\\:}:$action"
	specs+=("*$match[3]${match[5]:+=}$about")
	[[ -z $match[2] ]] || specs+=("*$match[2]${match[5]:+"+"}$about")
done

case $service:$chosen in
laws:) specs+=("*: :{_alternative 'commands:command:($verbs)' 'files:recording:_files'}") ;;
laws-rdma:) specs+=("*:command:($verbs)") ;;
laws:(report|stat|top|compare)) specs+=('*:recording:_files') ;;
laws-rdma:*) specs+=('*:address:_hosts') ;;
*) specs+=('*: :') ;;
esac
_arguments -s $specs
