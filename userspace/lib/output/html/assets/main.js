// SPDX-License-Identifier: GPL-2.0-only
// Reads the page's data, builds the sliders, and draws again whenever one moves.

/**
 * hostRate is the bits per second that the CPUs could put through the link with no application, and
 * speed is the link's.
 * @typedef {{[key in keyof Ratios | 'hostRate' | 'speed']: number | null} & {measured: boolean}} Model
 * @typedef {{model?: Model, marks: Mark[], timeline: Bucket[], shadeBusy?: boolean, tiers: Tier[], rules: Rules}} Data
 * @typedef {{key: keyof typeof chosen, words: string, low: number, high: number, log?: boolean, most?: number}} Slider
 */

/** @type {Data} */
const data = JSON.parse(document.getElementById('data')?.textContent ?? '');
const model = data.model;

/** The speed is in Gb/s, and 0 while it is unknown. */
const chosen = {
	gamma: model?.gamma ?? 1, sigma: model?.sigma ?? (model?.measured ? 0 : 1), alpha: model?.alpha ?? 0,
	beta: model?.beta ?? 1, share: model?.share ?? 1, speed: (model?.speed ?? 0) / 1e9,
};

/** @type {Record<string, string>} */
const LIMITS = { host: 'the CPUs', network: 'the link', nic: 'the NIC', quota: 'the CPU quota' };

/**
 * Other traffic keeps its part of the link when the link's speed changes.
 * @param {number | null} sigma
 */
function atChosenSpeed(sigma) {
	if (!model?.hostRate || !chosen.speed)
		return sigma;
	const others = model.speed && model.sigma ? model.speed - model.hostRate / model.sigma : 0;
	const now = model.hostRate / Math.max(chosen.speed * 1e9 - others, 1);

	return model.sigma ? sigma && sigma * now / model.sigma : now;
}

/** @param {Ratios} r @param {boolean} bound */
function sayResult(r, bound) {
	const result = document.getElementById('result'), { benefit, before, after } = predict(r);

	if (!result)
		return;
	Object.assign(result.dataset, { benefit, before, after, gamma: r.gamma, sigma: r.sigma });
	if (!r.share)
		result.textContent = 'With nothing offloaded, nothing changes.';
	else if (bound)
		result.textContent = `Peak throughput changes by at most ${asGain(benefit)}. Set the link's speed to see the exact figure.`;
	else
		result.textContent = `Peak throughput: ${asGain(benefit)}. The limit is ${LIMITS[before]} now, and ${LIMITS[after]} afterwards.`;
}

function draw() {
	const sigma = model?.measured ? atChosenSpeed(model.sigma) : chosen.sigma;
	const r = { ...chosen, sigma: sigma ?? 0, quota: model?.quota ?? 0, inTasks: model?.inTasks ?? 0 };
	const marks = data.marks.map(mark => ({ ...mark, sigma: mark.sigma && atChosenSpeed(mark.sigma) }));
	const [curve, map, lag] = ['curve', 'map', 'lag'].map(id => document.getElementById(id));
	const here = model?.measured ? 'you are here' : 'given';

	if (curve)
		drawCurve(curve, r, here, sigma === null);
	if (map)
		drawMap(map, r, marks, model && sigma !== null ? here : '', Boolean(model));
	if (lag)
		drawLag(lag, r);
	sayResult(r, sigma === null);
}

/**
 * The lowest position of a logarithmic slider means 0.
 * @param {HTMLElement} form @param {Slider} slider
 */
function addSlider(form, { key, words, low, high, log, most }) {
	const axis = { low, high, log, ticks: [], title: '', format: asNumber };
	const label = form.appendChild(document.createElement('label'));
	const range = Object.assign(document.createElement('input'), { type: 'range', min: 0, max: 200, id: key + '-slider' });
	const number = Object.assign(document.createElement('input'), { type: 'number', min: 0, max: most ?? 1e9, step: 'any', id: key });
	const place = () => range.value = String(200 * shareAlong(axis, chosen[key]));

	label.append(Object.assign(document.createElement('span'), { textContent: words }), range, number);
	number.setAttribute('aria-label', words);
	number.value = key === 'speed' && !chosen.speed ? '' : String(Number(chosen[key].toPrecision(4)));
	place();
	range.addEventListener('input', () => {
		const value = valueAlong(axis, range.valueAsNumber / 200);

		chosen[key] = key === 'alpha' && !range.valueAsNumber ? 0 : Number(value.toPrecision(2));
		number.value = String(chosen[key]);
		draw();
	});
	number.addEventListener('input', () => {
		if (!number.value || !number.validity.valid)
			return;
		chosen[key] = number.valueAsNumber;
		place();
		draw();
	});
}

function main() {
	const [form, load, ratios] = ['sliders', 'load', 'ratios'].map(id => document.getElementById(id));

	if (data.tiers.length)
		watchPrices(data.tiers, data.rules);
	if (form) {
		form.addEventListener('submit', event => event.preventDefault());
		if (!model?.measured) {
			addSlider(form, { key: 'gamma', words: GAMMA_TITLE, low: 0.01, high: 100, log: true });
			addSlider(form, { key: 'sigma', words: "σ: the CPUs' speed ÷ the link's speed", low: 0.01, high: 100, log: true });
		}
		addSlider(form, { key: 'alpha', words: "α: the CPUs' speed ÷ the NIC's speed; 0 is an ideal NIC", low: 0.05, high: 100, log: true });
		addSlider(form, { key: 'beta', words: 'β: the share of the offloaded work that the NIC still has to do', low: 0, high: 1 });
		addSlider(form, { key: 'share', words: 'p: the share of the network overhead that is offloaded', low: 0, high: 1, most: 1 });
		if (model?.hostRate)
			addSlider(form, { key: 'speed', words: "The link's speed, in Gb/s", low: 0.1, high: 1600, log: true });
	}
	if (load && ratios && data.timeline.length)
		drawTimeline(load, ratios, data.timeline, data.shadeBusy ?? false);
	draw();
}

main();
