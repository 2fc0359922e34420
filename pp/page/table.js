// SPDX-License-Identifier: GPL-2.0-or-later
// The table of functions. It grows by a page of rows as it is scrolled.
/** @import { Totals } from "./totals.js" */
import { byId, fill, heatCell, make, onKeys } from "./dom.js";
import { duration, grouped, percent, ratio } from "./words.js";

const PAGE_ROWS = 100;

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {"number" | "name" | "image"} style
 * @property {(func: number) => number | string} key
 * @property {(func: number) => HTMLElement} cell
 */

/**
 * @param {number} change Of a share.
 * @param {Totals} totals
 * @returns {HTMLElement}
 */
export function changeCell(change, totals) {
	const cell = make(
		"td",
		`number ${change > 0 ? "more" : change < 0 ? "less" : ""}`,
		totals.changeText(change),
	);
	if (!totals.profile.per) cell.title = "Change of the share, in percentage points";
	return cell;
}

/**
 * @param {Totals} totals
 * @returns {Column[]} The first is the one to sort by at the start.
 */
function makeColumns(totals) {
	const { self, selfWaiting, total, profile, filters } = totals;
	/** @type {(title: string, key: (func: number) => number, cell: (value: number) => HTMLElement) => Column} */
	const number = (title, key, cell) => ({
		title,
		style: "number",
		key,
		cell: (func) => cell(key(func)),
	});
	/** @type {(title: string, counts: Float64Array[], side: number) => Column} */
	const share = (title, counts, side) => {
		/** @type {(count: number) => number} */
		const shareOf = (count) => totals.share([count, count], side);
		const most = shareOf(counts[side].reduce((a, b) => Math.max(a, b)));
		return number(
			title,
			(func) => shareOf(counts[side][func]),
			(value) =>
				heatCell(profile.per ? totals.size(value) : percent(value), ratio(value, most)),
		);
	};
	/** @type {(title: string, counts: Float64Array[]) => Column} */
	const change = (title, counts) => {
		/** @type {(func: number) => number} */
		const of = (func) => totals.change(counts.map((side) => side[func]));
		return {
			title,
			style: "number",
			key: profile.per ? (func) => Math.abs(of(func)) : of,
			cell: (func) => changeCell(of(func), totals),
		};
	};
	/** @type {(title: string, style: "name" | "image") => Column} */
	const text = (title, style) => ({
		title,
		style,
		key: (func) => profile.functions[func][style],
		cell: (func) => make("td", style, profile.functions[func][style]),
	});
	const { event, wall } = filters[0].measure;
	/** @type {(title: string, key: (func: number) => number) => Column} */
	const sum = (title, key) =>
		number(title, key, (count) =>
			make(
				"td",
				"number faint",
				event.measure === "time" ? duration(count * event.period) : grouped(count),
			),
		);
	const amounts = wall
		? [
				sum("Running", (func) => self[0][func] - selfWaiting[func]),
				sum("Waiting", (func) => selfWaiting[func]),
			]
		: [sum(event.measure === "time" ? "Time" : "Samples", (func) => self[0][func])];
	const numbers = profile.compares
		? [change("Δ Self", self), share("Before", self, 0), share("After", self, 1)]
		: [share("Self", self, 0), ...amounts];
	if (profile.hasStacks)
		numbers.push(profile.compares ? change("Δ Total", total) : share("Total", total, 0));
	return [...numbers, text("Function", "name"), text("Image", "image")];
}

export class Table {
	#body = byId("rows");
	/** @type {Column[]} */
	#columns = [];
	/** @type {number[]} Every function that passes, in order. */
	functions = [];
	#sortBy = 0;
	#descending = true;
	#selected = -1;
	#totals;
	#onSelect;

	/**
	 * @param {Totals} totals
	 * @param {(func: number) => void} onSelect
	 */
	constructor(totals, onSelect) {
		const box = byId("functions");
		this.#totals = totals;
		this.#onSelect = onSelect;
		box.onscroll = () => {
			if (box.scrollTop + 2 * box.clientHeight > box.scrollHeight)
				this.#grow(this.#body.children.length + PAGE_ROWS);
		};
		onKeys(box, { ArrowUp: () => this.#step(-1), ArrowDown: () => this.#step(1) });
	}

	/**
	 * @param {Totals} totals
	 * @param {?boolean[]} matches By function, during a search.
	 * @returns {void}
	 */
	show(totals, matches) {
		const { functions } = totals.profile;
		this.#totals = totals;
		this.#columns = makeColumns(totals);
		this.functions = [...functions.keys()].filter(
			(func) =>
				functions[func].kind !== "root" &&
				(matches?.[func] ?? true) &&
				totals.total.some((side) => side[func]),
		);
		fill(
			byId("columns"),
			this.#columns.map((column, index) => this.#heading(column, index)),
		);
		this.#sort();
	}

	/**
	 * @param {Column} column
	 * @param {number} index
	 * @returns {HTMLElement}
	 */
	#heading({ title, style }, index) {
		const heading = make("th", style, make("button", "", title));
		heading.onclick = () => {
			this.#descending = index === this.#sortBy ? !this.#descending : style === "number";
			this.#sortBy = index;
			this.#sort();
		};
		return heading;
	}

	/** @returns {void} */
	#sort() {
		const { key } = this.#columns[this.#sortBy];
		const total = this.#totals.total[this.#totals.last];
		const sign = this.#descending ? -1 : 1;
		this.functions = this.functions
			.map((func) => ({ func, value: key(func) }))
			.sort((a, b) =>
				a.value < b.value
					? -sign
					: a.value > b.value
						? sign
						: total[b.func] - total[a.func],
			)
			.map(({ func }) => func);
		const order = this.#descending ? "descending" : "ascending";
		[...byId("columns").children].forEach(
			(heading, index) => (heading.ariaSort = index === this.#sortBy ? order : null),
		);
		this.#body.replaceChildren();
		this.#grow(PAGE_ROWS);
	}

	/**
	 * @param {number} count How many rows to have at least.
	 * @returns {void}
	 */
	#grow(count) {
		for (const func of this.functions.slice(this.#body.children.length, count)) {
			const row = make("tr", "", ...this.#columns.map(({ cell }) => cell(func)));
			row.title = this.#totals.profile.functions[func].signature;
			row.ariaCurrent = func === this.#selected ? "true" : null;
			row.onclick = () => this.#onSelect(func);
			this.#body.append(row);
		}
	}

	/**
	 * @param {number} step
	 * @returns {void}
	 */
	#step(step) {
		const index = this.functions.indexOf(this.#selected);
		const next = index < this.#body.children.length ? index + step : 0;
		if (!(next in this.functions)) return;
		this.#grow(next + 1);
		this.#onSelect(this.functions[next]);
	}

	/**
	 * @param {number} func
	 * @returns {void}
	 */
	select(func) {
		const row = this.#body.children[this.functions.indexOf(func)];
		this.#body.querySelector("[aria-current]")?.removeAttribute("aria-current");
		row?.setAttribute("aria-current", "true");
		if (func !== this.#selected && this.#selected >= 0)
			row?.scrollIntoView({ block: "nearest" });
		this.#selected = func;
	}
}
