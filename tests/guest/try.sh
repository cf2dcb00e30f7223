#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests that "laws try" restores every setting, refuses what it should, and claims no false effect.
# The link is a bond of two veths. Run it with --icount, which makes waiting free.
# shellcheck source=tests/guest/try-lib.sh
. "$(dirname "$0")/try-lib.sh"

quick=(--link bond0 --no-sampler -d 2)

# start_stream DEVICE [PERIOD_US...]
start_stream() {
	local periods=("${@:2}")

	ip netns exec far stream receive 7300 &
	disown
	stream send 198.51.100.2 7300 16384 "${WRITES:-100000}" 20000 "${periods[@]:-4000}" >/dev/null &
	sender=$!
	disown
	# shellcheck disable=SC2016 # for awk
	wait_until awk '{ exit $1 < 100000 }' /sys/class/net/"$1"/statistics/tx_bytes
}

# make_link [PERIOD_US...]: the bond, with a paced stream to the namespace "far".
make_link() {
	ip netns add far
	defer ip netns delete far
	ip -batch - <<-END
		link add bond0 type bond mode active-backup
		link add port0 master bond0 numrxqueues 3 type veth peer far0 netns far
		link add port1 master bond0 type veth peer far1 netns far
		address add 198.51.100.1/24 dev bond0
		link set bond0 up
	END
	defer remove_link
	ip -n far -batch - <<-END
		link add bond0 type bond mode active-backup
		link set far0 master bond0
		link set far1 master bond0
		address add 198.51.100.2/24 dev bond0
		link set bond0 up
	END
	start_stream bond0 "$@"
}

remove_link() {
	local device

	for device in bond0 port0 port1 renamed; do
		[ ! -e /sys/class/net/$device ] || ip link delete $device
	done
}

# shellcheck disable=SC2120 # the period is optional
make_link_without_tso() {
	make_link "$@"
	ethtool -K port0 tso off
	ethtool -K port1 tso off
	remember_settings bond0 port0 port1
}

# Each device lacks TSO for another reason, and some features are requested but held off by others.
make_awkward_link() {
	make_link
	ethtool -K port0 sg off tx-tcp6-segmentation off tx-udp-segmentation off rx off >/dev/null
	ethtool -K port1 tx off >/dev/null
	ethtool -K bond0 tx-tcp-segmentation off >/dev/null
	echo 64 >/sys/class/net/port0/queues/rx-1/rps_flow_cnt
	remember_settings bond0 port0 port1
}

start_and_wait_for_the_change() {
	start_trial tso --link bond0 -d 8 "$@"
	wait_until tso_is_on port1
}

# The pause lets the guard finish a switch that it has begun.
suspend_if_changed() {
	kill -STOP "$trial"
	sleep 0.05
	tso_is_on port0 && tso_is_on port1 && return
	kill -CONT "$trial"
	return 1
}

# A period can end between any two commands, so a test that needs the change in place stops the trial.
start_and_suspend_with_the_change() {
	start_and_wait_for_the_change
	wait_until suspend_if_changed
}

test_a_trial_shows_its_plan_and_asks() {
	make_link_without_tso
	run 2 laws try tso "${quick[@]}"
	expect_text err 'port0: tso from off to on .*port1: tso from off to on .*nothing was changed; add --yes'
	run 1 laws try tso "${quick[@]}" <<<n
	expect_text err 'Start the trial.*nothing was changed'
	expect_original_settings
	run 0 laws try TSO "${quick[@]}" <<<$' Yes\r'
	cat err out
	expect_text out '^This host does better with TSO.*throughput .*retransmissions .*round-trip time .* ms .*Every setting is as it was'
	expect_original_settings
}

test_keep_leaves_the_change() {
	make_link_without_tso
	run 0 laws try tso "${quick[@]}" --yes --keep --json
	expect_json '.name == "tso" and .outcome == "better" and .kept and (.restored | not) and
		.benefit_low > 0 and .benefit_low < .benefit and .benefit < .benefit_high and .predicted_benefit == null'
	wait_until trial_is_over
	tso_is_on port0
	tso_is_on port1
	run 1 laws try tso "${quick[@]}" --yes
	expect_text err 'TSO is already on for port0, port1'
}

test_a_saved_profile_predicts_the_measured_gain() {
	make_link_without_tso 1000
	run 0 laws try tso "${quick[@]}" --link port0 --yes --json --save profile
	expect_json '.kind == "change_profile" and .offload_share_margin > 0 and
		.settings[0] == {name: "tso", before: "off", after: "on"}' profile
	flatten-json <out >tried
	measure --link port0 --link-speed 400G -d 0.5 --profile profile
	add_facts_as tried_ <tried
	note "measured $(value 'percent(tried_benefit)'); the profile predicts $(value 'percent(offloads_profile_benefit)')"
	expect 'rel_error(1 + offloads_profile_benefit, 1 + tried_benefit) < 0.05'
}

