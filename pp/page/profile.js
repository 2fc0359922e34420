// SPDX-License-Identifier: GPL-2.0-or-later
// The sides of the data as one tree of paths, over one table of functions.
/** @import { Listing, Side } from "./types.js" */
import { printable } from "./words.js";

/**
 * @typedef {"root" | "program" | "library" | "kernel" | "short"} Kind
 * @typedef {object} Func
 * @property {string} name
 * @property {string} signature
 * @property {string} image
 * @property {Kind} kind A root is no function, but an application or "all".
 * @property {(Listing | undefined)[]} listings By side.
 */

/**
 * @param {Side} side
 * @returns {[key: string, func: Func, listing?: Listing][]} By the side's indexes.
 *   Functions with one key are the same function in a difference.
 */
function describeFunctions(side) {
	const programs = new Set(side.threads.map((thread) => thread.image));
	const roots = side.images.map(({ name }) => ({ name }));
	/** @type {Side["functions"]} */
	const all = [...side.functions, ...roots];
	return all.map(({ name, signature, image, file, listing }, index) => {
		/** @type {Kind} */
		let kind = index < side.functions.length ? "short" : "root";
		if (image !== undefined) {
			kind = programs.has(image) ? "program" : "library";
			if (side.images[image].kernel) kind = "kernel";
		}
		/** @type {Func} */
		const func = {
			name: printable(name),
			signature: printable(signature ?? name),
			image: image === undefined ? "" : printable(side.images[image].name),
			kind,
			listings: [],
		};
		return [
			[func.image, name, signature, file].join("\0"),
			func,
			side.listings?.[listing ?? -1],
		];
	});
}

/**
 * Path 0 is above all others, and each comes after its parent. The sides share
 * functions, but no paths.
 */
export class Profile {
	/** @param {Side[]} sides */
	constructor(sides) {
		const size = sides.reduce((sum, side) => sum + side.paths.length / 2, 1);
		this.sides = sides;
		this.compares = sides.length > 1;
		/** In an absolute difference, what the counts are for one of. */
		this.per = sides[0].per;
		this.hasStacks = sides.some((side) => side.hasStacks);
		/** @type {Func[]} */
		this.functions = [{ name: "all", signature: "all", image: "", kind: "root", listings: [] }];
		/** @type {number[]} What to add to the numbers of a side's paths. */
		this.bases = [];
		this.parent = new Int32Array(size);
		this.func = new Int32Array(size);
		this.firstChild = new Int32Array(size);
		this.nextSibling = new Int32Array(size);
		/** Whether the function of a path is also among its callers. */
		this.recurs = new Uint8Array(size);

		/** @type {Map<string, number>} */
		const known = new Map();
		let base = 0;
		sides.forEach((side, index) => {
			this.#addPaths(side.paths, base, this.#addFunctions(index, known));
			this.bases.push(base);
			base += side.paths.length / 2;
		});
		this.#findRecursion();
	}

	/**
	 * @param {number} side
	 * @param {Map<string, number>} known
	 * @returns {number[]} Our indexes, by the side's.
	 */
	#addFunctions(side, known) {
		return describeFunctions(this.sides[side]).map(([key, func, listing]) => {
			let index = this.compares || func.kind === "root" ? known.get(key) : undefined;
			const merged = index !== undefined && side in this.functions[index].listings;
			index ??= this.functions.push(func) - 1;
			known.set(key, index);
			// One listing cannot hold the samples of two namesakes.
			this.functions[index].listings[side] = merged ? undefined : listing;
			return index;
		});
	}

	/**
	 * @param {number[]} pairs
	 * @param {number} base
	 * @param {number[]} functions
	 * @returns {void}
	 */
	#addPaths(pairs, base, functions) {
		for (let i = 0, path = base + 1; i < pairs.length; i += 2, path++) {
			const parent = pairs[i] ? path - pairs[i] : 0;
			this.parent[path] = parent;
			this.func[path] = functions[pairs[i + 1]];
			this.nextSibling[path] = this.firstChild[parent];
			this.firstChild[parent] = path;
		}
	}

	/** @returns {void} */
	#findRecursion() {
		const { parent, func, firstChild, nextSibling, recurs } = this;
		const open = new Int32Array(this.functions.length);
		for (let path = firstChild[0]; path;) {
			recurs[path] = open[func[path]]++ ? 1 : 0;
			let next = firstChild[path];
			for (; !next && path; path = parent[path]) {
				open[func[path]]--;
				next = nextSibling[path];
			}
			path = next;
		}
	}
}
