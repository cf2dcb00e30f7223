// SPDX-License-Identifier: GPL-2.0-only
// Axes and marks in SVG. Strings are always inserted as text, never as markup.

/** @typedef {{low: number, high: number, log?: boolean, ticks: number[], title: string, format: (value: number) => string}} Axis */

const APP = '#0072b2', NET = '#d55e00', LINK = '#009e73', INK = '#1b2430';

/** @param {string} title @param {number[]} values that it must hold @returns {Axis} */
function logAxis(title, values) {
	const powers = values.filter(value => value > 0 && isFinite(value)).map(Math.log10);
	const low = Math.floor(Math.min(...powers)), high = Math.max(Math.ceil(Math.max(...powers)), low + 1);
	const ticks = [];

	for (let power = low; power <= high; power += Math.ceil((high - low) / 8))
		ticks.push(10 ** power);
	return { low: 10 ** low, high: 10 ** high, log: true, ticks, title, format: asNumber };
}

/**
 * A linear axis always includes 0.
 * @param {string} title @param {number[]} values @param {Axis['format']} format @returns {Axis}
 */
function linearAxis(title, values, format) {
	const least = Math.min(0, ...values), most = Math.max(least + 0.01, 0, ...values);
	const power = 10 ** Math.floor(Math.log10((most - least) / 5));
	const step = power * ([1, 2, 5].find(digit => digit * power >= (most - least) / 5) ?? 10);
	const ticks = [];

	for (let i = Math.floor(least / step); i <= Math.ceil(most / step); i++)
		ticks.push(i * step);
	return { low: ticks[0], high: ticks[ticks.length - 1], ticks, title, format };
}

/**
 * Ticks are in the browser's time zone.
 * @param {number} low @param {number} high Unix seconds @returns {Axis}
 */
function timeAxis(low, high) {
	const steps = [1, 2, 5, 15, 30, 60, 300, 900, 1800, 3600, 10800, 21600, 43200, 86400];
	const step = steps.find(seconds => (high - low) / seconds <= 9) ?? 86400 * Math.ceil((high - low) / 86400 / 9);
	const shift = new Date(low * 1000).getTimezoneOffset() * 60, ticks = [];
	/** @type {Intl.DateTimeFormatOptions} */
	const form = step >= 86400 ? { month: 'short', day: 'numeric' } : {
		weekday: high - low > 86400 ? 'short' : undefined, hour: '2-digit', minute: '2-digit',
		second: step < 60 ? '2-digit' : undefined, hourCycle: 'h23',
	};

	for (let at = Math.ceil((low - shift) / step) * step + shift; at <= high; at += step)
		ticks.push(at);
	return { low, high, ticks, title: '', format: at => new Date(at * 1000).toLocaleString('en-GB', form) };
}

/**
 * Returns the value at this fraction of the axis.
 * @param {Axis} axis @param {number} share
 */
function valueAlong(axis, share) {
	return axis.log ? axis.low * (axis.high / axis.low) ** share : axis.low + (axis.high - axis.low) * share;
}

/** @param {Axis} axis @param {number} value */
function shareAlong(axis, value) {
	const share = axis.log ? Math.log(value / axis.low) / Math.log(axis.high / axis.low) :
		(value - axis.low) / (axis.high - axis.low);

	return Math.min(Math.max(share, 0), 1);
}

class Chart {
	/**
	 * Replaces what the figure held.
	 * @param {HTMLElement} figure @param {string} caption @param {Axis} x @param {Axis} y
	 * @param {number} width @param {number} height
	 */
	constructor(figure, caption, x, y, width = 520, height = 320) {
		const words = document.createElement('figcaption');

		this.xAxis = x;
		this.yAxis = y;
		this.box = { left: 70, right: width - 24, top: 22, bottom: height - (x.title ? 42 : 24) };
		this.svg = document.createElementNS('http://www.w3.org/2000/svg', 'svg');
		this.svg.setAttribute('viewBox', `0 0 ${width} ${height}`);
		this.svg.setAttribute('role', 'img');
		this.svg.setAttribute('aria-label', caption);
		words.textContent = caption;
		figure.replaceChildren(this.svg, words);
	}