test_a_change_that_may_reset_the_link_needs_permission() {
	make_awkward_link
	run 1 laws try tso "${quick[@]}" --yes
	expect_text err 'changing sg may reset the link of port0, so nothing was changed.*--allow-reset'
	expect_original_settings
}

test_every_recipe_changes_its_settings_and_restores_them() {
	local name wanted

	make_awkward_link
	while read -r name wanted; do
		[[ $name != big_tcp || $(uname -r) != 6.1.* ]] || continue
		run 0 laws try "$name" "${quick[@]}" --yes --allow-reset --json
		jq -r '.settings[] | "\(.device):\(.name)=\(.after)"' out >changed
		expect_text changed "$wanted"
		expect_json '.restored and .pairs >= 4'
		expect_original_settings
	done <<-END
		tso port0:sg=on .*port1:tx-checksum-ip-generic=on bond0:tso=on
		checksum port0:rx-checksum=on port1:tx-checksum-ip-generic=on
		gro port0:gro=on port1:gro=on
		udp_gso port0:tx-udp-segmentation=on port0:sg=on
		big_tcp port0:gso_ipv4_max_size=185000 port0:gro_ipv4_max_size=185000 .*bond0:gso_ipv4_max_size=185000
		flow_steering null:rps_sock_flow_entries=32768 port0:rps_flow_cnt=16384 port0:rps_flow_cnt=16384 port1:
	END
}

test_the_offload_of_a_tunnel_is_tried_on_the_ports_below_it() {
	make_link
	kill $sender
	ip link add vxlan0 up type vxlan id 7 dstport 4789 remote 198.51.100.2 dev bond0
	ip address add 203.0.113.1/24 dev vxlan0
	ip -n far link add vxlan0 up type vxlan id 7 dstport 4789 remote 198.51.100.1 dev bond0
	ip -n far address add 203.0.113.2/24 dev vxlan0
	ip netns exec far stream receive 7301 &
	stream send 203.0.113.2 7301 16384 100000 20000 10000 >/dev/null &
	ethtool -K port0 tx-udp_tnl-segmentation off tx-udp_tnl-csum-segmentation off
	remember_settings bond0 port0 port1 vxlan0
	run 0 laws try tunnel_offload "${quick[@]}" --yes --allow-reset
	expect_text err 'port0: tx-udp_tnl-segmentation from off to on port0: tx-udp_tnl-csum-segmentation'
	expect_text out '^This host does better'
	expect_original_settings
}

test_big_tcp_reaches_a_connection_that_is_already_open() {
	[[ $(uname -r) != 6.1.* ]] || skip "BIG TCP for IPv4 needs Linux 6.3"
	make_link
	kill $sender
	ip netns exec far stream receive 7301 &
	stream send 198.51.100.2 7301 1000000 100000 0 20000 >/dev/null &
	sleep 0.5
	run 0 laws try big_tcp "${quick[@]}" -d 4 --yes --json
	note "$(jq -c .measured.o_ns_per_byte out)"
	expect_json '.measured.o_ns_per_byte.change_high < 0'
}

# kill_trial WAY: most ways leave one of the two processes to restore the settings.
kill_trial() {
	local guard

	guard=$(pgrep -x trial-guard) || guard=
	case $1 in
	group) kill -KILL -- -"$trial" ;;
	guard) kill -KILL "${guard:-$trial}" ;;
	both)
		kill -STOP "$trial"
		kill -KILL ${guard:+"$guard"} "$trial"
		;;
	*) kill -"$1" "$trial" ;;
	esac
	wait "$trial" 2>/dev/null || true
	[ "$1" != both ] || run 0 laws try --restore
}

# kill_at_random COUNT
kill_at_random() {
	local ways=(KILL group both SEGV HUP INT guard) names=(tso checksum gro udp_gso flow_steering) i changed=0

	make_awkward_link
	ulimit -c 0
	RANDOM=18
	for ((i = 0; i < $1; i++)); do
		start_trial "${names[i % 5]}" --link bond0 -d 2 --allow-reset
		sleep "$((450 + RANDOM % 1000))e-3"
		{ ethtool -k port0 && cat /proc/sys/net/core/rps_sock_flow_entries; } >during
		kill_trial "${ways[i % 7]}"
		expect_original_settings
		{ ethtool -k port0 && cat /proc/sys/net/core/rps_sock_flow_entries; } >after
		cmp -s during after || changed=$((changed + 1))
	done
	note "the change was in place just before $changed of $1 kills"
	[ $changed -ge $(($1 / 5)) ] || fail "too few kills came while the change was in place"
}

