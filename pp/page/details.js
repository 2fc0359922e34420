// SPDX-License-Identifier: GPL-2.0-or-later
// The selected function: its callers and callees, its source, or its assembly.
/** @import { Arcs, Totals } from "./totals.js" */
import { byId, fill, heatCell, make, press } from "./dom.js";
import { assemblyView, sourceView } from "./listing.js";
import { changeCell } from "./table.js";
import { percent, ratio } from "./words.js";

const MOST_CALLS = 200;

/** @typedef {"calls" | "source" | "assembly"} Tab */

/**
 * @param {string} title
 * @param {Arcs} arcs
 * @param {Totals} totals
 * @param {(func: number) => void} onSelect
 * @returns {HTMLElement}
 */
function callTable(title, arcs, totals, onSelect) {
	const { compares, functions } = totals.profile;
	/** @type {(counts: number[]) => number} */
	const weight = (counts) => (compares ? Math.abs(totals.change(counts)) : totals.share(counts));
	const sorted = [...arcs].sort(([, a], [, b]) => weight(b) - weight(a));
	const rows = sorted.slice(0, MOST_CALLS).map(([func, counts]) => {
		const share = compares
			? changeCell(totals.change(counts), totals)
			: heatCell(percent(weight(counts)), ratio(weight(counts), weight(sorted[0][1])));
		const row = make("tr", "", share, make("td", "", make("button", "", functions[func].name)));
		row.title = `${functions[func].signature}\n${totals.amounts(counts)}`;
		row.onclick = () => {
			onSelect(func);
			byId("pane").focus();
		};
		return row;
	});
	const rest = sorted.length - rows.length;
	if (rest || !rows.length)
		rows.push(
			make("tr", "", make("td"), make("td", "faint", rest ? `and ${rest} more` : "none")),
		);
	const head = make(
		"tr",
		"",
		make("th", "number", compares ? "Δ Total" : "Total"),
		make("th", "", title),
	);
	return make("table", "", make("thead", "", head), make("tbody", "", ...rows));
}

/**
 * @param {Totals} totals
 * @param {number} func
 * @param {(func: number) => void} onSelect
 * @returns {HTMLElement[]}
 */
function callsView(totals, func, onSelect) {
	if (!totals.profile.hasStacks)
		return [
			make(
				"p",
				"",
				"These samples have no stacks. Record with --callgraph to see callers and callees.",
			),
		];
	const { callers, callees } = totals.calls(func);
	return [
		make(
			"div",
			"calls",
			callTable("Callers", callers, totals, onSelect),
			callTable("Callees", callees, totals, onSelect),
		),
	];
}

/**
 * @param {Totals} totals
 * @param {number} func
 * @param {number} side
 * @param {Tab} tab
 * @returns {HTMLElement[]}
 */
function codeView(totals, func, side, tab) {
	const listing = totals.profile.functions[func].listings[side];
	if (!listing)
		return [
			make(
				"p",
				"",
				"The page has the code only of functions with many samples of their own. opannotate lists any.",
			),
		];
	const view = tab === "source" ? sourceView : assemblyView;
	return view(listing, totals.profile.sides[side].files ?? [], totals.instructions(side, func));
}

/**
 * @param {Totals} totals
 * @param {{selected: number, side: number, tab: Tab}} state
 * @param {(func: number) => void} onSelect
 * @returns {void}
 */
export function showDetails(totals, { selected, side, tab }, onSelect) {
	const pane = byId("pane");
	const func = totals.profile.functions[selected];
	press(tab);
	if (!func) {
		byId("selected").replaceChildren();
		fill(pane, [make("p", "", "No function passes the filters.")]);
		return;
	}
	byId("selected").replaceChildren(func.signature, make("small", "", func.image));
	byId("selected").title = func.signature;
	fill(
		pane,
		tab === "calls"
			? callsView(totals, selected, onSelect)
			: codeView(totals, selected, side, tab),
	);
	pane.scrollTop = 0;
	const hottest = pane.querySelector(".hottest")?.getBoundingClientRect();
	if (hottest)
		pane.scrollTop = hottest.top - pane.getBoundingClientRect().top - pane.clientHeight / 2;
}
