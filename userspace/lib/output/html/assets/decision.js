// SPDX-License-Identifier: GPL-2.0-only
// The same decision as userspace/lib/advice/decision.c, tier.c and tiers/. The page's tests check that the two agree.

/**
 * An answer is a value of enum purchase. A price or a count that was not given is NaN.
 * @typedef {{name: string, title: string, low: number, likely: number, high: number, price: number | null,
 *	bestAnswer: number}} Card
 * @typedef {{load: number | null, freeBenefit: number, freeBenefitLow: number, serversGiven: boolean,
 *	withoutCard: number, unknownShare: number | null, cards: Card[],
 *	secondOpinions: Tier[]}} Tier
 * @typedef {{assumedCostShare: number, clearlyBetter: number, answers: {name: string, words: string}[]}} Rules
 * @typedef {{targetLoad: number, serverCost: number, cardPrice: number}} Prices
 * @typedef {{needed: number, afterFree: number[], withCard: number[], netSaving: number[]}} Size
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

/** @param {number} servers */
function roundUp(servers) {
	return Math.max(Math.ceil(servers * (1 - 1e-9)), 1);
}

/** @param {Tier} tier @param {number} servers @param {Prices} prices @param {number} gain @returns {number} not rounded */
function serversAfter(tier, servers, prices, gain) {
	const load = tier.load ?? NaN;

	return servers * load / (prices.targetLoad || load) / (1 + gain);
}

/** @param {Card} card @param {number} cost @param {number} left the servers; if they are known, only whole ones count */
function judgeCard(card, cost, left) {
	/** @param {number} gain */
	const pays = gain => gain > cost && !(roundUp(left / (1 + gain)) * (1 + cost) >= roundUp(left));

	if (card.bestAnswer === NO || pays(card.low))
		return card.bestAnswer;
	return pays(card.likely) ? MARGINAL : NO;
}

/** @param {Card[]} cards @param {number} left @param {Prices} prices @param {Rules} rules */
function chooseCard(cards, left, prices, rules) {
	/** @type {{answer: number, margin: number, best?: Card}} */
	let choice = { answer: UNKNOWN, margin: -Infinity };

	for (const card of cards) {
		const cost = costShare(card, prices, rules), answer = judgeCard(card, cost, left);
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

/** @param {Tier} tier @param {number} servers @param {Prices} prices @param {Rules} rules */
function judge(tier, servers, prices, rules) {
	const left = serversAfter(tier, servers, prices, tier.freeBenefit);
	const { answer, best } = chooseCard(tier.cards, left, prices, rules);

	return { best, left, answer: answer > NO ? answer : couldPay(tier, prices, rules) ? UNKNOWN : tier.withoutCard };
}

/**
 * Whether a second opinion gives the same answer for the same card.
 * @param {Tier} other @param {{answer: number, best?: Card}} first @param {number} servers @param {Prices} prices @param {Rules} rules
 */
function confirms(other, { answer, best }, servers, prices, rules) {
	const second = judge(other, servers, prices, rules);

	return second.answer === answer && (answer <= NO ||
		other.cards.some(card => card.name === best?.name && judgeCard(card, costShare(card, prices, rules), second.left) === answer));
}

/**
 * @param {Tier} tier @param {number} servers @param {boolean} given false if the servers are only those that were recorded
 * @param {Prices} prices @param {Rules} rules @returns {Decision}
 */
function decide(tier, servers, given, prices, rules) {
	const first = judge(tier, given ? servers : NaN, prices, rules), { best } = first;
	const disputed = !tier.secondOpinions.every(other => confirms(other, first, given ? servers : NaN, prices, rules));
	const answer = disputed ? UNKNOWN : first.answer, card = answer > NO ? best : undefined;
	const left = serversAfter(tier, servers, prices, tier.freeBenefit);
	const afterFree = [left, serversAfter(tier, servers, prices, tier.freeBenefitLow)].map(roundUp);
	const withCard = [card?.high, card?.low].map(benefit => roundUp(left / (1 + (benefit ?? NaN))));
	const price = (card && cardPrice(card, prices)) || rules.assumedCostShare * prices.serverCost;

	return {
		answer, disputed, card, best, costShare: best ? costShare(best, prices, rules) : NaN,
		assumed: !best || isNaN(cardPrice(best, prices) / prices.serverCost),
		servers, needed: roundUp(serversAfter(tier, servers, prices, 0)), afterFree, withCard,
		netSaving: [withCard[1], withCard[0]].map(count => afterFree[0] * prices.serverCost - count * (prices.serverCost + price)),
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
		afterFree: [0, 1].map(end => sum(decisions, d => d.afterFree[end] || d.servers)),
		withCard: [0, 1].map(end => sum(fitted.length ? decisions : [], d => d.withCard[end] || d.afterFree[0] || d.servers)),
		cards: [0, 1].map(end => sum(fitted, d => d.withCard[end])),
		netSaving: [0, 1].map(end => sum(fitted, d => d.netSaving[end])),
	};
}
