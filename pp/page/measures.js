// SPDX-License-Identifier: GPL-2.0-or-later
// What the page can show: each event, and running and waiting together.
/** @import { Sampled, Side } from "./types.js" */

/**
 * @typedef {object} Measure
 * @property {string} label
 * @property {Sampled} event What its counts are.
 * @property {number[]} weights By event of the side, what one of its counts adds.
 * @property {boolean} wall Whether it is running and waiting together.
 */

/**
 * @param {Side} side
 * @returns {Measure[]} Those of its events come first, in their order.
 */
export function measuresOf({ events }) {
	const waiting = events.find(({ waits }) => waits);
	const measures = events.map((event) => ({
		label: event.waits ? "Waiting" : waiting ? `Running (${event.name})` : event.name,
		event,
		weights: events.map((other) => Number(other === event)),
		wall: false,
	}));
	const running = events.find(({ waits, unit }) => !waits && unit === "nanoseconds");
	if (waiting && running)
		measures.push({
			label: "Both, as wall time",
			event: waiting,
			weights: events.map((event) =>
				event.waits || event === running ? event.period / waiting.period : 0,
			),
			wall: true,
		});
	return measures;
}

/**
 * @param {Measure[]} measures
 * @returns {number} The one to show first.
 */
export function firstMeasure(measures) {
	const found = [
		measures.findIndex(({ wall }) => wall),
		measures.findIndex(({ event }) => event.waits),
		measures.findIndex(({ event }) => event.unit === "nanoseconds"),
	];
	return found.find((index) => index >= 0) ?? 0;
}
