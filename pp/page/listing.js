// SPDX-License-Identifier: GPL-2.0-or-later
// A function's source and assembly, with each line's share of its own samples.
/** @import { Listing, SourceFile } from "./types.js" */
import { fill, heatCell, make } from "./dom.js";
import { grouped, percent } from "./words.js";

/** As many as pp/format/html_code.c keeps on each side of a line with code. */
const NEAR_LINES = 3;

/** @typedef {{number: number, label: string, text: string, count: number, note?: string}} Line */

/**
 * @param {Iterable<number>} counts
 * @returns {number}
 */
function sum(counts) {
	return [...counts].reduce((a, b) => a + b, 0);
}

/**
 * @param {Line[]} lines A gap in their numbers is drawn.
 * @param {number} whole
 * @returns {HTMLElement} Its hottest row has the class "hottest".
 */
function codeTable(lines, whole) {
	const most = lines.reduce((max, { count }) => Math.max(max, count), 0);
	const rows = lines.map(({ number, label, text, count, note }, i) => {
		const share = count ? heatCell(percent(count / whole), count / most) : make("td", "number");
		const row = make(
			"tr",
			"",
			share,
			make("td", "number faint", label),
			make("td", "", text, make("small", "", note ? ` ${note}` : "")),
		);
		if (count) share.title = grouped(count);
		row.classList.toggle("gap", i > 0 && lines[i - 1].number !== number - 1);
		row.classList.toggle("hottest", count > 0 && count === most);
		return row;
	});
	return make("table", "code", fill(make("tbody"), rows));
}

/**
 * @param {Listing} listing
 * @param {SourceFile[]} files
 * @param {Map<number, number>} counts By instruction.
 * @returns {HTMLElement[]}
 */
export function assemblyView({ instructions, problem }, files, counts) {
	const places = instructions.map(([, , , file, line]) =>
		file ? `${files[file - 1].name.split("/").pop()}:${line}` : "",
	);
	const lines = instructions.map(([number, address, text], i) => ({
		number,
		label: address.slice(2),
		text: text ?? "",
		count: counts.get(number) ?? 0,
		note: places[i] === places[i - 1] ? "" : places[i],
	}));
	const table = codeTable(lines, sum(counts.values()));
	return problem ? [make("p", "", problem), table] : [table];
}

/**
 * @param {SourceFile} file
 * @param {Map<number, number>} counts By line that has code.
 * @param {number} whole
 * @returns {HTMLElement[]}
 */
function fileView(file, counts, whole) {
	const texts = new Map(file.lines);
	const numbers = new Set(counts.keys());
	for (const line of counts.keys())
		for (let near = line - NEAR_LINES; near <= line + NEAR_LINES; near++)
			if (texts.has(near)) numbers.add(near);
	const lines = [...numbers]
		.sort((a, b) => a - b)
		.map((number) => ({
			number,
			label: String(number),
			text: texts.get(number) ?? "",
			count: counts.get(number) ?? 0,
		}))
		.filter(({ number, count }) => count || texts.has(number));
	return [make("p", "", file.problems.join("; ") || file.name), codeTable(lines, whole)];
}

/**
 * @param {Listing} listing
 * @param {SourceFile[]} files
 * @param {Map<number, number>} counts By instruction.
 * @returns {HTMLElement[]} The hottest file first.
 */
export function sourceView({ instructions }, files, counts) {
	/** @type {Map<number, Map<number, number>>} */
	const byFile = new Map();
	for (const [number, , , file, line] of instructions) {
		const lines = byFile.get(file) ?? new Map();
		byFile.set(file, lines.set(line, (lines.get(line) ?? 0) + (counts.get(number) ?? 0)));
	}
	const whole = sum(counts.values());
	const lineless = sum(byFile.get(0)?.values() ?? []);
	byFile.delete(0);
	if (!byFile.size)
		return [
			make(
				"p",
				"",
				"This function has no line information. Build it with -g, or install its debug package.",
			),
		];
	const parts = [...byFile]
		.sort(([, a], [, b]) => sum(b.values()) - sum(a.values()))
		.flatMap(([file, lines]) => fileView(files[file - 1], lines, whole));
	if (lineless)
		parts.push(make("p", "", `${percent(lineless / whole)} is in code that has no line.`));
	return parts;
}
