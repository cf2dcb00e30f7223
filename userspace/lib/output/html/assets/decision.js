// SPDX-License-Identifier: GPL-2.0-only
// The same decision as userspace/lib/advice/decision.c, tier.c and tiers/. The page's tests check that the two agree.

/**
 * An answer is a value of enum purchase. A price or a count that was not given is NaN.
 * @typedef {{name: string, title: string, low: number, likely: number, high: number, price: number | null,
 *	bestAnswer: number}} Card
 * @typedef {{load: number | null, freeBenefit: number, withoutCard: number, unknownShare: number | null, cards: Card[],
 *	secondOpinions: Tier[]}} Tier
 * @typedef {{assumedCostShare: number, clearlyBetter: number, answers: {name: string, words: string}[]}} Rules
 * @typedef {{targetLoad: number, serverCost: number, cardPrice: number}} Prices
 * @typedef {{needed: number, afterFree: number, withCard: number[], netSaving: number[]}} Size
 * @typedef {{answer: number, card?: Card, best?: Card, costShare: number, assumed: boolean, disputed: boolean, servers: number} & Size} Decision
 */

const UNKNOWN = 0, NO = 1, MARGINAL = 2, TRIAL = 3;

/** @param {Card} card @param {Prices} prices */
function cardPrice(card, prices) {
	return prices.cardPrice || (card.price ?? NaN);
}

/** @param {Card} card @param {Prices} prices @param {Rules} rules */
function costShare(card, prices, rules) {
	return cardPrice(card, prices) / prices.serverCost || rules.assumedCostShare;
}

/** @param {Card} card @param {number} cost */
function judgeCard(card, cost) {
	if (card.bestAnswer === NO || card.low > cost)
		return card.bestAnswer;
	return card.likely > cost ? MARGINAL : NO;
}

/** @param {Card[]} cards @param {Prices} prices @param {Rules} rules */
function chooseCard(cards, prices, rules) {
	/** @type {{answer: number, margin: number, best?: Card}} */
	let choice = { answer: UNKNOWN, margin: -Infinity };

	for (const card of cards) {
		const cost = costShare(card, prices, rules), answer = judgeCard(card, cost);
		const margin = (answer >= TRIAL ? card.low : card.likely) - cost;

		if (answer > choice.answer || (answer === choice.answer && margin > choice.margin + rules.clearlyBetter))
			choice = { answer, margin, best: card };
	}
	return choice;
}

/**
 * Whether a card could pay, if it removed all the work of the tier's hosts that were not fully judged.
 * @param {Tier} tier @param {Prices} prices @param {Rules} rules
 */
function couldPay(tier, prices, rules) {
	return tier.cards.some(card => 1 / (1 + card.likely) - (tier.unknownShare ?? NaN) < 1 / (1 + costShare(card, prices, rules)));
}

/** @param {Tier} tier @param {Prices} prices @param {Rules} rules */
function judge(tier, prices, rules) {
	const { answer, best } = chooseCard(tier.cards, prices, rules);

	return { best, answer: answer > NO ? answer : couldPay(tier, prices, rules) ? UNKNOWN : tier.withoutCard };
}

/**
 * Whether a second opinion gives the same answer for the same card.
 * @param {Tier} other @param {{answer: number, best?: Card}} first @param {Prices} prices @param {Rules} rules
 */
function confirms(other, { answer, best }, prices, rules) {
	return judge(other, prices, rules).answer === answer && (answer <= NO ||
		other.cards.some(card => card.name === best?.name && judgeCard(card, costShare(card, prices, rules)) === answer));
}

/** @param {number} servers */
function roundUp(servers) {
	return Math.max(Math.ceil(servers * (1 - 1e-9)), 1);
}

/** @param {Tier} tier @param {number} servers @param {Prices} prices @param {Rules} rules @returns {Decision} */
function decide(tier, servers, prices, rules) {
	const first = judge(tier, prices, rules), { best } = first;
	const disputed = !tier.secondOpinions.every(other => confirms(other, first, prices, rules));
	const answer = disputed ? UNKNOWN : first.answer, card = answer > NO ? best : undefined;
	const load = tier.load ?? NaN, now = servers * load / (prices.targetLoad || load);
	const left = now / (1 + tier.freeBenefit), afterFree = roundUp(left);
	const withCard = [card?.high, card?.low].map(benefit => roundUp(left / (1 + (benefit ?? NaN))));
	const price = (card && cardPrice(card, prices)) || rules.assumedCostShare * prices.serverCost;

	return {
		answer, disputed, card, best, costShare: best ? costShare(best, prices, rules) : NaN,
		assumed: !best || isNaN(cardPrice(best, prices) / prices.serverCost),
		servers, needed: roundUp(now), afterFree, withCard,
		netSaving: [withCard[1], withCard[0]].map(count => afterFree * prices.serverCost - count * (prices.serverCost + price)),
	};
}

/**
 * A tier without a decision gets no cards.
 * @param {Decision[]} decisions
 */
function total(decisions) {
	const fitted = decisions.filter(d => d.card);
	/** @param {Decision[]} some @param {(d: Decision) => number} figure */
	const sum = (some, figure) => some.length ? some.reduce((all, d) => all + figure(d), 0) : NaN;

	return {
		servers: sum(decisions, d => d.servers),
		needed: sum(decisions, d => d.needed || d.servers),
		afterFree: sum(decisions, d => d.afterFree || d.servers),
		withCard: [0, 1].map(end => sum(fitted.length ? decisions : [], d => d.withCard[end] || d.afterFree || d.servers)),
		cards: [0, 1].map(end => sum(fitted, d => d.withCard[end])),
		netSaving: [0, 1].map(end => sum(fitted, d => d.netSaving[end])),
	};
}
