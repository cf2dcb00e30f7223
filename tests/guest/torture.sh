#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Adds and removes modules, watches, clients, CPUs, devices and processes under load. The default counts are
# small; "make torture" sets larger ones.
# shellcheck source=tests/guest/torture-lib.sh
. "$(dirname "$0")/torture-lib.sh"

: "${LOADS:=2}" "${WATCHES:=4}" "${CLIENTS:=3}" "${HOTPLUGS:=4}" "${CHURNS:=1}" "${FORKS:=16}"
: "${REQUESTS:=300}" "${SEED:=1}"

# Small tables force rows to be reused.
small_tables=(max_processes=64 max_cgroups=16 max_devices=16)

# Both watchers start a new watch by themselves after a reload.
start_watchers() {
	laws stat --json --by process 2 >lines &
	watchers=($!)
	REST=30 check-counters watch >rows &
	watchers+=($!)
	wait_until test -s lines
}

stop_watchers() {
	local pid

	kill "${watchers[@]}"
	for pid in "${watchers[@]}"; do
		wait "$pid"
	done
	add_facts <rows
	expect 'rows > 0 && rises > 0'
}

# watched COMMAND...
watched() {
	start_watchers
	under_load "$@"
	stop_watchers
}

unload() {
	unload_beside_a_reader laws_rdma
	unload_beside_a_reader laws
}

# Half of the unloads happen with every hook attached, and the others at a random moment.
cycle_modules() {
	local cycle

	for ((cycle = 0; cycle < LOADS; cycle++)); do
		if ((cycle % 2)); then
			sleep "0.$((RANDOM % 10))"
		else
			laws --no-sampler -d 0.05 >/dev/null
		fi
		unload
		no_hooks
		insmod "$LAWS_KO" "${small_tables[@]}" ftrace_linger=$((cycle % 3 ? 600 : 0))
		insmod "$LAWS_RDMA_KO"
	done
	note "$LOADS cycles"
}

test_modules_load_and_unload() { watched cycle_modules; }

test_watches_start_and_stop() {
	under_load run 0 cycle-watches 4 "$WATCHES"
	add_facts <out
	expect "watches >= $WATCHES"
	note "$(value watches) watches in $(value rounds) rounds"
	wait_until no_hooks
}

# switch_cpus OPERATIONS: an even number.
switch_cpus() {
	local n cpus=(/sys/devices/system/cpu/cpu[1-9]*/online)

	for ((n = 0; n < $1; n++)); do
		echo $((n % 2)) >"${cpus[n / 2 % ${#cpus[@]}]}" || return
		sleep 0.1
	done
}
export -f switch_cpus

# Half of the operations happen within one measurement, whose time must add up. The others happen
# while hooks are being attached and detached.
hotplug() {
	local half=$((2 * ((HOTPLUGS + 3) / 4)))

	measure -- bash -c "switch_cpus $half"
	expect "cpus < $(nproc)"
	switch_cpus $half &
	while kill -0 $! 2>/dev/null; do
		cycle-watches 2 2 >/dev/null
	done
	wait $!
	note "$((2 * half)) operations"
}

test_cpu_hotplug() { under_load hotplug; }

# visit SEED: a client opens and closes three windows with random details, and leaves in any state.
visit() {
	local n endings=(dump standby unwatch)

	RANDOM=$1
	for n in 1 2 3; do
		printf 'watch %d\ndump\n' $((RANDOM % 8))
		sleep "0.0$((RANDOM % 10))"
		echo "${endings[n < 3 ? 1 : RANDOM % 3]}"
		sleep "0.0$((RANDOM % 10))"
	done | steer-watch
}

# beside_clients COMMAND...: repeats the command while CLIENTS clients visit, three at a time.
beside_clients() {
	local lane n rounds=0 lanes=()

	for lane in 0 1 2; do
		for ((n = lane; n < CLIENTS; n += 3)); do
			visit $((SEED * 100000 + n))
		done >"answers$lane" &
		lanes+=($!)
	done
	until ((rounds++)) && have_exited "${lanes[@]}"; do
		"$@"
	done
	for lane in "${lanes[@]}"; do
		wait "$lane"
	done
	sort answers? | uniq -c | xargs >answered
	expect_text answered "^$((9 * CLIENTS)) OK $"
	note "$CLIENTS clients opened $((3 * CLIENTS)) windows, beside $((rounds - 1)) rounds"
}

# These change the hooks and the CPUs both inside windows and between them.
change_rdma_and_cpus() {
	rmmod laws_rdma
	switch_cpus 2
	insmod "$LAWS_RDMA_KO"
}

test_windows_open_and_close() {
	under_load beside_clients change_rdma_and_cpus
	wait_until no_hooks
}

# Creates a cgroup, a namespace, veths and an RDMA device, and removes each while it is in use.
churn_once() {
	local group=$cgroups/churn$1 device=churn$1

	mkdir "$group"
	ip link add c0 type veth peer name c1
	ip address add 203.0.113.1/24 dev c0
	ip link set c0 up
	ip link set c1 up
	rdma link add "$device" type rxe netdev c0
	REST=10 verbs wait 1000000000 1024 "$device" "$device" &>/dev/null &
	unshare --net bash -ec "echo \$\$ >$group/cgroup.procs
		ip link add n0 type veth peer name n1; ip link set lo up; ip link set n0 up
		exchange pingpong 20 >/dev/null"
	rmdir "$group"
	rdma link delete "$device" &
	kill -KILL %?verbs 2>/dev/null || true
	wait $!
	ip link delete c0
}

churn() {
	local round

	for ((round = 0; round < CHURNS; round++)); do
		churn_once $round
	done
	note "$CHURNS rounds of namespaces, veths, cgroups and rxe links"
}

fork_and_exec() {
	fork-storm "$FORKS" | add_facts
	expect "processes >= $FORKS"
	note "$(value processes) processes"
}

send_random_requests() {
	netlink-fuzz "$SEED" "$REQUESTS" | add_facts
	expect 'accepted > 0 && invalid > 0 && unsupported > 0'
	note "random requests: $(value accepted) accepted, $(value 'invalid + unsupported') refused," \
		"the slowest refusal in $(value 'slowest_refusal_ns / 1000000') ms"
}

disturb() {
	churn
	fork_and_exec
	send_random_requests
}

test_watches_survive_device_churn_a_fork_storm_and_random_requests() { watched disturb; }

count_known_bytes() {
	measure -- bash -c 'exchange pingpong 500'
	expect_exact_bytes
}

test_the_figures_are_exact_afterwards() {
	expect_exact_after_load
	beside_clients count_known_bytes
}
run_last test_the_figures_are_exact_afterwards

start_load
run_tests