test_fifty_kills_at_random_moments_leave_every_setting_as_it_was() {
	kill_at_random 50
}

test_the_guard_restores_after_kill_9_of_the_group() {
	make_awkward_link
	start_and_wait_for_the_change --allow-reset --keep
	kill_trial group
	expect_original_settings
}

test_ctrl_c_and_ctrl_z_restore_and_report() {
	local signal

	make_link_without_tso
	for signal in INT TSTP; do
		start_and_wait_for_the_change --keep --json
		kill -$signal "$trial"
		expect_trial_to_exit_with 0
		expect_json '.outcome == "inconclusive" and .restored and .stopped_early'
		expect_original_settings
	done
}

test_a_lost_terminal_restores() {
	make_link_without_tso
	tmux -S socket new-session -d 'laws try tso --link bond0 --no-sampler -d 8'
	defer bash -c 'tmux -S socket kill-server 2>/dev/null || true'
	wait_for_screen 'Start the trial'
	press y Enter
	wait_for_screen 'Pair . of 8, with the change'
	tmux -S socket kill-server
	expect_original_settings
}

test_a_suspended_trial_is_restored_by_its_guard() {
	make_link_without_tso
	start_and_suspend_with_the_change
	expect_original_settings
	kill -CONT "$trial"
	expect_trial_to_exit_with 1
	expect_text err 'laws was suspended.*Every setting is as it was'
	expect_original_settings
}

test_a_second_trial_is_refused() {
	make_link_without_tso
	start_and_wait_for_the_change -d 12
	run 1 laws try gro "${quick[@]}" --yes
	expect_text err "another trial is running, as process $trial;"
	run 1 laws try --restore
	kill "$trial"
	expect_trial_to_exit_with 0
	expect_original_settings
}

test_the_doctor_reports_a_trial_that_was_left_and_restore_undoes_it() {
	make_link_without_tso
	start_and_suspend_with_the_change
	kill -KILL "$(pgrep -x trial-guard)" "$trial"
	expect_trial_to_exit_with 137
	tso_is_on port0
	run 0 laws doctor --json
	expect_json '.checks[] | select(.name == "trial") | .code == "trial_not_restored"'
	run 1 laws try gro "${quick[@]}" --yes
	expect_text err "run 'laws try --restore' first"
	run 1 ip netns exec far laws try --restore
	expect_text err 'the trial ran in the network namespace'

	run 0 laws try --restore
	expect_text out 'trial of tso are restored: port0: tso is off'
	expect_original_settings
	run 0 laws try --restore
	expect_text out 'No trial has left'
	run 0 laws doctor --json
	expect_json '.checks[] | select(.name == "trial") | .status == "ok"'
}

test_a_journal_that_is_damaged_or_from_an_earlier_boot_changes_nothing() {
	make_link_without_tso
	start_and_wait_for_the_change
	cp $journal copy
	kill "$trial"
	expect_trial_to_exit_with 0
	defer rm -f $journal
	ethtool -K port0 tso on
	head -c 300 copy >$journal
	run 1 laws try --restore
	expect_text err 'journal.json is damaged'
	jq '.boot_id = "another"' copy >$journal
	run 0 laws try --restore
	expect_text out 'No trial has left'
	tso_is_on port0
}

test_a_device_that_disappears_is_an_error() {
	make_link_without_tso
	remember_settings port1
	start_and_wait_for_the_change
	ip link delete port0
	expect_trial_to_exit_with 1
	expect_text err 'port0 has disappeared.*The other settings are as they were.*port0 tso off'
	expect_original_settings
}

test_a_device_that_is_renamed_is_an_error_and_is_restored() {
	make_link_without_tso
	remember_settings port1
	start_and_wait_for_the_change
	ip -batch - <<<$'link set port1 down\nlink set port1 name renamed\nlink set renamed up'
	expect_trial_to_exit_with 1
	expect_text err 'port1 was renamed to renamed.*Every setting is as it was'
	remembered=(renamed)
	expect_original_settings
}

test_a_setting_that_someone_else_changes_is_an_error() {
	make_link_without_tso
	start_and_suspend_with_the_change
	ethtool -K port1 tso off
	ethtool -K port0 gro on
	kill -CONT "$trial"
	expect_trial_to_exit_with 1
	expect_text err 'another program or the driver has set tso of port1 to off'
	feature_is generic-receive-offload on port0
	ethtool -K port0 gro off
	expect_original_settings
}

