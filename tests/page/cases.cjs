// SPDX-License-Identifier: GPL-2.0-or-later
// Drives the pages that tests/cli/html.bats has put in the current directory, all in
// one browser. Each case leaves CASE.result, which holds "ok" or what went wrong.
/** @import { Page } from "playwright-core" */
const assert = require("node:assert/strict");
const { writeFileSync } = require("node:fs");
const { launch, newPage, open } = require("./browser.cjs");

/** @type {(page: Page, selector: string) => Promise<string>} */
const text = (page, selector) => page.locator(selector).innerText();

/** @type {(page: Page, selector?: string) => Promise<string[][]>} */
const cells = (page, selector = "#rows tr") =>
	page.$$eval(selector, (rows) =>
		rows.map((row) => [...row.children].map((cell) => cell.textContent ?? "")),
	);

/** @type {(page: Page) => Promise<string[]>} */
const names = (page) => page.locator("#rows .name").allTextContents();

/** @type {(page: Page, ...keys: string[]) => Promise<void>} */
const press = async (page, ...keys) => {
	for (const key of keys) await page.keyboard.press(key);
};

/** @type {(page: Page, share: number, depth: number) => Promise<{x: number, y: number}>} */
const point = async (page, share, depth) => {
	const box = await page.locator("#canvas").boundingBox();
	assert(box);
	return { x: share * box.width, y: 18 * depth + 9 };
};

/** @type {(page: Page, share: number, depth: number) => Promise<string>} */
const clickFrame = async (page, share, depth) => {
	await page.click("#canvas", { position: await point(page, share, depth) });
	return text(page, "#frame");
};

/** @type {(page: Page, share: number, depth: number) => Promise<number[]>} */
const colourAt = async (page, share, depth) =>
	page.evaluate(
		({ x, y }) => [
			...(document.querySelector("canvas")?.getContext("2d")?.getImageData(x, y, 1, 1).data ??
				[]),
		],
		await point(page, share, depth),
	);

