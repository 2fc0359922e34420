// SPDX-License-Identifier: GPL-2.0-or-later
// Debian's Chromium, on files only. NODE_PATH must hold playwright-core.
/** @import { Browser, Page } from "playwright-core" */
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

/** @returns {Promise<Browser>} */
function launch() {
	return chromium.launch({
		executablePath: "/usr/bin/chromium",
		args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"],
	});
}

/**
 * @param {Browser} browser
 * @returns {Promise<Page>} The size of a small laptop's, with no network.
 */
function newPage(browser) {
	return browser.newPage({ viewport: { width: 1366, height: 768 }, offline: true });
}

/**
 * @param {Page} page
 * @param {string} file
 * @returns {Promise<void>} When it has been drawn.
 */
async function open(page, file) {
	await page.goto(pathToFileURL(file).href);
	await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
}

module.exports = { launch, newPage, open };
