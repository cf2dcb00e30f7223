#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests the HTML report in a real browser.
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
		and (.[0].text | test("^Would an offload NIC help invented.\\s+Offload .*you are here"; "p"))'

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
		and .[0].marks == 0 and .[1].after == "network" and all(.[]; .bold == 4 and .errors == 0)'
}

test_a_fleet_has_a_map() {
	fake-recording one
	fake-recording two a=1
	run 0 laws one two --html page.html
	drive page.html none
	jq -s . states >out
	expect_json '.[0].marks == 2 and .[0].errors == 0'
}

run_tests
