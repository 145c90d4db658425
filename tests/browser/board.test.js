import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { checkLooks, open, serve, square, train } from "./harness.js";

const [run, diceRun] = [train("run", "chaturanga"), train("dice", "sarvatobhadra")];

/**
 * Waits until so many turns are in the move list and it is the user's move.
 * @param {import("./harness.js").Page} page
 * @param {number} turns
 */
async function awaitTurn(page, turns) {
  if (turns > 0) await page.locator("#move-list button").nth(turns - 1).waitFor();
  await page.locator("#status", { hasText: "Your move" }).waitFor();
}

/**
 * @param {import("./harness.js").Page} page
 * @param {string} name
 */
function press(page, name) {
  return page.getByRole("button", { name, exact: true }).click();
}

test("moves are made by click, drag, keys and typing, and survive a reload", async (context) => {
  const page = await open(context, await serve(context, run));
  await awaitTurn(page, 0);
  await square(page, "e2").focus();
  for (const key of ["ArrowLeft", "Enter", "ArrowUp", "Enter"]) await page.keyboard.press(key);
  await awaitTurn(page, 2);
  await square(page, "a2").click();
  await square(page, "a3").click();
  await awaitTurn(page, 4);
  await square(page, "h2").dragTo(square(page, "h3"));
  await awaitTurn(page, 6);
  await page.getByLabel("Type a move").fill("Ke5");
  await page.keyboard.press("Enter");
  await page.locator("#error", { hasText: "not a legal move" }).waitFor();
  await page.reload();
  await awaitTurn(page, 6);
  const moves = await page.locator("#move-list button").allTextContents();
  assert.deepEqual([moves[0], moves[2], moves[4]], ["1. d3", "2. a3", "3. h3"]);

  // Going back and moving again replaces the rest of the game.
  await press(page, "First position");
  await page.locator('[data-square="d2"] svg').waitFor();
  await page.getByLabel("Type a move").fill("Nf3");
  await page.keyboard.press("Enter");
  await page.locator("#move-list button", { hasText: "1. Nf3" }).waitFor();
  await awaitTurn(page, 2);
  assert.equal(await page.locator("#move-list button").count(), 2);
});

test("PGN loads, is analysed live and saves; FEN sets a position", async (context) => {
  const page = await open(context, await serve(context, run));
  await awaitTurn(page, 0);
  await press(page, "Load…");
  await page.getByLabel("FEN or PGN").fill("1. <b>e4</b>");
  await press(page, "Load");
  await page.locator("#open-error").waitFor();
  assert.equal(await page.locator("dialog b").count(), 0);
  const pgn = '\ufeff[Variant "Shatranj"]\r\n\r\n1. e3 d6 2. Nf3 Nc6 3. Bd3 *\r\n';
  await page.locator("#file").setInputFiles({ name: "game.pgn", mimeType: "", buffer: Buffer.from(pgn, "utf16le") });
  await press(page, "Load");
  await page.locator("#search-size", { hasText: /s…$/ }).waitFor();
  await page.locator("#search-size", { hasText: /s$/ }).waitFor();
  assert.equal(await page.locator("#lines button").count(), 6);
  assert.equal(await page.locator("#rules-name").innerText(), "shatranj");
  assert.match(await page.locator("#notice").innerText(), /trained on chaturanga/);
  await checkLooks(page, "board");

  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save PGN")]);
  assert.match(readFileSync(await download.path(), "utf8"), /\[Variant "shatranj"\][^]*1\. e3 d6 2\. Nf3 Nc6 3\. Bd3 \*/);
  await page.getByLabel("FEN", { exact: true }).fill("k7/7p/1K6/8/8/8/8/6R1 w");
  await press(page, "Set");
  await press(page, "Rg8#");
  await page.locator("#status", { hasText: "White wins: checkmate" }).waitFor();
});

test("a game starts under changed rules, and the engine opens as White", async (context) => {
  const page = await open(context, await serve(context, run));
  await awaitTurn(page, 0);
  await press(page, "New game…");
  await page.getByText("Change single rules").click();
  await page.getByLabel("setup").selectOption("lone-raja");
  await press(page, "Start");
  await page.locator("#new-error", { hasText: "needs bare_king = off" }).waitFor();
  await page.getByLabel("Rule set").selectOption("chaturanga");
  await page.getByLabel("elephant").selectOption("silver");
  await press(page, "Start");
  await page.locator("#rules-name", { hasText: "chaturanga (elephant=silver)" }).waitFor();
  await press(page, "Play Black");
  await awaitTurn(page, 1);
  assert.equal(await page.locator(".square").first().getAttribute("data-square"), "h1");
});

test("the die is rolled, binds the move, and stands when the move is taken back", async (context) => {
  const page = await open(context, await serve(context, diceRun));
  const rolled = page.locator('#dice [aria-pressed="true"]');
  const face = Number(await rolled.getAttribute("data-key"));
  const move = ["a3", "--", "Nf3", "Bc3", "--", "--"][face - 1];
  assert.equal(await page.locator("#pass").isVisible(), move === "--");
  assert.equal(await page.locator(".movable").count(), [8, 0, 2, 2, 0, 0][face - 1]);
  await page.getByLabel("Type a move").fill(move);
  await page.keyboard.press("Enter");
  await awaitTurn(page, 2);
  await press(page, "First position");
  await page.locator('#first[aria-disabled="true"]').waitFor();
  assert.equal(Number(await rolled.getAttribute("data-key")), face);

  await press(page, "Analyse");
  await page.locator("#search-size", { hasText: "playouts" }).waitFor();
  await rolled.click();
  await page.locator("#lines small", { hasText: "6 Raja" }).waitFor();
  await page.locator("#lines small", { hasText: "1 Padati" }).waitFor();
  await checkLooks(page, "board-dice");
});
