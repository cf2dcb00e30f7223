# SPDX-License-Identifier: GPL-2.0-only
# The table and the summary of tests/validate/run. Speed-ups are factors, so 1 is no change.

function abs(x) { return x < 0 ? -x : x }

function median(list, n,    i, j, x) {
	for (i = 2; i <= n; i++)
		for (j = i; j > 1 && list[j - 1] > list[j]; j--) {
			x = list[j]; list[j] = list[j - 1]; list[j - 1] = x
		}
	return (list[int((n + 1) / 2)] + list[int(n / 2) + 1]) / 2
}

function aim(met, text) {
	if (native) {
		sub(/ \([^(]*\)$/, "", text)
		print text
		return
	}
	printf "%s %s\n", met ? "met:   " : "MISSED:", text
	missed += !met
}

BEGIN {
	print "| Change | NIC | Workload | Before | Load | γ | Predicted | Range | Measured | Error |"
	print "|---|---|---|---|--:|--:|--:|---|--:|--:|"
}

# The guest's clock keeps running while it waits for a peer on a busy machine. That idle time is
# left out, unless the link is meant to be the limit.
{
	measured = $7 / $5 * ($3 ~ /link=/ ? 1 : $6 / $8)
}

$9 == "unknown" || $9 == "" || ($9 == "open" && $10 == "") {
	printf "| %s | %s | %s | %s | | | unknown | | %.2f | |\n", $4, $1, $2, $3, measured
	next
}

{
	# A change that is in place, or of no use, is predicted to do nothing.
	likely = 1 + $10; low = 1 + $11; high = 1 + $12
	error = likely / measured - 1
	# Ranges are printed, and so compared, to two places.
	inside = measured >= low - 0.005 && measured <= high + 0.005
	printf "| %s | %s | %s | %s | %.0f%% | %.2f | %.2f | %.2f to %.2f | %.2f%s | %+.1f%% |\n",
		$4, $1, $2, $3, 100 * $14, $13, likely, low, high, measured, inside ? "" : " *", 100 * error

	# Combinations have a target of their own, and so do changes to the host or the application.
	if ($4 ~ /\+/) {
		stacked++
		worst_stacked = abs(error) > worst_stacked ? abs(error) : worst_stacked
		next
	}
	if ($4 ~ /^(iommu_passthrough|notrack|ktls_sendfile|batching|connection_reuse|udp_gso)$/) {
		remedies++
		worst_remedy = abs(error) > worst_remedy ? abs(error) : worst_remedy
		next
	}
	widths[++cases] = (high - low) / 2 / likely
	within += inside
	if (measured > 1.15) {
		errors[++gains] = abs(error)
		split($1, nic, " ")
		drivers += !gains_of[nic[1]]++
		worst = abs(error) > worst ? abs(error) : worst
	}
	useless += measured < 1.02
	promised += measured < 1.02 && likely > 1.05
	unsampled += $15 == ""
	unclassified = $15 > unclassified ? $15 : unclassified
}

END {
	print "\n* outside the range\n"
	judged = cases + stacked + remedies
	aim(judged == listed, sprintf("%d of %d changes were measured and predicted", judged, listed))
	missed += native && cases != listed
	if (stacked || whole)
		aim(stacked && worst_stacked <= 0.15,
			sprintf("the worst of %d combinations is %.1f%% (at most 15%%)", stacked, 100 * worst_stacked))
	if (remedies)
		aim(worst_remedy <= 0.15,
			sprintf("the worst of %d changes to the host or the application is %.1f%% (at most 15%%)",
				remedies, 100 * worst_remedy))
	if (!cases)
		exit missed > 0
	if (whole)
		aim(gains >= 30 && drivers == 4,
			sprintf("%d changes on %d drivers gained over 15%% (at least 30 on 4)", gains, drivers))
	if (gains) {
		middle = median(errors, gains)
		aim(middle <= 0.04, sprintf("their median error is %.1f%% (at most 4%%)", 100 * middle))
		aim(worst <= 0.12, sprintf("their worst is %.1f%% (at most 12%%)", 100 * worst))
	}
	aim(within >= 0.9 * cases, sprintf("%d of %d are inside the range (90%%)", within, cases))
	middle = median(widths, cases)
	aim(middle <= 0.15, sprintf("the median range is ±%.1f%% (at most 15%%)", 100 * middle))
	aim(!promised, sprintf("%d of the %d that gained under 2%% were promised over 5%%", promised, useless))
	aim(!unsampled, sprintf("%d recordings had no samples", unsampled))
	aim(unclassified < 0.05,
		sprintf("at most %.1f%% of the overhead was unclassified (under 5%%)", 100 * unclassified))
	exit missed > 0
}
