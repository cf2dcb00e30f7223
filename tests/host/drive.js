// SPDX-License-Identifier: GPL-2.0-only
// page.sh adds this script to a page. It sets the inputs step by step, and prints the page's state
// at the width of a phone.
let errors = 0;
const count = selector => document.querySelectorAll(selector).length;

document.documentElement.style.width = '360px';
window.addEventListener('error', () => errors++);
const lines = (document.currentScript?.dataset.steps ?? '').split(' ').map(step => {
	for (const [id, value] of step.split(',').map(pair => pair.split('='))) {
		const input = document.getElementById(id);

		if (input instanceof HTMLInputElement) {
			input.value = decodeURIComponent(value);
			input.dispatchEvent(new Event('input'));
		}
	}
	const result = document.getElementById('result')?.dataset ?? {};
	const inputs = Array.from(document.querySelectorAll('input'))
		.filter(input => input.type === 'number').map(input => [input.id, input.valueAsNumber]);
	const drawn = Array.from(document.querySelectorAll('svg'), svg => svg.outerHTML).join('');

	return 'STATE ' + JSON.stringify({
		inputs: Object.fromEntries(inputs), benefit: Number(result.benefit), before: result.before,
		after: result.after, here: document.querySelector('#curve .here')?.getAttribute('cy'),
		pictures: count('svg'), marks: count('.mark'), bold: count(':not(.tile) > b'), text: document.body.innerText,
		figures: Array.from(document.querySelectorAll('[data-show]'), e => [e.getAttribute('data-show'), e.textContent]),
		purchases: Array.from(document.querySelectorAll('div[data-purchase]'), e => e.getAttribute('data-purchase')),
		problem: document.getElementById('problem')?.textContent ?? '', width: document.body.scrollWidth,
		errors: errors + (drawn.match(/NaN|Infinity|undefined/g) ?? []).length,
	});
});

document.body.textContent = '\n' + lines.join('\n') + '\n';
