// SPDX-License-Identifier: GPL-2.0-or-later
// Numbers and names as people read them.
/** @import { Sampled } from "./types.js" */

const GROUPED = new Intl.NumberFormat("en");
const ROUNDED = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/**
 * @param {string} name
 * @returns {string} With control characters as the other reports show them.
 */
export function printable(name) {
	return name.replace(/\p{Cc}/gu, (c) => `\\x${c.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

/**
 * @param {number} number
 * @returns {string}
 */
export function grouped(number) {
	return GROUPED.format(number);
}

/**
 * @param {number} part
 * @param {number} whole
 * @returns {number} 0 if the whole is.
 */
export function ratio(part, whole) {
	return whole ? part / whole : 0;
}

/**
 * @param {number} share From 0 to 1.
 * @returns {string}
 */
export function percent(share) {
	return `${(100 * share).toFixed(share > 0 && share < 0.01 ? 2 : 1)}%`;
}

/**
 * @param {number} change Of a share.
 * @returns {string} In percentage points.
 */
export function points(change) {
	const size = Math.abs(100 * change).toFixed(2);
	return Number(size) ? `${change > 0 ? "+" : "−"}${size}` : size;
}

/**
 * @param {number} ns
 * @returns {string}
 */
export function duration(ns) {
	/** @type {[number, string][]} */
	const units = [
		[3.6e12, "h"],
		[1e9, "s"],
		[1e6, "ms"],
		[1e3, "µs"],
	];
	const [size, unit] = units.find(([least]) => ns >= least) ?? [1, ns ? "ns" : "s"];
	return `${ROUNDED.format(ns / size)} ${unit}`;
}

/**
 * @param {Sampled} event
 * @param {number} count
 * @returns {string} The count, and what it stands for if that is known.
 */
export function amount(event, count) {
	const counted = `${grouped(count)} ${count === 1 ? "sample" : "samples"}`;
	const size = count * event.period;
	if (event.measure === "time") return duration(size);
	if (!event.unit) return counted;
	return `${counted} · ${event.unit === "nanoseconds" ? duration(size) : `${grouped(size)} ${event.unit}`}`;
}