	/** @param {number} value */
	x(value) {
		return this.box.left + (this.box.right - this.box.left) * shareAlong(this.xAxis, value);
	}

	/** @param {number} value */
	y(value) {
		return this.box.bottom + (this.box.top - this.box.bottom) * shareAlong(this.yAxis, value);
	}

	/** @param {string} tag @param {Record<string, string | number>} attributes @param {string} text @param {Element} parent */
	add(tag, attributes, text = '', parent = this.svg) {
		const element = document.createElementNS('http://www.w3.org/2000/svg', tag);

		for (const [name, value] of Object.entries(attributes))
			element.setAttribute(name, String(value));
		element.textContent = text;
		return parent.appendChild(element);
	}

	/** @param {number} x @param {number} y @param {string} text @param {string} anchor @param {string} kind */
	label(x, y, text, anchor = 'middle', kind = '') {
		return this.add('text', { x, y, 'text-anchor': anchor, class: kind }, text);
	}

	/**
	 * Between two values on each axis.
	 * @param {number[]} xs @param {number[]} ys @param {string} fill
	 */
	block(xs, ys, fill) {
		const x = this.x(xs[0]), y = this.y(ys[1]);

		this.add('rect', { x, y, width: Math.max(this.x(xs[1]) - x, 0), height: Math.max(this.y(ys[0]) - y, 0),
			fill, 'shape-rendering': 'crispEdges' });
	}

	/**
	 * It breaks at a null.
	 * @param {(number[] | null)[]} points @param {string} stroke @param {string} dashes
	 */
	line(points, stroke, dashes = '') {
		const d = points.map((p, i) => p ? `${points[i - 1] ? 'L' : 'M'}${this.x(p[0]).toFixed(1)} ${this.y(p[1]).toFixed(1)}` : '');

		this.add('path', { d: d.join(''), fill: 'none', stroke, 'stroke-width': 2, 'stroke-dasharray': dashes });
	}

	/** @param {[string, string][]} entries a colour and its meaning */
	key(entries) {
		let x = this.box.left;

		for (const [fill, words] of entries) {
			this.add('rect', { x, y: 4, width: 11, height: 11, fill });
			this.label(x + 15, 14, words, 'start');
			x += 30 + 6.4 * words.length;
		}
	}

	axes() {
		const { left, right, top, bottom } = this.box;

		for (const tick of this.xAxis.ticks) {
			this.add('path', { d: `M${this.x(tick)} ${top}V${bottom}`, stroke: '#0001' });
			this.label(this.x(tick), bottom + 16, this.xAxis.format(tick));
		}
		for (const tick of this.yAxis.ticks) {
			this.add('path', { d: `M${left} ${this.y(tick)}H${right}`, stroke: tick ? '#0001' : '#0006' });
			this.label(left - 6, this.y(tick) + 4, this.yAxis.format(tick), 'end');
		}
		this.label((left + right) / 2, bottom + 34, this.xAxis.title);
		this.label(0, 0, this.yAxis.title).setAttribute('transform', `translate(11 ${(top + bottom) / 2}) rotate(-90)`);
	}

	/** @param {number} x @param {number} y values @param {string} words */
	here(x, y, words) {
		const cx = this.x(x), cy = this.y(y), leftward = cx > this.box.right - 160;

		this.add('circle', { cx, cy, r: 6, fill: NET, stroke: '#fff', 'stroke-width': 2, class: 'here' });
		this.label(cx + (leftward ? -11 : 11), Math.max(cy - 8, this.box.top + 13), words, leftward ? 'end' : 'start', 'strong');
	}
}
