// SPDX-License-Identifier: GPL-2.0-or-later
// The flame graph. The canvas is only as high as its window, and shows the rows
// that are scrolled to.
/** @import { Totals } from "./totals.js" */
/** @import { Box } from "./tree.js" */
import { changeColour, kindColour, matchColour, waitColour } from "./colours.js";
import { byId, make, onKeys } from "./dom.js";
import { Frame, layOut } from "./tree.js";
import { ratio } from "./words.js";

const ROW_HEIGHT = 18;

export class Flame {
	#window = byId("flame");
	#canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
	/** @type {Box[][]} */
	#rows = [];
	/** @type {?boolean[]} By function, during a search. */
	#matches = null;
	#selected = -1;
	#onSelect;
	#side;
	#zoom;
	#cursor;

	/**
	 * @param {Totals} totals
	 * @param {(func: number) => void} onSelect
	 */
	constructor(totals, onSelect) {
		this.#onSelect = onSelect;
		this.#side = totals.last;
		this.#zoom = this.#cursor = new Frame(totals, false);
		new ResizeObserver(() => this.#layOut()).observe(this.#window);
		this.#window.onscroll = this.#window.onfocus = this.#window.onblur = () => this.draw();
		this.#canvas.onmousemove = (event) => this.#hover(event);
		this.#canvas.onmouseleave = () => (byId("tip").hidden = true);
		this.#canvas.onclick = (event) => {
			this.#zoomTo(this.#frameAt(event));
			this.#hover(event);
		};
		byId("reset").onclick = () => this.reset();
		onKeys(this.#window, {
			ArrowUp: () => this.#moveTo(this.#cursor.parent),
			ArrowDown: () =>
				this.#moveTo(
					this.#rows[this.#cursor.depth + 1]?.find(
						({ frame }) => frame.parent === this.#cursor,
					)?.frame,
				),
			ArrowLeft: () => this.#moveBy(-1),
			ArrowRight: () => this.#moveBy(1),
			Enter: () => this.#zoomTo(this.#cursor),
			Backspace: () => this.#zoomTo(this.#zoom.parent),
		});
	}

	/**
	 * Show other counts, or show them otherwise. The zoom stays if it can.
	 * @param {Totals} totals
	 * @param {boolean} inverted
	 * @param {number} side Whose counts give the widths.
	 * @returns {void}
	 */
	show(totals, inverted, side) {
		const root = new Frame(totals, inverted);
		const turned = inverted !== this.#zoom.inverted;
		this.#side = side;
		this.#zoom = this.#cursor = turned ? root : root.follow(this.#zoom, side);
		if (turned) this.#window.scrollTop = 0;
		this.#layOut();
	}

	/**
	 * @param {number} selected A function to outline wherever it is.
	 * @param {?boolean[]} matches
	 * @returns {void}
	 */
	mark(selected, matches) {
		this.#selected = selected;
		this.#matches = matches;
		this.draw();
	}

	/**
	 * Give up the room that a shallow graph does not need.
	 * @returns {void}
	 */
	shrink() {
		const graph = byId("graph");
		const spare = this.#window.clientHeight - (this.#rows.length + 2) * ROW_HEIGHT;
		if (spare > 0) graph.style.height = `${graph.offsetHeight - spare}px`;
	}

	/** @returns {void} */
	reset() {
		this.#zoomTo(this.#zoom.trail[0]);
	}

	/**
	 * @param {Frame | null | undefined} frame
	 * @returns {void}
	 */
	#zoomTo(frame) {
		if (!frame) return;
		this.#zoom = frame;
		this.#layOut();
		this.#moveTo(frame);
	}

	/**
	 * @param {Frame | null | undefined} frame
	 * @returns {void}
	 */
	#moveTo(frame) {
		if (!frame) return;
		const { scrollTop, clientHeight } = this.#window;
		const top = frame.depth * ROW_HEIGHT;
		this.#window.scrollTop = Math.min(
			top,
			Math.max(scrollTop, top + 2 * ROW_HEIGHT - clientHeight),
		);
		this.#cursor = frame;
		if (frame.totals.profile.functions[frame.func].kind === "root") this.draw();
		else this.#onSelect(frame.func);
	}

	/**
	 * @param {number} step
	 * @returns {void}
	 */
	#moveBy(step) {
		const row = this.#rows[this.#cursor.depth] ?? [];
		this.#moveTo(row[row.findIndex(({ frame }) => frame === this.#cursor) + step]?.frame);
	}

	/**
	 * @param {MouseEvent} event
	 * @returns {Frame | undefined}
	 */
	#frameAt({ offsetX, offsetY }) {
		const depth = Math.floor((offsetY + this.#window.scrollTop) / ROW_HEIGHT);
		return this.#rows[depth]?.find(({ x, width }) => offsetX >= x && offsetX < x + width)
			?.frame;
	}

	/**
	 * @param {MouseEvent} event
	 * @returns {void}
	 */
	#hover(event) {
		const frame = this.#frameAt(event);
		const tip = byId("tip");
		tip.hidden = !frame;
		if (!frame) return;
		const { totals, counts } = frame;
		const { signature, image } = totals.profile.functions[frame.func];
		tip.replaceChildren(
			make("b", "", signature),
			make("small", "", image),
			make("div", "", totals.shares(counts)),
			make("div", "faint", totals.amounts(counts)),
		);
		tip.style.left = "0";
		tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 16))}px`;
		tip.style.top = `${event.clientY + 18}px`;
	}

	/** @returns {void} */
	#layOut() {
		this.#rows = layOut(this.#zoom, this.#side, this.#window.clientWidth);
		byId("depth").style.height =
			`${Math.max((this.#rows.length + 1) * ROW_HEIGHT, this.#window.clientHeight)}px`;
		byId("reset").toggleAttribute("disabled", !this.#zoom.parent);
		this.draw();
	}

	/**
	 * @param {Frame} frame
	 * @returns {string}
	 */
	#colour(frame) {
		const { totals, counts, func } = frame;
		if (this.#matches?.[func]) return matchColour();
		if (!totals.profile.compares && totals.filters[0].measure.wall)
			return waitColour(frame.waiting, func);
		if (!totals.profile.compares) return kindColour(totals.profile.functions[func].kind, func);
		return changeColour(
			ratio(totals.change(counts), Math.max(totals.share(counts), totals.share(counts, 0))),
		);
	}

	/**
	 * @param {CanvasRenderingContext2D} pen Its stroke has the colour of text.
	 * @param {Box} box
	 * @param {number} y
	 * @returns {void}
	 */
	#drawBox(pen, { frame, x, width, crumbs }, y) {
		if (crumbs?.width) {
			pen.globalAlpha = 0.14;
			pen.fillStyle = pen.strokeStyle;
			pen.fillRect(crumbs.x, y + ROW_HEIGHT, crumbs.width, ROW_HEIGHT - 1);
		}
		const size = width > 3 ? width - 1 : width;
		const faded = this.#matches ? !this.#matches[frame.func] : frame.depth < this.#zoom.depth;
		pen.globalAlpha = faded ? 0.5 : 1;
		pen.fillStyle = this.#colour(frame);
		pen.fillRect(x, y, size, ROW_HEIGHT - 1);
		pen.globalAlpha = faded ? 0.75 : 1;
		if (width > 28) {
			pen.fillStyle = pen.strokeStyle;
			pen.fillText(
				shorten(pen, frame.totals.profile.functions[frame.func].name, size - 8),
				x + 4,
				y + 13,
			);
		}
		const focused = frame === this.#cursor && document.activeElement === this.#window;
		if (focused || frame.func === this.#selected) {
			pen.lineWidth = focused ? 2 : 1;
			pen.strokeRect(x + 0.5, y + 0.5, size - 1, ROW_HEIGHT - 2);
		}
	}

	/** @returns {void} */
	draw() {
		const { clientWidth, clientHeight, scrollTop } = this.#window;
		const canvas = this.#canvas;
		const pen = canvas.getContext("2d");
		if (!pen) return;
		canvas.width = clientWidth * devicePixelRatio;
		canvas.height = clientHeight * devicePixelRatio;
		canvas.style.width = `${clientWidth}px`;
		canvas.style.height = `${clientHeight}px`;
		pen.scale(devicePixelRatio, devicePixelRatio);
		const { color, fontFamily } = getComputedStyle(canvas);
		pen.font = `12px ${fontFamily}`;
		pen.strokeStyle = color;
		for (
			let depth = Math.floor(scrollTop / ROW_HEIGHT) - 1;
			depth * ROW_HEIGHT < scrollTop + clientHeight;
			depth++
		)
			for (const box of this.#rows[depth] ?? [])
				this.#drawBox(pen, box, depth * ROW_HEIGHT - scrollTop);

		const { totals, counts, func } = this.#cursor;
		const text = `${totals.profile.functions[func].name}: ${totals.shares(counts)} · ${totals.amounts(counts)}`;
		if (byId("frame").textContent !== text) byId("frame").textContent = text;
	}
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} room In pixels.
 * @returns {string}
 */
function shorten(pen, text, room) {
	let shown = text;
	for (let length = text.length; length > 0;) {
		const { width } = pen.measureText(shown);
		if (width <= room) return shown;
		length = Math.min(length - 1, Math.floor((length * room) / width));
		shown = `${text.slice(0, length)}…`;
	}
	return "";
}
