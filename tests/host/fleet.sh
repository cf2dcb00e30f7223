#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Reports on several recordings. Where a figure is checked, the card is one that removes half of the
# network overhead (45% at its low estimate), so that the right answer can be worked out by hand.
# shellcheck source=tests/host/lib.sh
. "$(dirname "$0")/lib.sh"

half=(--offload-share 50%)

# host FILE [NAME=VALUE...]: by default, 3 ns of a and 1.5 ns of o per byte, and a link with room.
host() {
	mkdir -p "$(dirname "$1")"
	fake-recording "$1" intervals=24 speed=800e9 "${@:2}"
}

# A busy host without traffic, on which there can be no decision.
unknown_host() {
	host "$1" peak=0 background="$2"
}

test_hosts_are_grouped_by_their_tier_or_else_by_their_folder() {
	host web/1
	host misc/1 tier=Web
	host misc/2
	host db/monday/1
	host cache/monday/1
	run 0 laws web/1 misc/1 ./misc/../misc/2 db/monday/1 cache/monday/1 --json
	expect_json '(.tiers | map({(.name): .hosts}) | add) == {web: 2, misc: 1, "db/monday": 1, "cache/monday": 1}
		and (.hosts | map(.tier)) == ["web", "Web", "misc", "db/monday", "cache/monday"]
		and .total.servers == 5'
}

