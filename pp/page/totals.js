// SPDX-License-Identifier: GPL-2.0-or-later
// The counts that pass the filters, added up by path and by function.
/** @import { Measure } from "./measures.js" */
/** @import { Profile } from "./profile.js" */
import { Field } from "./types.js";
import { amount, duration, grouped, percent, points, printable, ratio } from "./words.js";

/**
 * @typedef {object} Filter What passes on one side.
 * @property {Measure} measure
 * @property {boolean[]} threads
 * @property {boolean[]} spans
 * @typedef {Map<number, number[]>} Arcs By function, a count for each side.
 */

export class Totals {
	/**
	 * @param {Profile} profile
	 * @param {Filter[]} filters By side.
	 */
	constructor(profile, filters) {
		const { parent, func, recurs, sides, functions } = profile;
		this.profile = profile;
		this.filters = filters;
		/** The side that is shown where only one can be: the second. */
		this.last = sides.length - 1;
		this.pathSelf = new Float64Array(parent.length);
		this.whole = sides.map(() => 0);
		/** By side and span, whatever the range of time. */
		this.bySpan = sides.map((side) => new Float64Array(side.spans.length));
		/** By side and function. A wait is its site's own, not the scheduler's. */
		this.self = sides.map(() => new Float64Array(functions.length));
		/** By path: the part of its total that is waiting. */
		this.pathWaiting = new Float64Array(parent.length);
		/** By function, on the last side: the part of its own that is. */
		this.selfWaiting = new Float64Array(functions.length);
		sides.forEach((_, side) => this.#count(side));

		const total = (this.pathTotal = this.pathSelf.slice());
		/** By side and function. A stack counts once, however often it has one. */
		this.total = sides.map(() => new Float64Array(functions.length));
		for (let path = parent.length - 1; path > 0; path--) {
			const side = this.sideOf(path);
			total[parent[path]] += total[path];
			this.pathWaiting[parent[path]] += this.pathWaiting[path];
			if (!recurs[path]) this.total[side][func[path]] += total[path];
		}
	}

	/**
	 * @param {number} path
	 * @returns {number}
	 */
	sideOf(path) {
		return path > this.profile.bases[this.last] ? this.last : 0;
	}

	/**
	 * Visit the records of the chosen event and threads.
	 * @param {number} side
	 * @param {(path: number, count: number, span: number, instruction: number, site: number, waits: boolean) => void} visit
	 * @returns {void}
	 */
	#scan(side, visit) {
		const { counts, events } = this.profile.sides[side];
		const { measure, threads } = this.filters[side];
		const base = this.profile.bases[side];
		for (let i = 0; i < counts.length; i += Field.SIZE)
			if (measure.weights[counts[i + Field.EVENT]] && threads[counts[i + Field.THREAD]])
				visit(
					base + counts[i + Field.PATH],
					counts[i + Field.COUNT] * measure.weights[counts[i + Field.EVENT]],
					counts[i + Field.SPAN],
					counts[i + Field.INSTRUCTION],
					base + counts[i + Field.PATH] - counts[i + Field.SITE],
					events[counts[i + Field.EVENT]].waits,
				);
	}

