// What the tests of the playing board share: using the page as a player does.

import { readFileSync } from "node:fs";
import { open, serve } from "./harness.js";

/** @typedef {import("./harness.js").Page} Page */

/**
 * Opens the board of a new server, and waits for the user's first move.
 * @param {import("node:test").TestContext} test
 * @param {...string} flags
 */
export async function openBoard(test, ...flags) {
  const page = await open(test, await serve(test, ...flags));
  await awaitStatus(page, "Your move");
  return page;
}

/**
 * @param {Page} page
 * @param {string} name
 */
export function press(page, name) {
  return page.getByRole("button", { name, exact: true }).click();
}

/**
 * Waits until the status holds a text, and the server has answered.
 * @param {Page} page
 * @param {string | RegExp} hasText
 */
export function awaitStatus(page, hasText) {
  return page.locator('#status[aria-busy="false"]', { hasText }).waitFor();
}

/**
 * Waits until so many turns are in the main line and it is the user's move.
 * @param {Page} page
 * @param {number} turns
 */
export async function awaitTurn(page, turns) {
  await page
    .locator('#move-list > button[aria-current="true"]')
    .and(page.locator("#move-list > button").nth(turns - 1))
    .waitFor();
  await awaitStatus(page, "Your move");
}

/**
 * @param {Page} page
 * @param {string} move
 */
export async function typeMove(page, move) {
  await page.getByLabel("Type a move").fill(move);
  await page.keyboard.press("Enter");
}

/**
 * @param {Page} page
 * @param {string} text
 */
export async function load(page, text) {
  await press(page, "Load…");
  await page.getByLabel("FEN or PGN").fill(text);
  await press(page, "Load");
  await page.locator("#open-dialog").waitFor({ state: "hidden" });
}

/**
 * The PGN that the page saves, on one line.
 * @param {Page} page
 */
export async function savedPgn(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save PGN")]);
  return readFileSync(await download.path(), "utf8").replaceAll("\n", " ");
}

/** @param {Page} page */
export function focusedId(page) {
  return page.evaluate(() => document.activeElement?.id || document.activeElement?.tagName);
}