# A VLAN accepts a request for checksum offload, but lacks it while the device below it does.
test_a_setting_that_the_driver_ignores_is_an_error() {
	ip netns add far
	defer ip netns delete far
	modprobe 8021q
	ip -n far -batch - <<-END
		link add near up type veth peer far0
		link set far0 up
		link add link near name port0 netns 1 type vlan id 7
		link add link far0 name far7 up type vlan id 7
		address add 198.51.100.2/24 dev far7
	END
	defer remove_link
	ip netns exec far ethtool -K near tx off >/dev/null
	ip address add 198.51.100.1/24 dev port0
	ip link set port0 up
	start_stream port0
	remember_settings port0
	run 1 laws try checksum "${quick[@]}" --link port0 --yes --allow-reset
	expect_text err 'the driver ignores the request to set tx-checksum-ip-generic of port0 to on.*Every setting is as it was'
	expect_original_settings
	run 1 laws try hw_gro "${quick[@]}" --link port0 --yes --allow-reset
	expect_text err 'the driver of port0 has no setting for GRO in hardware'
}

test_a_trial_needs_permission_and_traffic() {
	make_link_without_tso
	run 4 setpriv --bounding-set -net_admin laws try tso "${quick[@]}" --yes
	expect_text err "needs CAP_NET_ADMIN; run 'laws try' as root"
	run 4 setpriv --bounding-set -net_admin laws try --restore
	run 4 unshare -m bash -c 'mount -o remount,bind,ro /run && exec "$@"' - laws try tso "${quick[@]}" --yes
	expect_text err 'cannot write /run/laws-try'
	run 4 unshare -m bash -c 'mount -o remount,bind,ro /sys && exec "$@"' - laws try flow_steering "${quick[@]}" --yes
	expect_text err 'not permitted to change rps_flow_cnt of port0.*Every setting is as it was'
	kill $sender
	run 1 laws try tso "${quick[@]}" --yes
	expect_text err 'too little traffic'
	expect_original_settings
}

# drop_large_packets [CHANCE]: the far end loses packets that only TSO makes, as a faulty NIC would.
drop_large_packets() {
	ip netns exec far tc qdisc add dev far0 ingress
	ip netns exec far tc filter add dev far0 ingress basic match 'meta(pkt_len gt 2000)' action "$@"
}

test_a_change_that_stalls_the_traffic_is_stopped_at_once() {
	local started

	make_link_without_tso
	drop_large_packets drop
	started=$SECONDS
	run 0 laws try tso --link bond0 --no-sampler -d 60 --yes --keep --json
	note "after $((SECONDS - started)) of 65 s: $(jq -r .verdict out)"
	expect_json '.outcome == "worse" and .stopped_early and .restored and .pairs == 0'
	expect_original_settings
}

test_a_change_that_loses_a_few_packets_is_stopped_early() {
	make_link_without_tso
	drop_large_packets pass random determ drop 40
	run 1 laws try tso --link bond0 --no-sampler -d 20 --yes --json --save profile
	note "after $(jq -r '"\(.pairs) of \(.planned_pairs) pairs: \(.verdict)"' out)"
	expect_json '.outcome == "worse" and .reason == "retransmissions" and .stopped_early and .restored'
	expect_not_created profile
	expect_original_settings
}

# The traffic is all TCP, so UDP segmentation does nothing.
test_twenty_trials_of_a_change_that_does_nothing_claim_at_most_two_effects() {
	local i

	RANDOM=18
	# shellcheck disable=SC2046 # one word per phase
	WRITES=50 make_link $(drifting_periods 2000 2000)
	ethtool -K port0 tx-udp-segmentation off
	ethtool -K port1 tx-udp-segmentation off
	for ((i = 0; i < 20; i++)); do
		run 0 laws try udp_gso "${quick[@]}" --yes --allow-reset --json
		cat out >>trials
	done
	jq -s '{claims: map(select(.outcome != "inconclusive")) | length, complete: map(select(.pairs == 8)) | length,
		excluding_zero: map(select(.benefit_low > 0 or .benefit_high < 0)) | length,
		median_width: (map(.benefit_high - .benefit_low) | sort[10])}' trials >out
	note "$(jq -c . out)"
	expect_json '.claims <= 2 and .complete >= 18'
}

for name in $(compgen -A function test_); do
	[[ $name =~ kill_9_of_the_group ]] || slow "$name"
done

WAIT_LIMIT=30
modprobe bonding max_bonds=0
modprobe veth
watch_throughout
run_tests
