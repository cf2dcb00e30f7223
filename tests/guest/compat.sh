#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What the last release offers with the modules loaded. tests/host/compat.sh checks the rest.

# The helpers load laws_rdma.ko from the folder of LAWS_KO, so another release's is chosen first.
if [ -n "${COMPAT_MODULES:-}" ] && [ -e /.laws-vm ]; then
	rmmod laws_rdma 2>/dev/null
	LAWS_KO=$COMPAT_MODULES/laws.ko
	rmmod laws && insmod "$LAWS_KO" || exit
fi
# shellcheck source=tests/guest/rdma-lib.sh
. "$(dirname "$0")/rdma-lib.sh"
# shellcheck source=tests/compat/lib.sh
. "$root/tests/compat/lib.sh"

# Prints each parameter's type and present value.
describe_parameters() {
	local name type

	modinfo -p "$LAWS_KO" | sed -nE 's/^([a-z_]+):.*\(([a-z]+)\)$/\1 \2/p' | while read -r name type; do
		echo "$name type=$type"
		echo "$name default=$(<"/sys/module/laws/parameters/$name")"
	done
}

test_the_modules_keep_their_parameters() {
	local limits=(max_{blocked,sockets,processes,cgroups,devices}) name

	describe_parameters | expect_released parameters
	rmmod laws_rdma
	reload "${limits[@]/%/=16}" ftrace_linger=16
	for name in "${limits[@]}" ftrace_linger; do
		[ "$(<"/sys/module/laws/parameters/$name")" = 16 ] || fail "$name was not set"
	done
	reload
	insmod "$LAWS_RDMA_KO"
}

test_replies_keep_their_attributes() {
	netlink-layout bash -c '(in_cgroup web exchange bulk 10) >/dev/null; kernel_client send 10 4096' |
		expect_released netlink
}

test_the_client_counts_exactly_with_the_module() {
	measure --by process -- bash -c '(in_cgroup web exchange bulk 20); kernel_client send 10 4096'
	expect_exact_bytes
	expect_rows_add_up
	expect 'payload_bytes_rdma_tx == 10 * 4096' 'a_ns_per_byte > 0 && o_ns_per_byte > 0' \
		'!warns("missing_hooks")'
}

test_live_commands_keep_their_json_and_statuses() {
	run 0 laws doctor --json --link lo -o doctor.out
	run 0 laws record --json --no-sampler --budget 100 -o file -- exchange bulk 20
	grep '^{' out >record.out
	run 4 setpriv --bounding-set -net_admin laws stat 0.1 1
	run 0 laws record --no-module --calibrate -d 0.1 -o sampled
	{
		describe_json key_types doctor.out
		describe_json codes doctor.out | grep '^name '
		# Which values are known depends on the traffic, so the host's suite checks their types.
		describe_json key_types record.out | sed -n '/^record /{s/:.*//;p}'
	} | expect_released json-keys-live
}

has_every_metric() {
	cp laws.prom metrics 2>/dev/null && grep -q ^laws_sigma metrics &&
		grep -q 'cgroup="/web"' metrics && grep -q ^laws_warning_info metrics
}

# Prints each metric's type and labels, and the values of the labels that queries match on.
describe_metrics() {
	awk '$2 == "TYPE" { print $3, $4 }
		/^laws_.*\{/ {
			count = split($0, words, /[{}]|="|",?/)
			for (i = 2; i < count - 1; i += 2) {
				print words[1], words[i]
				if (words[i] !~ /^(version|code|link|cgroup)$/ || words[i + 1] == "(other)")
					print words[1], words[i] "=" words[i + 1]
			}
		}' metrics
}

test_the_exporter_keeps_its_metrics() {
	local exporter

	laws-exporter --textfile laws.prom --budget 100 -i 1 --link lo --link-speed 10000G 2>log &
	exporter=$!
	wait_until grep -qs '^laws_up 1' laws.prom
	kernel_client send 10 4096
	(in_cgroup web exchange bulk 1000000000) >/dev/null &
	wait_until has_every_metric
	kill $! "$exporter"
	wait "$exporter"
	describe_metrics | expect_released metrics
}

test_laws_rdma_keeps_its_json() {
	local client=(timeout 120 laws-rdma --device rxe0 --json) peer

	mkfifo ready
	laws-rdma serve 198.51.100.2:0 >ready &
	read -r peer <ready
	[[ $peer =~ 198\.51\.100\.2:[0-9]+ ]] || fail "the server said: $peer"
	peer=${BASH_REMATCH[0]}
	"${client[@]}" lop "$peer" --peers 3 --rounds 3 --save timings.out >/dev/null
	"${client[@]}" barrier "$peer" --peers 2 --rounds 3 >barrier.out
	"${client[@]}" profile "$peer" --peers 3 --rounds 3 -d 10ms --max-size 64 -o rdma-profile.out >profile.out
	# Which values are known varies from run to run, so a null counts as a number, except in the
	# two keys of other types that can be null.
	describe_json key_types ./*.out |
		sed -E '/:/!s/$/:number/; s/ (never|ucx_rndv_thresh):.*/ \1/' | expect_released json-keys-rdma
}

run_tests
