// SPDX-License-Identifier: GPL-2.0-or-later
// Elements. A string only ever becomes a text node, so no name can be markup.

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
	const found = document.getElementById(id);
	if (!found) throw new Error(`the page has no #${id}`);
	return found;
}

/**
 * @param {keyof HTMLElementTagNameMap} tag
 * @param {string} [className]
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
export function make(tag, className = "", ...children) {
	const element = document.createElement(tag);
	if (className) element.className = className;
	element.append(...children);
	return element;
}

/**
 * Like replaceChildren(), for more than a call can take.
 * @param {HTMLElement} parent
 * @param {Node[]} children
 * @returns {HTMLElement} The parent.
 */
export function fill(parent, children) {
	parent.replaceChildren();
	for (const child of children) parent.append(child);
	return parent;
}

/**
 * A cell for a number, over a bar.
 * @param {string} text
 * @param {number} length Of the bar, from 0 to 1.
 * @returns {HTMLElement}
 */
export function heatCell(text, length) {
	const cell = make("td", "number heat", text);
	cell.style.setProperty("--share", `${100 * length}%`);
	return cell;
}

/**
 * Press one button of a switch, and release the others.
 * @param {string} id
 * @returns {void}
 */
export function press(id) {
	for (const button of byId(id).parentElement?.children ?? [])
		button.setAttribute("aria-pressed", String(button.id === id));
}

/**
 * Give keys a meaning. Those with Control, Alt or Meta stay the browser's.
 * @param {HTMLElement} element
 * @param {Record<string, (event: KeyboardEvent) => void>} actions
 * @returns {void}
 */
export function onKeys(element, actions) {
	element.addEventListener("keydown", (event) => {
		const typing =
			event.target !== element &&
			event.target instanceof Element &&
			event.target.closest("input, select, dialog");
		if (typing || event.ctrlKey || event.altKey || event.metaKey) return;
		if (!Object.hasOwn(actions, event.key)) return;
		event.preventDefault();
		event.stopPropagation();
		actions[event.key](event);
	});
}
