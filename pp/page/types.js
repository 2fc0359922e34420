// SPDX-License-Identifier: GPL-2.0-or-later
// What pp/format/html.c writes: an array of one side, or of two for a difference.
// It is private to the page, and may change in any release.

/**
 * @typedef {object} Side
 * @property {?string} host
 * @property {?string} cpu
 * @property {?string} kernel
 * @property {string[]} sessions
 * @property {string[]} labels
 * @property {string} [per] In an absolute difference, what the counts are for one of.
 * @property {Note[]} losses
 * @property {Note[]} stackNotes
 * @property {Note[]} nameNotes
 * @property {Note[]} waitNotes
 * @property {number} sleepers How many threads are folded away.
 * @property {boolean} hasStacks
 * @property {number} stacks How many samples were recorded with one.
 * @property {number} shortStacks
 * @property {Sampled[]} events Alike on both sides.
 * @property {{name: string, kernel: boolean}[]} images
 * @property {Listing[]} [listings]
 * @property {SourceFile[]} [files]
 * @property {Named[]} functions After them, each image counts as one, which
 *   is the root of the stacks of that application.
 * @property {number[]} paths Pairs: how far back the caller's path is (0 if
 *   there is none), and the function. Paths count from 1.
 * @property {number[]} counts Records, with the fields of `Field`.
 * @property {Thread[]} threads
 * @property {[start: number, end: number][]} spans In ms; 0 if not known.
 */

/** Where each number is in a record of counts, and how many there are. */
export const Field = Object.freeze({
	PATH: 0,
	EVENT: 1,
	THREAD: 2,
	SPAN: 3,
	INSTRUCTION: 4,
	COUNT: 5,
	/** How far back the path is whose own count this is: for a wait, its site. */
	SITE: 6,
	SIZE: 7,
});

/** @typedef {{cause: string, remedy: ?string}} Note */

/**
 * @typedef {object} Sampled An event.
 * @property {string} name
 * @property {"samples" | "time"} measure How its counts are shown.
 * @property {boolean} waits
 * @property {number} period How many of the unit one of them stands for.
 * @property {?string} unit
 */

/**
 * @typedef {object} Named A function; without an image, the root of short stacks.
 * @property {string} name
 * @property {number} [image]
 * @property {string} [signature]
 * @property {string} [file] Only where it tells namesakes apart.
 * @property {number} [listing]
 */

/**
 * @typedef {object} Thread Its ids are 0 if they are not known.
 * @property {number} image Of its application.
 * @property {?string} name
 * @property {number} tid
 * @property {number} start
 * @property {number} pid
 * @property {number} processStart
 */

/**
 * Instructions count from 1 in their function, and files from 1 in their side.
 * @typedef {[number: number, address: string, text: ?string, file: number, line: number]} Instruction
 * @typedef {{problem: ?string, instructions: Instruction[]}} Listing
 * @typedef {{name: string, problems: string[], lines: [number, string][]}} SourceFile
 */