	/**
	 * @param {number} side
	 * @returns {void}
	 */
	#count(side) {
		const { func } = this.profile;
		this.#scan(side, (path, count, span, _, site, waits) => {
			this.bySpan[side][span] += count;
			if (!this.filters[side].spans[span]) return;
			this.pathSelf[path] += count;
			this.self[side][func[site]] += count;
			this.whole[side] += count;
			if (!waits || side !== this.last) return;
			this.pathWaiting[path] += count;
			this.selfWaiting[func[site]] += count;
		});
	}

	/**
	 * @param {number} side
	 * @param {number} func
	 * @returns {Map<number, number>} Its own counts, by number of instruction.
	 */
	instructions(side, func) {
		/** @type {Map<number, number>} */
		const counts = new Map();
		this.#scan(side, (_, count, span, number, site) => {
			if (this.profile.func[site] === func && this.filters[side].spans[span])
				counts.set(number, (counts.get(number) ?? 0) + count);
		});
		return counts;
	}

	/**
	 * @param {number} path
	 * @returns {boolean} Whether its last call is also further up its stack.
	 */
	#repeatsCall(path) {
		const { parent, func, recurs } = this.profile;
		for (let up = recurs[path] ? parent[path] : 0; up; up = parent[up])
			if (func[up] === func[path] && func[parent[up]] === func[parent[path]]) return true;
		return false;
	}

	/**
	 * @param {number} chosen A function.
	 * @returns {{callers: Arcs, callees: Arcs}}
	 */
	calls(chosen) {
		const { parent, func, functions } = this.profile;
		/** @type {{callers: Arcs, callees: Arcs}} */
		const calls = { callers: new Map(), callees: new Map() };
		/** @type {(arcs: Arcs, other: number, path: number) => void} */
		const add = (arcs, other, path) => {
			const counts = arcs.get(other) ?? this.whole.map(() => 0);
			counts[this.sideOf(path)] += this.pathTotal[path];
			arcs.set(other, counts);
		};
		for (let path = 1; path < parent.length; path++) {
			const caller = func[parent[path]];
			if (func[path] !== chosen && caller !== chosen) continue;
			if (!this.pathTotal[path] || this.#repeatsCall(path)) continue;
			if (caller === chosen) add(calls.callees, func[path], path);
			if (func[path] === chosen && functions[caller].kind !== "root")
				add(calls.callers, caller, path);
		}
		return calls;
	}

	/**
	 * @param {boolean[]} marked By function.
	 * @returns {number[]} By side, the counts whose stacks have such a function.
	 */
	within(marked) {
		const { parent, func } = this.profile;
		const inside = new Uint8Array(parent.length);
		const counts = this.whole.map(() => 0);
		for (let path = 1; path < parent.length; path++) {
			if (!inside[parent[path]] && !marked[func[path]]) continue;
			inside[path] = 1;
			counts[this.sideOf(path)] += this.pathSelf[path];
		}
		return counts;
	}

	/**
	 * @param {number[]} counts By side.
	 * @param {number} [side]
	 * @returns {number}
	 */
	share(counts, side = this.last) {
		// In an absolute difference, both sides are shares of the larger one.
		return ratio(counts[side], this.profile.per ? Math.max(...this.whole) : this.whole[side]);
	}

	/**
	 * @param {number[]} counts By side.
	 * @returns {number} By how much their share has grown.
	 */
	change(counts) {
		return this.share(counts) - this.share(counts, 0);
	}

	/**
	 * @param {number} share In an absolute difference.
	 * @returns {string} The time or the events that it stands for.
	 */
	size(share) {
		const count = Math.round(share * Math.max(...this.whole));
		return this.filters[0].measure.event.unit === "nanoseconds"
			? duration(count)
			: grouped(count);
	}

	/**
	 * @param {number} change Of a share.
	 * @returns {string} In percentage points, unless the difference is absolute.
	 */
	changeText(change) {
		if (!this.profile.per) return points(change);
		return `${change > 0 ? "+" : change < 0 ? "−" : ""}${this.size(Math.abs(change))}`;
	}

	/**
	 * @param {number[]} counts By side.
	 * @returns {string}
	 */
	amounts(counts) {
		if (this.profile.per)
			return counts.map((_, side) => this.size(this.share(counts, side))).join(" → ");
		return this.filters
			.map(({ measure }, side) => amount(measure.event, counts[side]))
			.join(" → ");
	}

	/**
	 * @param {number[]} counts By side.
	 * @returns {string}
	 */
	shares(counts) {
		const shares = counts.map((_, side) => percent(this.share(counts, side))).join(" → ");
		const unit = this.profile.per ? `per ${printable(this.profile.per)}` : "points";
		return this.last ? `${shares} (${this.changeText(this.change(counts))} ${unit})` : shares;
	}
}
