// SPDX-License-Identifier: GPL-2.0-or-later
// The timeline of one side. A session knows the span of time that a count is from,
// not each sample's moment, so a range is made of whole spans and its counts are exact.
/** @import { Side } from "./types.js" */
import { fill, make, onKeys } from "./dom.js";
import { duration, ratio } from "./words.js";

/** @typedef {{start: number, end: number, spans: number[]}} Slot */

const MOST_SLOTS = 400;

/**
 * @param {Side["spans"]} spans
 * @returns {Slot[]} In order and apart: spans that mostly overlap share one.
 */
function makeSlots(spans) {
	const dated = [...spans.keys()]
		.filter((span) => spans[span][1])
		.sort((a, b) => spans[a][0] - spans[b][0] || spans[b][1] - spans[a][1]);
	if (!dated.length) return [];
	const least = (spans[dated[dated.length - 1]][0] - spans[dated[0]][0]) / MOST_SLOTS;
	/** @type {Slot[]} */
	const slots = [];
	for (const span of dated) {
		const [start, end] = spans[span];
		const last = slots.at(-1);
		if (last && (start + end) / 2 < Math.max(last.end, last.start + least)) {
			last.end = Math.max(last.end, end);
			last.spans.push(span);
		} else {
			slots.push({ start: Math.max(start, last?.end ?? 0), end, spans: [span] });
		}
	}
	return slots;
}

export class Timeline {
	#track = make("div", "track");
	#caption = make("span");
	/** @type {?[anchor: number, head: number]} Slots, in either order. */
	#range = null;
	#side;
	#title;
	#slots;
	#start;
	#length;
	#onChange;

	/**
	 * @param {Side} side
	 * @param {string} title
	 * @param {() => void} onChange
	 */
	constructor(side, title, onChange) {
		this.#side = side;
		this.#title = title;
		this.#onChange = onChange;
		this.#slots = makeSlots(side.spans);
		this.#start = this.#slots[0]?.start ?? 0;
		this.#length = (this.#slots.at(-1)?.end ?? 0) - this.#start;
		const axis = make(
			"div",
			"axis",
			make("span", "", "0 s"),
			this.#caption,
			make("span", "", duration(1e6 * this.#length)),
		);
		this.element = make("div", "timeline card", this.#track, axis);
		this.element.hidden = !this.#slots.length;
		this.element.tabIndex = 0;
		this.element.role = "application";
		this.element.ariaLabel = `${title}Timeline: arrows choose a range`;
		this.#listen();
	}

	/** @returns {void} */
	#listen() {
		const { element } = this;
		element.onpointerdown = (event) => {
			if (event.button) return;
			element.setPointerCapture(event.pointerId);
			this.#choose([this.#slotAt(event), this.#slotAt(event)]);
		};
		element.onpointermove = (event) => {
			if (this.#range && element.hasPointerCapture(event.pointerId))
				this.#choose([this.#range[0], this.#slotAt(event)]);
		};
		element.ondblclick = () => this.#choose(null);
		onKeys(element, {
			ArrowLeft: (event) => this.#step(-1, event.shiftKey),
			ArrowRight: (event) => this.#step(1, event.shiftKey),
			Escape: () => this.#choose(null),
		});
	}

	/**
	 * @param {MouseEvent} event
	 * @returns {number} The nearest slot.
	 */
	#slotAt({ clientX }) {
		const { left, width } = this.#track.getBoundingClientRect();
		const time = this.#start + (this.#length * (clientX - left)) / width;
		return this.#slots.findIndex(
			({ end }, i) => time < (end + (this.#slots[i + 1]?.start ?? Infinity)) / 2,
		);
	}

	/**
	 * @param {number} step
	 * @param {boolean} extend
	 * @returns {void}
	 */
	#step(step, extend) {
		const from = this.#range?.[1] ?? (step > 0 ? -1 : this.#slots.length);
		const head = Math.max(0, Math.min(this.#slots.length - 1, from + step));
		this.#choose([extend && this.#range ? this.#range[0] : head, head]);
	}

	/**
	 * @param {?[number, number]} range
	 * @returns {void}
	 */
	#choose(range) {
		if (String(range) === String(this.#range)) return;
		this.#range = range;
		this.#onChange();
	}

	/** @returns {Slot[]} */
	get #chosen() {
		const range = this.#range;
		return range ? this.#slots.slice(Math.min(...range), Math.max(...range) + 1) : this.#slots;
	}

	/** @returns {boolean[]} By span, whether it is in the range. */
	get spans() {
		const passes = this.#side.spans.map(() => !this.#range);
		for (const slot of this.#chosen) for (const span of slot.spans) passes[span] = true;
		return passes;
	}

	/** @returns {string} */
	#describe() {
		const chosen = this.#chosen;
		if (!this.#range)
			return chosen.length > 1 ? "drag to choose a range" : "stored as one span of time";
		const [from, to] = [chosen[0].start, chosen[chosen.length - 1].end].map((time) =>
			((time - this.#start) / 1000).toFixed(1),
		);
		return `${from} s to ${to} s · double-click for all`;
	}

	/**
	 * @param {Float64Array} counts By span.
	 * @returns {void}
	 */
	show(counts) {
		const chosen = new Set(this.#chosen);
		// A slot that a few samples have made very short must not dwarf the others.
		const least = Math.max(1, ...this.#slots.map(({ start, end }) => (end - start) / 20));
		const rates = this.#slots.map(
			({ start, end, spans }) =>
				spans.reduce((sum, span) => sum + counts[span], 0) / Math.max(end - start, least),
		);
		const most = Math.max(...rates);
		const bars = this.#slots.map((slot, i) => {
			const bar = make("div", chosen.has(slot) ? "" : "out");
			bar.style.left = `${100 * ratio(slot.start - this.#start, this.#length)}%`;
			bar.style.width = `${100 * ratio(slot.end - slot.start, this.#length)}%`;
			bar.style.height = `max(1px, ${100 * ratio(rates[i], most)}%)`;
			return bar;
		});
		fill(this.#track, bars);
		this.#caption.textContent = this.#title + this.#describe();
	}
}
