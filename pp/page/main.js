// SPDX-License-Identifier: GPL-2.0-or-later
// The state of the page, and what each control changes.
/** @import { Tab } from "./details.js" */
import { isDark } from "./colours.js";
import { showDetails } from "./details.js";
import { byId, onKeys, press } from "./dom.js";
import { Filters } from "./filters.js";
import { Flame } from "./flame.js";
import { openAbout, showHeader, showLegend } from "./header.js";
import { Profile } from "./profile.js";
import { Table } from "./table.js";
import { Totals } from "./totals.js";
import { grouped } from "./words.js";

/**
 * @param {string} text Part of a name in any case, or /PATTERN/.
 * @returns {(name: string) => boolean}
 */
function matcher(text) {
	const lower = text.toLowerCase();
	try {
		const pattern = /^\/.+\/$/.test(text) && new RegExp(text.slice(1, -1));
		if (pattern) return (name) => pattern.test(name);
	} catch {
		// What is no pattern is text.
	}
	return (name) => name.toLowerCase().includes(lower);
}

class Page {
	#search = /** @type {HTMLInputElement} */ (byId("search"));
	/** @type {?boolean[]} */
	#matches = null;
	#inverted = false;
	#state;
	#profile;
	#filters;
	#totals;
	#flame;
	#table;

	/** @param {Profile} profile */
	constructor(profile) {
		this.#profile = profile;
		this.#filters = new Filters(profile, () => this.#filter());
		this.#totals = new Totals(profile, this.#filters.chosen);
		this.#flame = new Flame(this.#totals, (func) => this.#select(func));
		this.#table = new Table(this.#totals, (func) => this.#select(func));
		this.#state = {
			selected: -1,
			side: this.#totals.last,
			tab: /** @type {Tab} */ (profile.hasStacks ? "calls" : "assembly"),
		};
		byId("widths").hidden = !profile.compares;
		document.body.classList.toggle("compares", profile.compares);
		showHeader(this.#totals);
		this.#listen();
		this.#show();
		this.#flame.shrink();
	}

	/** @returns {void} */
	#listen() {
		const system = matchMedia("(prefers-color-scheme: dark)");
		system.onchange = () => this.#setTheme(system.matches);
		this.#setTheme(system.matches);
		byId("theme").onclick = () => this.#setTheme(!isDark());
		byId("top-down").onclick = () => this.#invert(false);
		byId("bottom-up").onclick = () => this.#invert(true);
		["before", "after"].forEach(
			(id, side) => (byId(id).onclick = () => this.#setSide(id, side)),
		);
		for (const tab of /** @type {Tab[]} */ (["calls", "source", "assembly"]))
			byId(tab).onclick = () => this.#open(tab);
		this.#search.oninput = () => this.#find();
		onKeys(this.#search, {
			Enter: () => {
				this.#select(this.#table.functions[0] ?? this.#state.selected);
				byId("functions").focus();
			},
			Escape: () => {
				this.#clearSearch();
				byId("flame").focus();
			},
		});
		onKeys(document.body, {
			"/": () => this.#search.select(),
			"?": openAbout,
			g: () => byId("flame").focus(),
			f: () => byId("functions").focus(),
			i: () => this.#invert(!this.#inverted),
			t: () => this.#setTheme(!isDark()),
			c: () => this.#open("calls"),
			s: () => this.#open("source"),
			a: () => this.#open("assembly"),
			Escape: () => (this.#matches ? this.#clearSearch() : this.#flame.reset()),
		});
	}

	/**
	 * @param {boolean} dark
	 * @returns {void}
	 */
	#setTheme(dark) {
		document.documentElement.classList.toggle("dark", dark);
		showLegend(this.#totals);
		this.#flame.draw();
	}

	/**
	 * @param {boolean} inverted
	 * @returns {void}
	 */
	#invert(inverted) {
		this.#inverted = inverted;
		press(inverted ? "bottom-up" : "top-down");
		this.#flame.show(this.#totals, inverted, this.#state.side);
	}

	/**
	 * @param {string} id Of its button.
	 * @param {number} side
	 * @returns {void}
	 */
	#setSide(id, side) {
		this.#state.side = side;
		press(id);
		this.#show();
	}

	/**
	 * @param {Tab} tab
	 * @returns {void}
	 */
	#open(tab) {
		this.#state.tab = tab;
		this.#select(this.#state.selected);
	}

	/** @returns {void} */
	#filter() {
		this.#totals = new Totals(this.#profile, this.#filters.chosen);
		showLegend(this.#totals);
		this.#show();
	}

	/** @returns {void} */
	#show() {
		const totals = this.#totals;
		byId("summary").textContent = totals.amounts(totals.whole);
		this.#filters.timelines.forEach((timeline, side) => timeline.show(totals.bySpan[side]));
		this.#flame.show(totals, this.#inverted, this.#state.side);
		this.#find();
	}

	/** @returns {void} */
	#clearSearch() {
		this.#search.value = "";
		this.#find();
	}

	/** @returns {void} */
	#find() {
		const totals = this.#totals;
		const test = matcher(this.#search.value);
		const matches = this.#search.value
			? this.#profile.functions.map(({ kind, name }) => kind !== "root" && test(name))
			: null;
		this.#matches = matches;
		this.#table.show(totals, matches);
		const { functions } = this.#table;
		byId("matches").textContent = matches
			? `${grouped(functions.length)} found, in ${totals.shares(totals.within(matches))}`
			: "";
		this.#select(this.#state.selected < 0 ? (functions[0] ?? -1) : this.#state.selected);
	}

	/**
	 * @param {number} func Or -1.
	 * @returns {void}
	 */
	#select(func) {
		this.#state.selected = func;
		this.#flame.mark(func, this.#matches);
		this.#table.select(func);
		showDetails(this.#totals, this.#state, (other) => this.#select(other));
	}
}

new Page(new Profile(JSON.parse(byId("data").textContent ?? "")));
