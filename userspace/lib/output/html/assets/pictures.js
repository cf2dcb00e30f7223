// SPDX-License-Identifier: GPL-2.0-only

/**
 * @typedef {{name: string, gamma: number | null, sigma: number | null}} Mark
 * @typedef {{from: number, to: number, a: number | null, o: number | null, link: number | null,
 *	gamma: number | null, sigma: number | null, busy: number}} Bucket
 */

const GAMMA_TITLE = 'γ: application time ÷ network overhead';

/** @type {[number, string, string][]} The minimum benefit of a band, its colour and its name. */
const BANDS = [[-Infinity, '#f2c4c0', 'slower'], [-0.0005, '#f4f5f7', 'under 10%'], [0.1, '#dcebf5', '10%'],
	[0.25, '#b3d5ea', '25%'], [0.5, '#7fb8db', '50%'], [1, '#4a9aca', '100% or more']];

/** @param {Axis} axis @param {number[]} corners that the line must pass through */
function samples(axis, corners) {
	const even = Array.from({ length: 161 }, (_, i) => valueAlong(axis, i / 160));

	return even.concat(corners.filter(x => x > axis.low && x < axis.high)).sort((x, y) => x - y);
}

/** @param {HTMLElement} figure @param {Ratios} r @param {string} here @param {boolean} bound whether sigma is unknown */
function drawCurve(figure, r, here, bound) {
	const knee = Math.max(r.sigma - 1, 0), peak = peakGamma(r);
	const x = logAxis(GAMMA_TITLE, [0.1, 10, r.gamma / 1.5, r.gamma * 1.5, Math.max(peak / 2, 0.01), peak * 2]);
	const points = samples(x, [knee, peak]).map(gamma => [gamma, predict({ ...r, gamma }).benefit]);
	const caption = bound ? 'The largest possible gain for each γ, if the link is never the limit.' :
		`The gain for each γ, at σ = ${asNumber(r.sigma)}. It is greatest where offload just fills the link or the NIC.`;
	// Let a very high peak leave the chart, so that it does not flatten the rest of the curve.
	const most = Math.max(3, 3 * predict(r).benefit);
	const y = linearAxis('peak throughput', points.map(p => Math.min(p[1], most, 1e9) * 1.08), asGain);
	const chart = new Chart(figure, caption, x, y);
	const byNic = r.share * r.alpha * r.beta > r.sigma;
	/** @type {[number, number, string, string][]} */
	const regimes = [[0, knee, '#e3f3ed', 'link is full'],
		[knee, peak, '#fdf0dc', byNic ? 'offload fills the NIC' : 'offload fills the link'],
		[peak, Infinity, '#e6f0f8', 'CPUs still limit']];

	for (const [from, to, fill] of regimes)
		chart.block([from, to], [-Infinity, Infinity], fill);
	chart.key(regimes.map(regime => [regime[2], regime[3]]));
	chart.axes();
	chart.line(points.map(p => p[1] > y.high ? null : p), INK);
	chart.here(r.gamma, predict(r).benefit, `${here}: ${bound ? 'at most ' : ''}${asGain(predict(r).benefit)}`);
}

/** @param {HTMLElement} figure @param {Ratios} r */
function drawLag(figure, r) {
	const even = breakEvenAlpha(r), x = logAxis("α: the CPUs' speed ÷ the NIC's speed", [0.1, 10, r.alpha, even * 3]);
	const points = samples(x, [even]).map(alpha => [alpha, Math.min(predict({ ...r, alpha }).benefit, 1e9)]);
	const caption = 'The gain falls as the NIC gets slower than the CPUs.' + (isFinite(even) ? ` The NIC lowers throughput above α = ${asNumber(even)}.` : '');
	const chart = new Chart(figure, caption, x, linearAxis('peak throughput', points.map(p => p[1] * 1.08), asGain));

	chart.axes();
	chart.line(points, INK);
	chart.here(r.alpha, predict(r).benefit, r.alpha ? 'this NIC' : 'an ideal NIC');
}

/**
 * Cells of one colour in a row are drawn as one.
 * @param {Chart} chart @param {Ratios} r
 */
function paintBenefit(chart, r) {
	const cells = 150;

	for (let row = 0; row < cells; row++) {
		const ys = [row, row + 1].map(i => valueAlong(chart.yAxis, i / cells));
		const fills = Array.from({ length: cells }, (_, i) => {
			const gamma = valueAlong(chart.xAxis, (i + 0.5) / cells);
			const { benefit } = predict({ ...r, gamma, sigma: Math.sqrt(ys[0] * ys[1]), quota: 0 });

			return BANDS.filter(band => benefit >= band[0]).pop()?.[1] ?? 'none';
		});

		for (let from = 0, to = 1; from < cells; to++) {
			if (fills[to] === fills[from])
				continue;
			chart.block([from, to].map(i => valueAlong(chart.xAxis, i / cells)), ys, fills[from]);
			from = to;
		}
	}
}

