# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Helpers for the suites that test accounting by process, cgroup and device.

# shellcheck source=tests/guest/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

workloads=$(dirname "$(command -v transfer)")
export cgroups=/sys/fs/cgroup workloads
if [ ! -e $cgroups/cgroup.procs ]; then
	mount -t cgroup2 cgroup2 $cgroups && echo '+cpu +cpuset' >$cgroups/cgroup.subtree_control || exit
fi

# in_cgroup CGROUP COMMAND...: the command replaces this shell, so run it in a subshell or with &.
in_cgroup() {
	mkdir -p "$cgroups/$1"
	echo $BASHPID >"$cgroups/$1/cgroup.procs"
	shift
	exec "$@"
}
export -f in_cgroup

# start_service CGROUP [COMMAND...]: a service that would use all the CPU time that it can get.
start_service() {
	(in_cgroup "$@" exchange bulk 100000000) &
	service=$!
	wait_until grep -qs exchange /proc/$service/comm
}

cpu_hog() {
	in_cgroup hog awk 'BEGIN { while (1) ; }'
}

# add_row NAME [PREFIX]: adds the keys of that row to the facts, by default as row_KEY.
add_row() {
	awk -v from="rows_$1_" -v to="${2:-row_}" 'index($0, from) == 1 { print to substr($0, length(from) + 1) }' flat >found
	[ -s found ] || fail "no row is called '$1', only: $(sed -n 's/^rows_.*_name=//p' flat | head -50)"
	add_facts <found
}

# For each state's time and each count, the sum over the rows must equal the host's figure.
expect_rows_add_up() {
	awk -F= '
		!match($1, /(time_ns_[a-z_]+|(payload_bytes|calls)_(tcp|udp)_[tr]x)$/) || /local_time_ns_|=null$/ { next }
		/^rows_/ { rows[substr($1, RSTART)] += $NF; next }
		RSTART == 1 { host[$1] = $2 }
		END {
			for (key in host) {
				error = host[key] ? rows[key] / host[key] - 1 : rows[key]
				if (error * error > worst * worst)
					worst = error
				compared++
			}
			printf "worst_sum=%.9f\nsums=%d\n", worst, compared
		}' flat | add_facts
	expect 'sums >= 14' 'abs(worst_sum) < 0.001'
}

# start_outside ARGUMENT...: runs socket-load at the NIC's other end until the test or suite ends.
start_outside() {
	local pid

	# shellcheck disable=SC2016 # for the peer's shell
	pid=$(peer bash -c 'read -r _ < <(exec "$0" "$@" 2>/dev/null) && echo $!' \
		"$workloads/socket-load" "$@") || exit
	defer peer kill "$pid"
}

# measure_file FILE [OPTION...]: like measure, for a recording.
measure_file() {
	: >facts
	run 0 laws report --json -o report.json "$@"
	add_report report.json
}
