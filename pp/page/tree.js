// SPDX-License-Identifier: GPL-2.0-or-later
// The frames of the flame graph. A frame's children are found when they are first
// wanted, so the work follows what is wide enough to see.
/** @import { Totals } from "./totals.js" */

export class Frame {
	/** @type {?Frame[]} */
	#children = null;
	/** @type {number[]} The paths that it stands for. */
	#paths = [];
	/** @type {number[]} Bottom up: the count that has come up through each. */
	#weights = [];
	/** @type {?number} */
	#waiting = null;

	/**
	 * @param {Totals} totals
	 * @param {boolean} inverted
	 * @param {?Frame} parent Null for the root.
	 * @param {number} func
	 */
	constructor(totals, inverted, parent = null, func = 0) {
		this.totals = totals;
		this.inverted = inverted;
		this.parent = parent;
		this.func = func;
		/** @type {number} */
		this.depth = parent ? parent.depth + 1 : 0;
		/** By side. */
		this.counts = totals.whole.map((whole) => (parent ? 0 : whole));
		if (!parent) this.#paths.push(0);
	}

	/**
	 * @param {(path: number, weight: number) => void} visit
	 * @returns {void}
	 */
	#visitNext(visit) {
		const { pathSelf, pathTotal, profile } = this.totals;
		const { parent, firstChild, nextSibling } = profile;
		if (!this.inverted) {
			for (const path of this.#paths)
				for (let next = firstChild[path]; next; next = nextSibling[next])
					visit(next, pathTotal[next]);
		} else if (this.parent) {
			this.#paths.forEach((path, i) => visit(parent[path], this.#weights[i]));
		} else {
			pathSelf.forEach((weight, path) => visit(path, weight));
		}
	}

	/** @returns {Frame[]} The widest first. */
	get children() {
		if (this.#children) return this.#children;
		const { totals, inverted } = this;
		/** @type {Map<number, Frame>} */
		const found = new Map();
		this.#visitNext((path, weight) => {
			if (!path || !weight) return;
			const func = totals.profile.func[path];
			let child = found.get(func);
			if (!child) found.set(func, (child = new Frame(totals, inverted, this, func)));
			child.counts[totals.sideOf(path)] += weight;
			child.#paths.push(path);
			if (inverted) child.#weights.push(weight);
		});
		this.#children = [...found.values()].sort(
			(a, b) => b.counts[totals.last] - a.counts[totals.last] || a.func - b.func,
		);
		return this.#children;
	}

	/** @returns {number} The share of its counts that is waiting; bottom up, an estimate. */
	get waiting() {
		const { pathWaiting, pathTotal } = this.totals;
		/** @type {(counts: Float64Array) => number} */
		const sum = (counts) => this.#paths.reduce((all, path) => all + counts[path], 0);
		return (this.#waiting ??= sum(pathWaiting) / (sum(pathTotal) || 1));
	}

	/** @returns {Frame[]} From the root to this one. */
	get trail() {
		const trail = [];
		for (let /** @type {?Frame} */ at = this; at; at = at.parent) trail.push(at);
		return trail.reverse();
	}

	/**
	 * @param {Frame} other Of another tree.
	 * @param {number} side
	 * @returns {Frame} The nearest to it below this root, that has counts on that side.
	 */
	follow(other, side) {
		/** @type {Frame} */
		let at = this;
		for (const { func } of other.trail.slice(1)) {
			const next = at.children.find((child) => child.func === func);
			if (!next?.counts[side]) break;
			at = next;
		}
		return at;
	}
}

/**
 * @typedef {object} Box
 * @property {Frame} frame
 * @property {number} x
 * @property {number} width
 * @property {{x: number, width: number}} [crumbs] Its children that are too narrow to tell apart.
 */

/**
 * @param {Frame} zoom It and its ancestors get the whole width.
 * @param {number} side Whose counts give the widths.
 * @param {number} width In pixels. A frame needs two to get a box.
 * @returns {Box[][]} By depth, from the left.
 */
export function layOut(zoom, side, width) {
	/** @type {Box[][]} */
	const rows = zoom.trail.map((frame) => [{ frame, x: 0, width }]);
	const scale = width / zoom.counts[side];
	for (;;) {
		/** @type {Box[]} */
		const row = [];
		for (const box of rows[rows.length - 1]) {
			const crumbs = (box.crumbs = { x: box.x, width: 0 });
			for (const frame of box.frame.children) {
				const size = frame.counts[side] * scale;
				if (size >= 2) {
					row.push({ frame, x: crumbs.x, width: size });
					crumbs.x += size;
				} else if (size) {
					crumbs.width += size;
				}
			}
		}
		if (!row.length) return rows;
		rows.push(row);
	}
}