test_a_tier_of_like_hosts_gets_the_decision_of_one() {
	host web/1 samples=100 tls=0.7 tso=0
	ln web/1 web/2
	ln web/1 web/3
	run 0 laws web/1 --json --servers 90 --target-load 60% --server-cost 8000
	mv out one
	run 0 laws web/* --json --servers 90 --target-load 60% --server-cost 8000
	jq --slurpfile one one '{tier: .tiers[0], one: $one[0]}
		| walk(if type == "number" then . * 1e6 | round else . end)' out >both
	mv both out
	expect_json '.one.decision.card == "tls" and .one.decision.free_changes == ["tso"]
		and (.tier.decision | del(.message, .free_cpus_freed)) == (.one.decision | del(.message, .free_cpus_freed))
		and (.tier.decision | keys) == (.one.decision | keys)
		and (.tier.decision.free_cpus_freed / .one.decision.free_cpus_freed | near(3; 0.001))
		and (.tier.cards | map(keys)) == (.one.cards | map(keys))
		and (.tier.cards | map([.name, .benefit_low, .benefit, .benefit_high]))
			== (.one.cards | map([.name, .benefit_low, .benefit, .benefit_high]))'
}

# With equal traffic, the hosts use 2 and 6 units of CPU time, of which the card saves 0.75 and 0.25.
# The mean of their own gains, 60% and 4%, would be 32%.
test_hosts_are_weighed_by_their_busy_cpus() {
	host web/small a=0.5 o=1.5
	host web/large a=5.5 o=0.5
	run 0 laws web/* "${half[@]}" --json
	expect_json '.tiers[0] | .decision.purchase == "trial" and .decision.card == "custom"
		and (.cards[0].benefit | near(8 / 7 - 1; 0.005)) and (.cards[0].benefit_low | near(8 / 7.1 - 1; 0.005))'
	run 0 laws web/* "${half[@]}" --json --server-cost 1000 --card-price 200
	expect_json '.tiers[0].decision.purchase == "no" and .hosts[0].decision.purchase == "trial"'
}

test_a_host_whose_link_is_the_limit_gains_nothing() {
	host web/free
	host web/full speed=17e9
	run 0 laws web/* "${half[@]}" --json
	expect_json '.hosts[0].decision.purchase == "trial" and .hosts[1].decision.reason == "link"
		and (.tiers[0] | .blocked_hosts == 1 and .decision.purchase == "no"
			and (.cards[0].benefit | near(9 / 8.25 - 1; 0.005)))'
	run 0 laws web/* "${half[@]}"
	expect_text out '^web: do not buy .*On 1 of the 2 hosts, the link is the limit'
}

test_unknown_hosts_are_named_and_never_make_an_answer_confident() {
	host gains a=0.5 o=1.5
	host no-gain a=5.5 o=0.1
	unknown_host large 6
	unknown_host small 2
	ln no-gain no-gain-2
	ln no-gain no-gain-3

	run 0 laws gains small "${half[@]}" --json
	expect_json '.tiers[0] | .decision.purchase == "trial"
		and .unknown_hosts == [{host: "invented", file: "small", reason: "little_traffic"}]
		and (.decision.message | test("gaining nothing: invented \\(small\\)"))'
	run 0 laws gains large "${half[@]}" --json
	expect_json '.tiers[0].decision.purchase == "unknown" and .tiers[0].cards == [] and .total.undecided_tiers == 1'

	# "Do not buy" stands only if no gain on the unknown host could change it.
	run 0 laws no-gain small "${half[@]}" --json
	expect_json '.tiers[0].decision.purchase == "unknown"'
	run 0 laws no-gain* small "${half[@]}" --json
	expect_json '.tiers[0].decision.purchase == "no"'
}

# At its low estimate the card leaves (2 - 0.45 × 1.5) / 2 of the 201 web servers, which is 133.2.
test_servers_are_shared_among_the_tiers_and_added_up() {
	host web/1 a=0.5 o=1.5
	host db/1 a=5.5 o=0.1
	ln web/1 web/2
	run 0 laws db/1 web/* "${half[@]}" --servers 301 --server-cost 1000 --card-price 50 --json
	expect_json '[.tiers[] | [.name, .decision.servers]] == [["web", 201], ["db", 100]]
		and (.total | .servers == 301 and .cards_high == 134 and .servers_with_card_high == 234
			and .net_saving_low == 67 * 1000 - 134 * 50)
		and all(.hosts[]; .decision.servers == null)'
	expect_usage_error 'less than the number of recordings' db/1 web/* --servers 2
}

test_the_text_leads_with_the_decisions_and_lists_every_host_on_request() {
	local n

	host web/0 samples=100 tls=0.7 tso=0
	unknown_host batch/0 8
	for n in {1..29}; do ln web/0 "web/$n"; done
	run 0 laws batch/0 web/*
	expect_text out '^web: trial a card \(30 recordings\) +First, at no cost: use TSO on every host.*ethtool.*TLS.*batch: undecided.*In total.* 31 servers.*lists all 31'
	expect_no_text out '[a-z]_[a-z]'
	[ "$(grep -c ' web/[0-9]*$' out)" = 5 ]
	run 0 laws batch/0 web/* --verbose
	[ "$(grep -c ' web/[0-9]*$' out)" = 30 ]
	expect_no_text out '[a-z]_[a-z]'
}

test_each_host_is_reported_as_it_would_be_alone() {
	local options

	host one samples=100 tls=0.7 tso=0
	host two a=1
	for options in '--by cgroup --offload tso' '--cgroup web1.service --card rdma --allow rdma' \
		'--from +60s --to -60s --link-speed 40G --cpus 0-3' '--nic-rate 10G --server-cost 9k --card-price 300'; do
		# shellcheck disable=SC2086 # several words
		{
			laws one $options --json | jq 'del(.schema, .hooks, .tier)' >alone
			laws two one $options --json | jq '.hosts[] | select(.recording.file == "one") | del(.tier)' >among
		}
		grep -q gamma alone
		cmp alone among
	done
	run 0 laws one two --by cgroup --offload tso
	expect_text out 'By itself, TSO would free .* on 1 of the 2 hosts.*\(two\).*web1.service.*no prediction for tso.*\(one\).*web1.service.*About TSO'
}

test_a_profile_applies_to_every_host() {
	host old o=2 a=0.5
	host new o=1 a=0.5
	host tso-off o=2 a=0.5 tso=0
	host web/1 o=2 a=2
	host web/2 o=2 a=4
	laws compare old new --save card >/dev/null
	laws compare tso-off new --save setting >/dev/null
	run 0 laws web/* --profile card --json
	expect_json '.tiers[0] | .decision.purchase == "buy" and .decision.card == "profile"
		and (.cards[0].benefit | near(10 / 8 - 1; 0.005))'
	unknown_host web/3 2
	run 0 laws web/* --profile card --json
	expect_json '.tiers[0].decision.purchase == "trial"'
	run 0 laws web/[12] --profile setting
	expect_text out "By itself, the profiled change would free .* by \+25%"
}

test_csv_has_one_header_and_a_line_for_each_host_or_owner() {
	host web/1 a=1
	host web/2 tier='=db, "old"'
	run 0 laws web/* "${half[@]}" --csv
	[ "$(wc -l <out)" = 3 ]
	expect_text out "^local_time,.*,purchase,card,tier,file.*,trial,custom,web,web/1.*,\"'=db, \"\"old\"\"\",web/2"
	run 0 laws web/1 --csv
	[ "$(wc -l <out)" = 2 ]
	run 0 laws web/* --csv --by cgroup
	[ "$(grep -c 'web1.service.*,web/[12]' out)" = 2 ]
	[ "$(grep -c ^local_time out)" = 1 ]
}

test_the_name_of_a_tier_stays_text() {
	host 1 tier=$'</script><b>\033[2J\n%s\xce'
	host $'a\033[1mb/2'
	run 0 laws 1 a*/2 --verbose --html page
	expect_text out '</script><b>\\x1b\[2J\\x0a%s\\xce: '
	expect_no_text out $'\033'
	expect_no_text page $'\033|</script><b>'
	run 0 laws 1 a*/2 --json
	expect_json '[.tiers[].name] == ["</script><b>\\x1b[2J\\x0a%s\\xce", "a\\x1b[1mb"]'
	expect_usage_error 'name a tier' record -o file --tier ' '
	expect_usage_error 'at most 64 bytes' record -o file --tier "$(printf '%065d' 0)"
}

test_failures_are_named_and_the_rest_is_still_judged() {
	host 1
	seq 1000 >text
	run 1 laws 1 text --json
	expect_json '.total.skipped_recordings == 1 and .tiers[0].hosts == 1 and (.total.message | test("leaves out 1"))'
	TMPDIR=$PWD/missing run 1 laws 1 1 --json
	expect_text err 'temporary file in .*missing.*set TMPDIR'
	expect_empty out
}

run_tests
