// SPDX-License-Identifier: GPL-2.0-only
// The same model as userspace/lib/model/laws.c. The page's tests check that the two give the same numbers.

/**
 * @typedef {{gamma: number, sigma: number, alpha: number, beta: number, share: number,
 *	quota: number, inTasks: number}} Ratios
 * @typedef {{benefit: number, before: string, after: string}} Prediction
 */

/**
 * Returns the largest. A tie goes to the first.
 * @param {[string, number][]} times
 */
function slowest(times) {
	return times.reduce((worst, time) => time[1] > worst[1] ? time : worst);
}

/** @param {Ratios} r @returns {Prediction} */
function predict(r) {
	/** @param {number} share */
	const quota = share => r.quota > 0 ? (r.gamma + r.inTasks * (1 - share)) / r.quota : 0;
	const before = slowest([['network', r.sigma], ['host', r.gamma + 1], ['quota', quota(0)]]);
	const after = slowest([['network', r.sigma], ['host', r.gamma + (1 - r.share)],
		['nic', r.share * r.alpha * r.beta], ['quota', quota(r.share)]]);

	return { benefit: before[1] / after[1] - 1, before: before[0], after: after[0] };
}

/**
 * The gamma with the largest benefit.
 * @param {Ratios} r
 */
function peakGamma(r) {
	return Math.max(r.sigma, r.share * r.alpha * r.beta, 1 - r.share) - (1 - r.share);
}

/**
 * The alpha above which a NIC lowers throughput.
 * @param {Ratios} r
 */
function breakEvenAlpha(r) {
	const quota = r.quota > 0 ? (r.gamma + r.inTasks) / r.quota : 0;

	return Math.max(r.sigma, r.gamma + 1, quota) / (r.share * r.beta);
}

/** @param {number} value */
function asNumber(value) {
	return String(Number(value.toPrecision(3)));
}

/** @param {number} fraction */
function asGain(fraction) {
	if (!isFinite(fraction))
		return 'unbounded';
	if (Math.abs(fraction) < 0.0005)
		return '0%';
	return (fraction > 0 ? '+' : '') + (100 * fraction).toFixed(Math.abs(fraction) < 0.0995 ? 1 : 0) + '%';
}
