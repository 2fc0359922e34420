// SPDX-License-Identifier: GPL-2.0-or-later
// The menus of events, processes and threads, and the timelines.
/** @import { Profile } from "./profile.js" */
/** @import { Filter } from "./totals.js" */
/** @import { Side, Thread } from "./types.js" */
import { byId, fill } from "./dom.js";
import { firstMeasure, measuresOf } from "./measures.js";
import { Timeline } from "./timeline.js";
import { Field } from "./types.js";
import { printable } from "./words.js";

/**
 * @typedef {{key: string, label: string}} Choice
 * @typedef {{process: Choice, thread: Choice, count: number}} Owner
 */

/**
 * Ids are reused, so they go with a start time. Two recordings share none, so a
 * difference goes by names.
 * @param {Side} side
 * @param {Thread} thread
 * @param {boolean} compares
 * @returns {Owner}
 */
function ownerOf(side, { image, name, pid, processStart, tid, start }, compares) {
	const program = printable(side.images[image].name);
	/** @type {(label: string, id: number, since: number) => Choice} */
	const choice = (label, id, since) =>
		compares || !id
			? { key: `:${label}`, label }
			: { key: `${id}:${since}:${program}`, label: `${label} (${id})` };
	return {
		process: choice(program, pid, processStart),
		thread: choice(printable(name || program), tid, start),
		count: 0,
	};
}

/**
 * @param {HTMLSelectElement} menu
 * @param {string} all The label of the first option, which is no filter.
 * @param {Owner[]} owners
 * @param {"process" | "thread"} kind
 * @returns {void}
 */
function offer(menu, all, owners, kind) {
	/** @type {Map<string, {label: string, count: number}>} */
	const choices = new Map();
	for (const {
		[kind]: { key, label },
		count,
	} of owners)
		choices.set(key, { label, count: count + (choices.get(key)?.count ?? 0) });
	const busiest = [...choices].sort(([, a], [, b]) => b.count - a.count);
	fill(menu, [new Option(all, ""), ...busiest.map(([key, { label }]) => new Option(label, key))]);
}

export class Filters {
	#event = /** @type {HTMLSelectElement} */ (byId("event"));
	#process = /** @type {HTMLSelectElement} */ (byId("process"));
	#thread = /** @type {HTMLSelectElement} */ (byId("thread"));
	/** By side and thread. */
	#owners;
	/** By side. */
	#measures;

	/**
	 * @param {Profile} profile
	 * @param {() => void} onChange
	 */
	constructor({ sides, compares }, onChange) {
		this.#measures = sides.map(measuresOf);
		const [measures] = this.#measures;
		const first = firstMeasure(measures);
		this.#owners = sides.map((side) => {
			const owners = side.threads.map((thread) => ownerOf(side, thread, compares));
			for (let i = 0; i < side.counts.length; i += Field.SIZE)
				owners[side.counts[i + Field.THREAD]].count +=
					side.counts[i + Field.COUNT] *
					measures[first].weights[side.counts[i + Field.EVENT]];
			return owners;
		});
		this.timelines = sides.map(
			(side, i) => new Timeline(side, compares ? ["Before: ", "After: "][i] : "", onChange),
		);
		fill(
			byId("timelines"),
			this.timelines.map(({ element }) => element),
		);

		fill(
			this.#event,
			measures.map(({ label }) => new Option(printable(label))),
		);
		this.#event.hidden = measures.length < 2;
		this.#event.selectedIndex = first;
		offer(this.#process, "All processes", this.#owners.flat(), "process");
		this.#offerThreads();
		this.#event.onchange = this.#thread.onchange = onChange;
		this.#process.onchange = () => {
			this.#offerThreads();
			onChange();
		};
	}

	/** @returns {void} */
	#offerThreads() {
		const { value } = this.#process;
		offer(
			this.#thread,
			"All threads",
			this.#owners.flat().filter(({ process }) => !value || process.key === value),
			"thread",
		);
	}

	/** @returns {Filter[]} By side. */
	get chosen() {
		const [process, thread] = [this.#process.value, this.#thread.value];
		return this.#owners.map((owners, side) => ({
			measure: this.#measures[side][this.#event.selectedIndex],
			threads: owners.map(
				(owner) =>
					(!process || owner.process.key === process) &&
					(!thread || owner.thread.key === thread),
			),
			spans: this.timelines[side].spans,
		}));
	}
}
