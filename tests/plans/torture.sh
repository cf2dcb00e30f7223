# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The plan of "make torture".

# Expedited grace periods save hours. They also free memory sooner, which exposes a use after free.
# With --icount, timer ticks take a fifth of the work, and no timeout depends on this machine's
# speed.
debug() {
	guest debug "$@" --icount --timeout 36000 --append "preempt=full rcupdate.rcu_expedited=1"
}

debug "torture" --cpus 2 --env LOADS="${LOADS:-200}" --env WATCHES="${WATCHES:-1000}" \
	--env HOTPLUGS="${HOTPLUGS:-100}" --env CHURNS="${CHURNS:-20}" --env FORKS="${FORKS:-1000}" \
	--env REQUESTS="${REQUESTS:-10000}" --env SEED="${SEED:-1}"
debug "fault-injection" --cpus 1 --env STRIDE="${STRIDE:-1}"
debug "siw" --cpus 2