/** @type {Record<string, (page: Page) => Promise<void>>} */
const cases = {
	async table(page) {
		await open(page, "known.html");
		assert.equal(await text(page, "#summary"), "1,000 samples · 1 s");
		assert.deepEqual(
			(await cells(page)).slice(0, 3).map((row) => row.slice(0, 4)),
			[
				["60.0%", "600", "60.0%", "copy"],
				["25.0%", "250", "25.0%", "walk"],
				["15.0%", "150", "55.0%", "parse"],
			],
		);
		await page.click("th:has-text('Total')");
		assert.deepEqual((await names(page)).slice(0, 3), ["main", "copy", "parse"]);
		await page.click("th:has-text('Function')");
		await page.click("th:has-text('Function')");
		assert.deepEqual((await names(page)).slice(0, 2), ["walk", "send"]);
	},

	async calls(page) {
		await open(page, "known.html");
		const callers = ".calls table:first-child tbody tr";
		assert.deepEqual(await cells(page, callers), [
			["40.0%", "parse"],
			["20.0%", "send"],
		]);
		await page.click(`${callers} >> text=parse`);
		assert.deepEqual(await cells(page, ".calls table:last-child tbody tr"), [
			["40.0%", "copy"],
		]);
		await page.click("#rows >> text=walk");
		assert.deepEqual((await cells(page, callers)).sort(), [
			["25.0%", "main"],
			["25.0%", "walk"],
		]);
	},

	async zoom(page) {
		await open(page, "known.html");
		assert.match(await clickFrame(page, 0.6, 3), /^send: 20.0% · 200 samples/);
		assert.match(await clickFrame(page, 0.01, 4), /^copy: 20.0%/);
		await page.click("#reset");
		assert.match(await clickFrame(page, 0.01, 4), /^copy: 40.0%/);
		assert.match(await text(page, "#tip"), /copy.*40\.0%/s);
		await page.click("#bottom-up");
		assert.match(await clickFrame(page, 0.01, 1), /^copy: 60.0%/);
		assert.match(await clickFrame(page, 0.9, 2), /^send: 20.0%/);
	},

	async search(page) {
		await open(page, "known.html");
		const [parse, send] = [await colourAt(page, 0.4, 3), await colourAt(page, 0.6, 3)];
		await page.fill("#search", "PARS");
		assert.equal(await text(page, "#matches"), "1 found, in 55.0%");
		assert.notDeepEqual(await colourAt(page, 0.4, 3), parse);
		assert((await colourAt(page, 0.6, 3))[3] < send[3]);
		await page.fill("#search", "/^(parse|copy)$/");
		assert.equal(await text(page, "#matches"), "2 found, in 75.0%");
		assert.deepEqual(await names(page), ["copy", "parse"]);
		await page.fill("#search", "/(/");
		assert.equal(await text(page, "#matches"), "0 found, in 0.0%");
	},

	async keyboard(page) {
		await open(page, "known.html");
		await press(page, "g", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight", "Enter");
		assert.match(await text(page, "#frame"), /^send: 20.0%/);
		assert(await page.isEnabled("#reset"));
		await press(page, "Escape");
		assert(await page.isDisabled("#reset"));
		await press(page, "i", "ArrowDown");
		assert.match(await text(page, "#frame"), /^copy: 60.0%/);
		await press(page, "f", "ArrowDown");
		assert.match(await text(page, "#selected"), /^walk/);
		await press(page, "/", "m", "a", "i", "Enter");
		assert.match(await text(page, "#selected"), /^main/);
	},

	async filters(page) {
		await open(page, "known.html");
		await page.selectOption("#process", { label: "server (10)" });
		assert.match(await text(page, "#summary"), /^750 samples/);
		assert.deepEqual(await page.locator("#thread option").allTextContents(), [
			"All threads",
			"reader (10)",
			"writer (11)",
		]);
		await page.selectOption("#thread", { label: "writer (11)" });
		assert.deepEqual((await cells(page))[0].slice(0, 4), ["100.0%", "200", "100.0%", "copy"]);
		await page.selectOption("#process", "");
		await page.selectOption("#event", "FAULTS");
		assert.equal(await text(page, "#summary"), "7 samples · 7,000,000 events");
		assert.deepEqual(await names(page), ["touch", "main"]);
	},

	async waits(page) {
		await open(page, "waits.html");
		assert.equal(await text(page, "#summary"), "400 ms");
		assert.deepEqual((await cells(page))[0].slice(0, 5), [
			"75.0%",
			"0 s",
			"300 ms",
			"75.0%",
			"lock",
		]);
		assert.notDeepEqual(await colourAt(page, 0.5, 3), await colourAt(page, 0.95, 3));
		await page.selectOption("#event", "Waiting");
		assert.equal(await text(page, "#summary"), "300 ms");
		await page.selectOption("#event", "Running (TIMER)");
		assert.deepEqual(await names(page), ["parse", "main"]);
	},

	async timeline(page) {
		await open(page, "known.html");
		const box = await page.locator(".track").boundingBox();
		assert(box);
		await page.mouse.move(box.x + 0.6 * box.width, box.y + 5);
		await page.mouse.down();
		await page.mouse.move(box.x + 0.3 * box.width, box.y + 5);
		await page.mouse.up();
		assert.match(await text(page, "#summary"), /^350 samples/);
		assert.match(await text(page, ".axis"), /1\.0 s to 3\.0 s/);
		assert(!(await names(page)).includes("walk"));
		await press(page, "Escape", "ArrowRight", "Shift+ArrowRight");
		assert.match(await text(page, "#summary"), /^550 samples/);
		await page.dblclick(".track");
		assert.match(await text(page, "#summary"), /^1,000 samples/);
	},

	async difference(page) {
		await open(page, "difference.html");
		const rows = (await cells(page)).map((row) => row.slice(0, 5));
		assert.deepEqual(rows[0], ["+40.00", "10.0%", "50.0%", "+40.00", "grown"]);
		assert.deepEqual(rows.at(-1), ["−30.00", "30.0%", "0.0%", "−30.00", "gone"]);
		const [grown, shrunk] = [await colourAt(page, 0.4, 3), await colourAt(page, 0.7, 3)];
		assert(grown[0] > grown[2] && shrunk[0] < shrunk[2]);
		await page.click("#before");
		assert.match(await clickFrame(page, 0.9, 3), /^gone: 30.0% → 0.0%/);
	},

	async absolute(page) {
		await open(page, "absolute.html");
		const rows = (await cells(page)).map((row) => row.slice(0, 5));
		assert.deepEqual(rows[0], ["+90 ms", "10 ms", "100 ms", "+90 ms", "grown"]);
		assert.deepEqual(rows[1], ["−30 ms", "30 ms", "0 s", "−30 ms", "gone"]);
		// Its share fell, but its time grew.
		assert(rows.some((row) => row[0] === "+20 ms" && row[4] === "shrunk"));
	},

	async faults(page) {
		await open(page, "difference.html");
		assert.deepEqual(await page.locator("#badges button").allTextContents(), [
			"After: samples lost",
			"After: 10.0% short stacks",
		]);
		assert((await names(page)).includes("[truncated]"));
		await page.click("#badges button");
		assert.match(await text(page, "#about"), /buffer overflow.*20 of 200 stacks stop short/s);
	},

	async themes(page) {
		await page.emulateMedia({ colorScheme: "dark" });
		await open(page, "known.html");
		const red = async () => [
			(await colourAt(page, 0.5, 0))[0],
			await page.evaluate(() =>
				parseInt(getComputedStyle(document.body).backgroundColor.slice(4)),
			),
		];
		assert(Math.max(...(await red())) < 128);
		await press(page, "t");
		assert(Math.min(...(await red())) > 128);
		const { scrollWidth, scrollHeight } = await page.evaluate(() => ({
			scrollWidth: document.documentElement.scrollWidth,
			scrollHeight: document.documentElement.scrollHeight,
		}));
		assert.deepEqual({ width: scrollWidth, height: scrollHeight }, page.viewportSize());
	},

	async code(page) {
		await open(page, "lines.html");
		assert.match(await text(page, "#selected"), /^marked/);
		const shares = (await cells(page, ".code tr")).map(([share]) => parseFloat(share) || 0);
		assert(Math.abs(shares.reduce((a, b) => a + b) - 100) < 1);
		assert.match(await text(page, "#pane"), /\bret\b/);
		await page.click("#source");
		const lines = await cells(page, ".code tr");
		for (const [mark, share] of Object.entries({ SIXTY: 60, THIRTY: 30 })) {
			const line = lines.find((row) => row[2].includes(`/* ${mark} */`));
			assert(line && Math.abs(parseFloat(line[0]) - share) < 12, `${mark}: ${line}`);
		}
		await page.click("#calls");
		assert.match(await text(page, "#pane"), /no stacks/);
	},

	async names(page) {
		await open(page, "odd.html");
		await page.click("#rows >> text=/^leaf$/");
		const callers = await page.locator(".calls table:first-child button").allTextContents();
		assert.deepEqual(callers.sort(), [
			"(1) first",
			"</script><script>alert(1)</script><!--",
			"bad\\xff\\xfebytes",
			'say "it\'s" \\',
			"semi;colon",
			"two\\x0afn=lines 7",
		]);
		assert.equal(await text(page, "h1"), "<img src=x>&amp;");
		assert.equal(await page.locator("script, img").count(), 2);
	},

	async policy(page) {
		await open(page, "known.html");
		page.removeAllListeners("console");
		const ran = await page.evaluate(() => {
			const script = document.createElement("script");
			script.textContent = "document.title = 'ran'";
			document.body.append(script);
			return document.title === "ran";
		});
		assert(!ran);
	},
};

/** @returns {Promise<void>} */
async function main() {
	const browser = await launch();
	const page = await newPage(browser);
	page.setDefaultTimeout(60000);
	for (const [name, run] of Object.entries(cases)) {
		/** @type {unknown[]} */
		const faults = [];
		page.removeAllListeners();
		page.on("pageerror", (error) => faults.push(error.stack));
		page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
		page.on(
			"request",
			(request) => request.isNavigationRequest() || faults.push(request.url()),
		);
		await page.emulateMedia({ colorScheme: "light" });
		await run(page).catch((error) => faults.push(error.stack));
		writeFileSync(`${name}.result`, faults.join("\n") || "ok");
	}
	await browser.close();
}

main();
