// SPDX-License-Identifier: GPL-2.0-only
// Reads the servers and prices that a person types, and rewrites the figures that answer.c and fleet.c printed.

/** @typedef {{low: number, high: number, whole?: boolean, advice: string}} Limits */

/** @type {Record<string, Limits>} */
const AMOUNTS = {
	servers: { low: 1, high: 1e7, whole: true, advice: 'write a whole number from 1 to 10,000,000' },
	load: { low: 1, high: 100, advice: 'write a percentage from 1 to 100, such as 60' },
	price: { low: 0.01, high: 1e12, advice: 'write one amount above 0, such as 1200, 1,200.50 or 12k' },
};

/**
 * Follows util/parse_amount.c. Returns NaN for what is not a number, and null if a separator is ambiguous.
 * @param {string} digits @param {number} multiplier
 */
function readNumber(digits, multiplier) {
	const grouped = /^([1-9]\d{0,2}(?:([.,' _])\d{3}(?:\2\d{3})*)|[1-9]\d?(?:,\d\d)+,\d{3})(?:(?!\2)[.,](\d+))?$/.exec(digits);

	if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(digits)) {
		if (digits.includes(multiplier === 1 ? '.' : ','))
			return null;
		return Number(`${digits.replace(',', '')}e${Math.log10(multiplier)}`);
	}
	if (/^\d+([.,]\d+)?$/.test(digits))
		return Number(`${digits.replace(',', '.')}e${Math.log10(multiplier)}`);
	return grouped ? Number(`${grouped[1].replace(/\D/g, '')}.${grouped[3] ?? 0}e${Math.log10(multiplier)}`) : NaN;
}

/** Collects what is wrong with the inputs as it reads them. */
class Reader {
	constructor() {
		/** @type {string[]} */
		this.problems = [];
		/** @type {Set<string>} */
		this.currencies = new Set();
	}

	/** @param {string} id @param {string} problem */
	refuse(id, problem) {
		const input = /** @type {HTMLInputElement} */ (document.getElementById(id));

		input.setCustomValidity(problem);
		this.problems.push(`${input.getAttribute('aria-label')}: ${problem}.`);
		return NaN;
	}

	/** @param {string} text @returns {string} the text without its currency */
	takeCurrency(text) {
		/** @type {Record<string, string>} */
		const signs = { USD: '$', EUR: '€', GBP: '£', JPY: '¥', INR: '₹' };
		const found = /^([$€£¥₹]|[A-Z]{3})|([$€£¥₹]|[A-Z]{3})$/.exec(text)?.[0];

		if (found)
			this.currencies.add(signs[found] ?? found);
		return text.replace(found ?? '', '').trim();
	}

	/** @param {string} id @param {Limits} limits @returns {number} NaN if the input is empty or wrong */
	read(id, limits) {
		const input = /** @type {HTMLInputElement} */ (document.getElementById(id));
		const text = input.value.normalize('NFKC').replace('’', "'").trim();
		const bare = limits === AMOUNTS.price ? this.takeCurrency(text) : limits === AMOUNTS.load ? text.replace(/ *%$/, '') : text;
		const [, digits = '', suffix = ''] = /^(.*?) *([kKmM]?)$/.exec(bare) ?? [];
		const value = limits === AMOUNTS.load ? Number(/^\d+([.,]\d+)?$/.exec(bare)?.[0].replace(',', '.')) :
			readNumber(digits, suffix ? /k/i.test(suffix) ? 1e3 : 1e6 : 1);

		input.setCustomValidity('');
		if (!text && !input.required)
			return NaN;
		if (value === null)
			return this.refuse(id, 'the separator could mark thousands or decimals, so write the number without it');
		if (!(value >= limits.low && value <= limits.high) || (limits.whole && !Number.isInteger(value)))
			return this.refuse(id, limits.advice);
		return value;
	}

	/** @returns {Prices} */
	prices() {
		const targetLoad = this.read('target-load', AMOUNTS.load) / 100;
		const serverCost = this.read('server-cost', AMOUNTS.price), cardPrice = this.read('card-price', AMOUNTS.price);

		if (this.currencies.size > 1)
			this.refuse('card-price', 'give both prices in one currency');
		if (cardPrice && !serverCost && !this.problems.length)
			this.refuse('server-cost', 'a card pays by saving servers, so its price needs the cost of one');
		return { targetLoad, serverCost, cardPrice };
	}
}

/** @param {number} value */
function asAmount(value) {
	const whole = Math.round(Math.abs(value));

	return isFinite(value) ? (value < 0 && whole ? '−' : '') + whole.toLocaleString('en-US') : '';
}

/** @param {number[]} range */
function asAmounts(range) {
	return [...new Set(range.map(asAmount))].join(' to ');
}

/** @param {Decision} d */
function describeReason({ answer, best, costShare, assumed, disputed }) {
	if (disputed)
		return 'At these prices the answer depends on two measurements that disagree. The warnings say what to do.';
	if (!best)
		return '';
	const cost = `It ${assumed ? 'is assumed to cost' : 'costs'} ${asNumber(100 * costShare)}% of a server`;
	const gain = `would change peak throughput by ${asGain(best.likely)} (${asGain(best.low)} to ${asGain(best.high)})`;

	if (answer === UNKNOWN)
		return 'At these prices no card is known to pay, but laws could not judge all of the work.';
	if (answer === NO)
		return `At these prices no card pays. The best one, ${best.title}, ${gain}. ${cost}.` +
			(best.likely > costShare && best.bestAnswer > NO ? ' You have too few servers for it to save more than the cards cost.' : '');
	return `Fitting ${best.title} ${gain}. ${cost}, so it ` +
		(answer === MARGINAL ? 'probably pays, but not at the low estimate.' : 'pays even at the low estimate.');
}

/** @param {Size} size */
function sizeFigures({ needed, afterFree, withCard, netSaving }) {
	return {
		needed: asAmount(needed), afterFree: afterFree[0] < needed ? asAmounts(afterFree) : '',
		withCard: asAmounts(withCard), netSaving: asAmounts(netSaving),
	};
}

/** @param {Decision} d @param {Prices} prices @param {Rules} rules */
function tierFigures(d, prices, rules) {
	const benefits = [d.card?.low, d.card?.high].map(benefit => Math.max(benefit ?? NaN, 0));
	const percent = 100 * benefits[0];

	return {
		...sizeFigures(d),
		purchase: rules.answers[d.answer].words,
		headline: rules.answers[d.answer].words + (d.card ? `: ${d.card.title}` : ''),
		reason: describeReason(d),
		savedShare: asAmounts(benefits.map(benefit => 100 * (1 - 1 / (1 + benefit)))),
		breakEven: !d.card ? '' : prices.serverCost ? asAmount(percent / 100 * prices.serverCost) : `${asAmount(percent)}% of a server`,
	};
}

/** @param {number[]} answers */
function describeTotal(answers) {
	const paying = answers.filter(answer => answer >= TRIAL).length;

	if (paying)
		return `A card should pay in ${paying} of ${answers.length} tier${answers.length === 1 ? '' : 's'}`;
	if (answers.includes(MARGINAL))
		return 'A card is marginal at best';
	if (!answers.includes(NO))
		return 'Undecided';
	return answers.includes(UNKNOWN) ? 'Do not buy for the tiers that could be judged' : 'Do not buy';
}

/** @param {Decision[]} decisions */
function totalFigures(decisions) {
	const all = total(decisions);

	return {
		...sizeFigures(all), servers: asAmount(all.servers), cards: asAmounts(all.cards),
		summary: describeTotal(decisions.map(d => d.answer)),
	};
}

/** @param {Element} part @param {Record<string, string>} figures */
function showFigures(part, figures) {
	part.querySelectorAll('[data-show]').forEach(element => {
		const text = figures[element.getAttribute('data-show') ?? ''];

		element.textContent = text;
		element.closest('.tile')?.toggleAttribute('hidden', !text);
	});
}

/** @param {Tier[]} tiers @param {Rules} rules */
function readAndDecide(tiers, rules) {
	const reader = new Reader(), servers = tiers.map((_, i) => reader.read(`servers-${i}`, AMOUNTS.servers));
	const prices = reader.prices();
	const given = tiers.some((tier, i) => {
		const input = /** @type {HTMLInputElement} */ (document.getElementById(`servers-${i}`));

		return tier.serversGiven || servers[i] !== Number(input.defaultValue);
	});

	return { prices, problems: reader.problems, decisions: tiers.map((tier, i) => decide(tier, servers[i], given, prices, rules)) };
}

/** @param {Tier[]} tiers @param {Rules} rules */
function watchPrices(tiers, rules) {
	const first = readAndDecide(tiers, rules).decisions;
	const parts = Array.from(document.querySelectorAll('[data-tier]'));
	const reasons = parts.map(part => part.querySelector('[data-show=reason]')?.textContent ?? '');
	const problem = /** @type {HTMLElement} */ (document.getElementById('problem'));

	function update() {
		const { prices, problems, decisions } = readAndDecide(tiers, rules);

		problem.textContent = problems.length ? `${problems.join(' ')} The figures have not been updated.` : '';
		document.body.classList.toggle('stale', problems.length > 0);
		if (problems.length)
			return;
		parts.forEach((part, at) => {
			const i = Number(part.getAttribute('data-tier')), d = decisions[i], figures = tierFigures(d, prices, rules);

			// The page's own sentences say more, and stay true until the card's share of the cost changes.
			if (d.answer === first[i].answer && d.disputed === first[i].disputed &&
				(!d.best || (d.best === first[i].best && d.costShare === first[i].costShare && d.assumed === first[i].assumed)))
				figures.reason = reasons[at];
			part.setAttribute('data-purchase', rules.answers[d.answer].name);
			showFigures(part, figures);
		});
		document.querySelectorAll('#total').forEach(part => showFigures(part, totalFigures(decisions)));
	}

	document.getElementById('prices')?.addEventListener('submit', event => event.preventDefault());
	document.querySelectorAll('input[readonly]').forEach(input => {
		input.removeAttribute('readonly');
		input.addEventListener('input', update);
	});
}
