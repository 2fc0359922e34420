// SPDX-License-Identifier: GPL-2.0-or-later
// bench.cjs FILE: prints the ms until the page is drawn, and those of its slowest zoom;
// then the CPU time of the page's main thread for opening, and for the mean zoom.
const assert = require("node:assert/strict");
const { launch, newPage, open } = require("./browser.cjs");

/**
 * This runs in the page, and zooms in and out along the first rows, both ways up.
 * @returns {Promise<number[]>} The ms from each click that zoomed to its picture.
 */
async function zoomAround() {
	const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
	const [canvas, reset] = ["canvas", "reset"].map((id) => document.getElementById(id));
	const times = [];
	for (const view of ["top-down", "bottom-up"]) {
		document.getElementById(view)?.click();
		await drawn();
		for (let depth = 1; canvas && depth < 12; depth++) {
			const { left, top } = canvas.getBoundingClientRect();
			const start = performance.now();
			canvas.dispatchEvent(
				new MouseEvent("click", { clientX: left + 1, clientY: top + 18 * depth + 9 }),
			);
			await drawn();
			if (!reset?.hasAttribute("disabled")) times.push(performance.now() - start);
		}
	}
	return times;
}

/** @returns {Promise<void>} */
async function main() {
	const browser = await launch();
	const page = await newPage(browser);
	const tools = await page.context().newCDPSession(page);
	await tools.send("Performance.enable", { timeDomain: "threadTicks" });
	const cpu = async () => {
		const { metrics } = await tools.send("Performance.getMetrics");
		return 1000 * (metrics.find(({ name }) => name === "ThreadTime")?.value ?? NaN);
	};
	const start = performance.now();
	await open(page, process.argv[2]);
	const opened = performance.now() - start;
	const openCpu = await cpu();
	const rows = await page.locator("#rows tr").count();
	const zooms = await page.evaluate(zoomAround);
	const zoomCpu = ((await cpu()) - openCpu) / zooms.length;
	await browser.close();
	assert(rows > 0 && zooms.length > 11, "the page does not work");
	console.log(opened, Math.max(...zooms), openCpu, zoomCpu);
}

main();
