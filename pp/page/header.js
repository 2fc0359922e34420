// SPDX-License-Identifier: GPL-2.0-or-later
// What the page says of the recording: its title, its faults and its legend.
/** @import { Kind } from "./profile.js" */
/** @import { Totals } from "./totals.js" */
/** @import { Side } from "./types.js" */
import { changeColour, kindColour, waitColour } from "./colours.js";
import { byId, fill, make } from "./dom.js";
import { percent, printable } from "./words.js";

/** @returns {void} */
export function openAbout() {
	/** @type {HTMLDialogElement} */ (byId("about")).showModal();
}

/**
 * @param {Side} side
 * @param {string} title
 * @returns {HTMLElement[]}
 */
function describeSide(side, title) {
	const start = side.spans.reduce((first, [time]) => Math.min(first, time || Infinity), Infinity);
	const facts = Object.entries({
		Session: side.sessions.join(", "),
		Labels: side.labels.join(", "),
		Recorded: start < Infinity && new Date(start).toLocaleString(),
		Events: side.events.map(({ name }) => name).join(", "),
		Host: side.host,
		Processor: side.cpu,
		Kernel: side.kernel,
	}).flatMap(([name, text]) =>
		text ? [make("dt", "", name), make("dd", "", printable(text))] : [],
	);
	const notes = [...side.losses, ...side.stackNotes, ...side.nameNotes, ...side.waitNotes].map(
		({ cause, remedy }) => make("li", "", printable(remedy ? `${cause}; ${remedy}` : cause)),
	);
	return [make("h2", "", title), make("dl", "", ...facts), make("ul", "", ...notes)];
}

/**
 * @param {Side} side
 * @returns {string[]} Its faults, in a few words each.
 */
function faultsOf({ losses, stackNotes, nameNotes, waitNotes, sleepers, stacks, shortStacks }) {
	const faults = [];
	if (losses.length) faults.push("samples lost");
	if (shortStacks) faults.push(`${percent(shortStacks / stacks)} short stacks`);
	else if (stackNotes.length) faults.push("stacks missing");
	if (nameNotes.length) faults.push("names missing");
	if (sleepers) faults.push(`${sleepers} ${sleepers > 1 ? "sleepers" : "sleeper"} folded away`);
	if (waitNotes.length > Math.sign(sleepers)) faults.push("waits missing");
	return faults;
}

/**
 * @param {Totals} totals Of everything.
 * @returns {void}
 */
export function showHeader({ profile, total, last }) {
	const { sides, compares, functions } = profile;
	const programs = [...functions.keys()]
		.filter((func) => functions[func].kind === "root" && total[last][func])
		.sort((a, b) => total[last][b] - total[last][a]);
	const first = programs.length ? functions[programs[0]].name : "No samples";
	const title = programs.length > 1 ? `${first} and ${programs.length - 1} more` : first;
	byId("title").textContent = title;
	document.title = `${title} – ${compares ? "difference" : "profile"}`;

	const names = compares ? ["Before", "After"] : ["This profile"];
	fill(
		byId("facts"),
		sides.flatMap((side, i) => describeSide(side, names[i])),
	);
	const badges = sides.flatMap((side, i) =>
		faultsOf(side).map((fault) =>
			make("button", "", compares ? `${names[i]}: ${fault}` : fault),
		),
	);
	for (const button of [...badges, byId("help")]) button.onclick = openAbout;
	fill(byId("badges"), badges);
}

/**
 * @param {Totals} totals
 * @returns {void}
 */
export function showLegend({ profile: { compares, per, functions }, filters }) {
	/** @type {Kind[]} */
	const kinds = ["program", "library", "kernel"];
	const entries = compares
		? [
				[per ? `less per ${printable(per)}` : "smaller share", changeColour(-1)],
				["same", changeColour(0)],
				[per ? "more" : "larger share", changeColour(1)],
			]
		: filters[0].measure.wall
			? [
					["running", waitColour(0, 4)],
					["waiting", waitColour(1, 4)],
				]
			: kinds
					.filter((kind) => functions.some((func) => func.kind === kind))
					.map((kind) => [kind, kindColour(kind, 4)]);
	fill(
		byId("legend"),
		entries.map(([label, colour]) => {
			const swatch = make("i");
			swatch.style.background = colour;
			return make("span", "", swatch, label);
		}),
	);
}
