# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The plan of "make torture".

counts=()
for count in LOADS=200 WATCHES=1000 CLIENTS=300 HOTPLUGS=100 CHURNS=20 FORKS=1000 REQUESTS=10000 SEED=1; do
	name=${count%=*}
	counts+=(--env "$name=${!name:-${count#*=}}")
done

# Expedited grace periods save hours. They also free memory sooner, which exposes a use after free.
torture() {
	guest "$@" --timeout 36000 --append "preempt=full rcupdate.rcu_expedited=1"
}

# Only CPUs that run in parallel can meet in the middle of a hook.
for kernel in debug 6.1 6.12 6.12-rt; do
	torture $kernel "torture" --cpus 2 --parallel "${counts[@]}"
done

# With --icount, timer ticks take a fifth of the work, and no timeout depends on this machine's
# speed.
torture debug "torture" --cpus 2 --icount "${counts[@]}"
torture debug "fault-injection" --cpus 1 --icount --env STRIDE="${STRIDE:-1}"
torture debug "siw" --cpus 2 --icount
