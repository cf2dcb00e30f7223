# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # tools/lib.sh sets $top

# predict DIRECTORY: adds to each measurement the prediction that laws makes from its recording. Joined
# changes have a prediction only if they are the free changes of the decision.
predict() {
	local name nic workload settings change measured allow

	sort -t'|' -k5,5 -k2,4V "$1"/*.measured |
		while IFS='|' read -r name nic workload settings change measured; do
			echo -n "$nic|$workload|$settings|$change|${measured// /|}|"
			[[ $change == *+jumbo ]] && allow=(--allow jumbo) || allow=()
			"$top/build/laws" "$1/$name.laws" "${allow[@]}" ${PREDICT_CPUS:+--cpus "$PREDICT_CPUS"} --json |
				jq -r --arg name "$change" '
				($name | split("+") | sort) as $names |
				if $names == [$name] then
					.offloads | map(select(.name == $name))[0] |
					[.standing, .benefit, .benefit_low, .benefit_high]
				else
					.decision |
					[if (.free_changes | sort) == $names then "open" else "unknown" end,
					 .free_benefit, .free_benefit_low, .free_benefit_high]
				end + [.gamma, .cpu_utilization, .sampler.unclassified_share] | join("|")'
		done
}

# judge DIRECTORY [AWK_OPTION...]: prints the table, and fails if a target is missed.
judge() {
	predict "$1" | awk -F'|' -v listed="$(cut -d'|' -f4 "$1/cases" | wc -w)" "${@:2}" \
		-f "$top/tests/validate/judge.awk"
}
