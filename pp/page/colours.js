// SPDX-License-Identifier: GPL-2.0-or-later
// The colours of the flame graph. The rest of the page has its own in page.css.
/** @import { Kind } from "./profile.js" */

/** @type {Record<Kind, [hue: number, saturation: number]>} */
const TINTS = {
	root: [215, 12],
	short: [350, 70],
	program: [30, 88],
	library: [158, 46],
	kernel: [216, 78],
};

/** @returns {boolean} */
export function isDark() {
	return document.documentElement.classList.contains("dark");
}

/**
 * @param {Kind} kind
 * @param {number} func Gives a shade, so that neighbours differ.
 * @returns {string}
 */
export function kindColour(kind, func) {
	const [hue, saturation] = TINTS[kind];
	const shade = ((func * 0.618034) % 1) - 0.5;
	return isDark()
		? `hsl(${hue - 6 + 14 * shade} ${0.8 * saturation}% ${34 + 4 * shade}%)`
		: `hsl(${hue + 18 * shade} ${saturation}% ${75 + 5 * shade}%)`;
}

/**
 * @param {number} waiting A share of wall time, from 0 to 1.
 * @param {number} func Gives a shade.
 * @returns {string}
 */
export function waitColour(waiting, func) {
	return `color-mix(in oklab, ${kindColour("kernel", func)} ${100 * waiting}%, ${kindColour("program", func)})`;
}

/**
 * @param {number} change From -1, for what has vanished, to 1, for what is new.
 * @returns {string}
 */
export function changeColour(change) {
	const hue = change > 0 ? 5 : 213;
	const size = Math.abs(change) ** 0.7;
	return isDark()
		? `hsl(${hue} ${62 * size}% ${25 + 16 * size}%)`
		: `hsl(${hue} ${88 * size}% ${89 - 19 * size}%)`;
}

/** @returns {string} Of what a search has found. */
export function matchColour() {
	return isDark() ? "hsl(292 50% 44%)" : "hsl(292 80% 78%)";
}