/**
 * @param {HTMLElement} figure @param {Ratios} r @param {Mark[]} marks @param {string} here or '' for no such mark
 * @param {boolean} numbered whether the marks refer to the rows of a table
 */
function drawMap(figure, r, marks, here, numbered) {
	const all = here ? [r, ...marks] : marks;
	/** @param {'gamma' | 'sigma'} key */
	const range = key => [0.1, 10, ...all.flatMap(mark => [(mark[key] ?? 1) / 1.2, (mark[key] ?? 1) * 1.2])];
	const nic = r.alpha ? 'this NIC' : 'an ideal NIC';
	const chart = new Chart(figure, `What ${nic} would gain for any γ and σ. Above the dashed line, the link fills before the CPUs.`,
		logAxis(GAMMA_TITLE, range('gamma')), logAxis("σ: the CPUs' speed ÷ the link's speed", range('sigma')));

	paintBenefit(chart, r);
	chart.key(BANDS.slice(r.alpha ? 0 : 1).map(band => [band[1], band[2]]));
	chart.axes();
	chart.line(samples(chart.xAxis, []).map(gamma => gamma + 1 > chart.yAxis.high ? null : [gamma, gamma + 1]), '#5b6675', '4 4');
	// Draw in reverse order, so that the first mark is on top.
	marks.map((mark, i) => ({ ...mark, i })).reverse().forEach(({ name, gamma, sigma, i }) => {
		if (gamma === null || sigma === null)
			return;
		chart.add('title', {}, name, chart.add('circle', { cx: chart.x(gamma), cy: chart.y(sigma), r: numbered ? 9 : 4, fill: INK, class: 'mark' }));
		if (numbered)
			chart.label(chart.x(gamma), chart.y(sigma) + 4, String(i + 1), 'middle', 'number').setAttribute('pointer-events', 'none');
	});
	if (here)
		chart.here(r.gamma, r.sigma, here);
}

/** @param {Bucket[]} buckets @param {'link' | 'gamma' | 'sigma'} key @param {number} scale */
function steps(buckets, key, scale = 1) {
	return buckets.flatMap((bucket, i) => {
		const value = bucket[key], joined = i && bucket.from - buckets[i - 1].to < (bucket.to - bucket.from) / 2;

		return value === null ? [null] : [...joined ? [] : [null], [bucket.from, value * scale], [bucket.to, value * scale]];
	});
}

/** @param {HTMLElement} load @param {HTMLElement} ratios @param {Bucket[]} buckets @param {boolean} shade */
function drawTimeline(load, ratios, buckets, shade) {
	const x = timeAxis(Math.min(...buckets.map(b => b.from)), Math.max(...buckets.map(b => b.to)));
	const width = Math.min(Math.max(load.clientWidth, 520), 1040);
	const cpus = new Chart(load, 'CPUs in use.' + (shade ? ' The decision is based on the shaded periods.' : ''), x,
		linearAxis('CPUs', buckets.map(b => (b.a ?? 0) + (b.o ?? 0)), asNumber), width, 210);
	const lines = new Chart(ratios, "The ratios as measured, in this browser's time zone. At light load, background work raises γ.", x,
		logAxis('ratio', [1, ...buckets.flatMap(b => [b.gamma ?? 1, b.sigma ?? 1, Math.max(b.link ?? 1, 0.01)])]), width, 190);

	for (const b of buckets) {
		for (const chart of shade && b.busy >= 0.5 ? [cpus, lines] : [])
			chart.block([b.from, b.to], [0, Infinity], '#fdf0dc');
		cpus.block([b.from, b.to], [0, b.o ?? 0], NET);
		cpus.block([b.from, b.to], [b.o ?? 0, (b.o ?? 0) + (b.a ?? 0)], APP);
	}
	cpus.key([[NET, 'network overhead'], [APP, 'application time']]);
	cpus.axes();
	lines.key([[APP, 'γ'], [NET, 'σ'], [LINK, 'link utilization']]);
	lines.axes();
	lines.line(steps(buckets, 'link'), LINK);
	lines.line(steps(buckets, 'gamma'), APP);
	lines.line(steps(buckets, 'sigma'), NET);
}
