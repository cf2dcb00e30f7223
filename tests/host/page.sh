#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests the HTML report in a real browser.
# shellcheck disable=SC2016 # the dollar signs are for jq, or are prices
# shellcheck source=tests/host/lib.sh
. "$(dirname "$0")/lib.sh"

browse() {
	local options=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --user-data-dir="$PWD/browser")

	# Chromium does not start as root with its sandbox on.
	[ "$(id -u)" != 0 ] || options+=(--no-sandbox)
	timeout 120 chromium "${options[@]}" "$@" 2>browser.log
}

# drive PAGE STEP...: each step sets some inputs, as in "alpha=2,speed-slider=150". For each, prints
# the page's state as a line of JSON.
drive() {
	local page=$1
	shift

	{
		sed "s|</body></html>||" "$page"
		echo "<script data-steps='$*'>"
		cat "$root/tests/host/drive.js"
		echo '</script>'
	} >driven.html
	browse --dump-dom "file://$PWD/driven.html" | sed -n 's/^STATE //p' | sed 's/&lt;/</g; s/&gt;/>/g' >states
	[ "$(wc -l <states)" = $# ] || fail "the page did not run: $(tail -n 5 browser.log)"
}

# The result in each state must equal that of "laws model" for the same inputs. The link speed
# scales sigma.
expect_the_model() {
	local state arguments

	while read -r state; do
		read -r -a arguments < <(jq -r --argjson at "${1:-null}" '.inputs | "--alpha \(.alpha) --beta \(.beta)" +
			" --offload-share \(.share) --gamma \(.gamma // $at.gamma)" +
			" --sigma \(.sigma // $at.sigma * $at.gbit / .speed)"' <<<"$state")
		run 0 laws model --json "${arguments[@]}"
		expect_json "$state as \$page | (.benefit - \$page.benefit | fabs) < 1e-9
			and .limit_before == \$page.before and .limit_after == \$page.after"
	done <states
	has_lines states 1
}

# Every state fits a phone, and has no code such as hw_gro or not_saturated.
expect_readable() {
	jq -s . states >out
	expect_json 'length > 0 and all(.[]; .width <= 360 and .errors == 0 and (.text | test("[a-z]_[a-z]|NaN|nan|undefined") | not))'
}

# figures_in PAGE: the figures as laws wrote them, before any script ran.
figures_in() {
	grep -o 'data-show="[A-Za-z]*">[^<]*' "$1" | jq -Rsc 'split("\n") | map(capture("\"(?<key>.*)\">(?<text>.*)") | [.key, .text])'
}

# expect_the_decision "ARGUMENTS" PRICES...: each of PRICES is SERVERS/LOAD/SERVER-COST/CARD-PRICE, and
# any of those may be empty. Typed into the page, they must give the decisions of "laws --json" with the
# same options, and the figures of the page that laws writes for them. Prices can reorder a fleet's tiers.
expect_the_decision() {
	local arguments prices steps=() servers load server card n

	read -r -a arguments <<<"$1"
	shift
	laws "${arguments[@]}" --json --html page.html >first.json
	for prices; do
		IFS=/ read -r servers load server card <<<"$prices"
		n=${#steps[@]}
		laws "${arguments[@]}" --json --html "$n.html" ${servers:+--servers "$servers"} \
			${load:+--target-load "$load%"} ${server:+--server-cost "$server"} ${card:+--card-price "$card"} >"$n.json"
		servers=$(jq -r --arg typed "${servers//,/%2C}" --slurpfile first first.json '(.tiers // [] | INDEX(.name)) as $now
			| if .tiers then $first[0].tiers | to_entries | map("servers-\(.key)=\($now[.value.name].decision.servers)") | join(",")
			else "servers-0=\($typed)" end' "$n.json")
		steps+=("$servers,target-load=$load,server-cost=${server//,/%2C},card-price=${card//,/%2C}")
	done
	drive page.html "${steps[@]}"
	for n in "${!steps[@]}"; do
		jq --argjson page "$(sed -n "$((n + 1))p" states | jq -c 'del(.text)')" --argjson written "$(figures_in "$n.html")" '
			def figures: map(select(.[0] != "reason")) | sort;
			{problem: $page.problem, purchases: [$page.purchases, [.decision // .tiers[].decision | .purchase]] | map(sort),
			figures: [$page.figures, $written] | map(figures),
			saving: [((.total // .decision) | select(.cards_high != 0) | [.net_saving_low, .net_saving_high] | map(values | round) | unique) // [],
				[$page.figures | map(select(.[0] == "netSaving"))[0][1] | gsub(","; "") | gsub("−"; "-") | scan("-?[0-9]+") | tonumber]]}' \
			"$n.json" >both
		expect_json '.problem == "" and all(.purchases, .figures, .saving; .[0] == .[1])' both
	done
	expect_readable
}

# marginal_price ARGUMENT...: at this price, for a server that costs 100,000, the best card is marginal.
marginal_price() {
	laws "$@" --json | jq '[.cards[]] | max_by(.benefit) | (.benefit_low + .benefit) * 50000 | round'
}

unpack() {
	xz -dc "$root/tests/compat/released/inputs/$1.laws.xz" >"$1"
}

test_edited_prices_give_the_decision_of_laws() {
	unpack tso-off
	printf 'name = cheap\noffloads = toe\nprice = 100\n' >cheap.card
	printf 'name = dear\noffloads = rdma\nprice = 9000\n' >dear.card
	expect_the_decision 'tso-off --allow toe,rdma --card cheap.card --card dear.card --card dpu' \
		/// 200/// 1,200/60/12k/ '40/75/$1,000/' 7/100/2500.50/99,5 500/45/100k/ 500/45/1000/1M \
		500/45/2000/ //1000/50 "500/45/100k/$(marginal_price tso-off --allow rdma)"
	expect_json '([.[].purchases[0]] | unique) == ["marginal", "no", "trial"]
		and ([.[].text | scan("Fitting [^.]* would")] | unique | length) > 1
		and (.[0].text | test("Make the free changes.*ethtool -K eth0 tso on.*Your servers.*What each step.*per packet.*LAWS"; "p"))'
}

test_a_measured_card_is_bought_until_it_costs_too_much() {
	fake-recording before intervals=60 o=2 noise=0.1 speed=800e9
	fake-recording after intervals=60 o=1 noise=0.1 speed=800e9
	laws compare before after --save profile >/dev/null
	expect_the_decision 'before --profile profile' 100k/60/100k/{10k,"$(marginal_price before --profile profile)",40k}
	expect_json '[.[].purchases[0]] == ["buy", "marginal", "no"]'
}

test_prices_that_make_no_sense_are_refused() {
	unpack tso-on
	run 0 laws tso-on --allow toe --servers 100 --server-cost 5000 --html page.html
	drive page.html servers-0=100 servers-0={0,-3,2.5,many,1e99,20000000,1%2C2%2C3} servers-0=100,target-load={0,0.6,101,0x10} \
		target-load=,server-cost={-1,0,1.200,14%2C881k,5%20or%206,%3Cb%3E} card-price=500,server-cost= \
		card-price=500%20EUR,server-cost=%245000 server-cost=%C2%A05%20000%20USD,card-price=,target-load=
	jq -s . states >out
	expect_json '.[0] as $good | $good.problem == "" and last.problem == "" and all(.[]; .figures == $good.figures and .bold == 0)
		and all(.[1:-1][]; .problem | test("^(Servers|Target load|Cost of a server|Price of a card).*: .* not been updated"))'
}

test_the_decision_is_readable_without_scripts() {
	unpack tso-off
	run 0 laws tso-off --allow toe --servers 100 --server-cost 5000 --json --html page.html
	sed '/<script/,$d; 1,/<body>/d; s/<[^>]*>//g' page.html >text
	jq -r '.decision.message | split(". ")[0, 1]' out | while read -r sentence; do grep -qF "$sentence" text; done
	tr -d , <text | grep -qF "$(jq -r '.decision | "\(.net_saving_low) to \(.net_saving_high)"' out)"
}

test_the_sliders_of_a_report_agree_with_laws_model() {
	fake-recording day a=2 o=2 speed=100e9 noise=0.1
	run 0 laws day --json --html page.html
	jq -c '{gamma, sigma, gbit: 100}' out >measured
	drive page.html speed=100 alpha=1.5 alpha=3,beta=0.8 share=0.4 speed=25 \
		speed-slider=170,alpha-slider=120 alpha-slider=0,share-slider=150,beta-slider=30
	expect_the_model "$(<measured)"
	jq -s . states >out
	expect_json '([.[].after] | unique) == ["host", "network", "nic"] and ([.[].here] | unique | length) > 3
		and all(.[]; .pictures == 4 and .marks == 4 and .errors == 0)
		and (.[0].text | test("^Should we buy an offload NIC for invented.*Undecided.*you are here"; "p"))'
	expect_readable

	expect_no_text page.html '(src|href)=|url\(|@import'
	browse --print-to-pdf=page.pdf "file://$PWD/page.html"
	pages=$(grep -ac '/Type /Page$' page.pdf)
	[ "$pages" -le 3 ]
}

test_the_page_of_laws_model_has_its_curves() {
	run 0 laws model --gamma 1.8 --sigma 1.5 --alpha 2 --html page.html
	drive page.html alpha=2 gamma=0.2,sigma=0.1 sigma-slider=150,share=0
	expect_the_model
	jq -s . states >out
	expect_json 'all(.[]; .pictures == 3 and .errors == 0)'
}

test_names_are_escaped_and_an_unknown_link_speed_is_not_plotted() {
	fake-recording day speed=0
	run 0 laws day --by process --html page.html
	drive page.html beta=1 speed=10
	jq -s . states >out
	expect_json '(.[0].text | contains("</script><b>") and contains("\\x1b[2J") and contains("at most"))
		and .[0].marks == 0 and .[1].after == "network" and all(.[]; .bold == 0 and .errors == 0)'
}

# host FILE SETTING...: a host whose CPUs are the limit.
host() {
	mkdir -p "${1%/*}"
	fake-recording "$@" intervals=20 cgroups=1 cpus=4 speed=100e9 peak=1e9
}

test_edited_prices_give_the_decisions_of_a_fleet() {
	host web/1 samples=2000 tls=0.7
	host web/2 samples=2000 tls=0.6 tso=0
	host api/1 samples=2000 tls=0.3 a=4
	host api/2 samples=2000 tls=0.3 a=4
	host api/3 a=2
	unpack tso-on
	mkdir db
	mv tso-on db/1
	host '<b>new/1'
	expect_the_decision "$(echo ./*/[1-3])" /// 700/60/12k/ 700/60/12k/{100,2000,4000,9000,50k} 45/80//
	expect_json '([.[].purchases[]] | unique) == ["marginal", "no", "trial", "unknown"] and all(.[]; .marks == 7 and .bold == 0)
		and (.[0].text | test("A card should pay in . of 4 tiers.*<b>new.*Your servers.*use TSO on 1 of the 2 hosts.*LAWS"; "p"))'
	drive page.html servers-1=
	expect_text states 'Servers in this tier: write a whole number'
}

# The link shows half of the bytes. At the higher price, the card pays for sure only if all crossed it.
test_a_disagreement_and_whole_servers_count_at_each_price() {
	local price

	host web/1 samples=2000 tls=0.7 bypass=-0.5
	price=$(marginal_price web/1)
	expect_the_decision web/1 //100k/100 "//100k/$price"
	expect_json '[.[].purchases[0]] == ["trial", "unknown"]'
	cp web/1 web/2
	expect_the_decision 'web/1 web/2' //100k/100 "//100k/$price" 3//100k/100
	expect_json '[.[].purchases[0]] | .[:2] == ["trial", "unknown"] and .[2] != "trial"'
}

test_the_page_of_a_large_fleet_stays_short() {
	local n

	fake-recording one intervals=2 cgroups=1 cpus=4 speed=100e9 peak=1e9 samples=2000 tls=0.7
	mkdir web
	for n in {1..1000}; do echo "web/$n"; done | xargs sh -c 'tee "$@" <one >/dev/null' -
	run 0 laws web/* --html page.html
	drive page.html server-cost=12k
	expect_readable
	expect_json '.[0] | .marks == 1000 and (.text | length < 5000 and contains("1000 recorded hosts"))'
}

slow test_the_page_of_a_large_fleet_stays_short
run_tests
