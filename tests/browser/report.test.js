import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { chaturanga, checkLooks, open, scratch, square, train } from "./harness.js";

const NAME = "<img src=x onerror=alert(1)>";
const [run, diceRun] = [train(NAME, "chaturanga"), train("dice", "sarvatobhadra")];

/** @param {...string} command */
function written(...command) {
  const out = join(scratch, `${randomUUID()}.html`);
  chaturanga(...command, "--out", out);
  return pathToFileURL(out).href;
}

const report = written("report", "--run", run);

/**
 * Compares the explorer's table with the command's.
 * @param {import("./harness.js").Page} page
 * @param {...string} flags
 */
async function checkTable(page, ...flags) {
  const table = JSON.parse(chaturanga("openings", "--run", run, "--json", "--nodes", "1", ...flags));
  assert.ok(table.moves.length > 0);
  for (const { uci, own, noise_games, random_games } of table.moves) {
    const cells = await page.locator(`[data-move="${uci}"] td`).allTextContents();
    assert.deepEqual([cells[0], cells[6]], [own.games, noise_games + random_games].map(String), uci);
  }
  return table.moves[0].uci;
}

test("the explorer shows the command's counts as the slider and the board move", async (context) => {
  const page = await open(context, report);
  await page.locator("#era").focus();
  await page.keyboard.press("Home");
  const favourite = await checkTable(page);
  await square(page, favourite.slice(0, 2)).click();
  await square(page, favourite.slice(2, 4)).click();
  await checkTable(page, "--moves", favourite);
  await page.keyboard.press("ArrowLeft");
  await page.getByLabel("and all later").uncheck();
  const generation = (await page.locator("#era-name").innerText()).split(" ")[1];
  await checkTable(page, "--generations", generation);
});

test("a sample game replays by keyboard to the position that the rules give", async (context) => {
  const page = await open(context, report);
  await page.locator("#samples button").first().focus();
  await page.keyboard.press("Enter");
  await page.keyboard.press("ArrowRight");
  assert.match(await page.locator("#replaying").innerText(), /was (the search's own choice|picked by)/);
  await page.keyboard.press("End");
  const moves = (await page.locator("#move-list button").allTextContents()).join(" ");
  const { fen, result } = JSON.parse(chaturanga("position", "--moves", moves, "--json"));
  const letters = await page.locator(".square").evaluateAll((squares) =>
    squares.map((one) => {
      const letter = one.querySelector("use")?.getAttribute("href")?.slice(-1) ?? "1";
      return one.querySelector(".white") ? letter.toUpperCase() : letter;
    }),
  );
  const ranks = letters.join("").match(/.{8}/g) ?? [];
  assert.equal(ranks.join("/").replace(/1+/g, (gap) => String(gap.length)), fen.split(" ")[0]);
  assert.ok((await page.locator("#replaying").innerText()).includes(result));
});

test("the report has its charts, keeps the run's name as text, and fits every screen", async (context) => {
  const page = await open(context, report);
  assert.equal(await page.locator("h1").innerText(), `What ${NAME} learned`);
  assert.equal(await page.locator("img").count(), 0);
  assert.ok((await page.locator("#training polyline").count()) > 5);
  await checkLooks(page, "report");
  await page.locator("#theme").click();
  assert.equal(await page.locator("html").getAttribute("data-theme"), "light");
});

test("Sarvatobhadra's moves stand under their rolls", async (context) => {
  const page = await open(context, written("report", "--run", diceRun));
  const rolls = await page.locator("#moves th[colspan]").allTextContents();
  assert.deepEqual([rolls.length, rolls[2]], [6, "Roll 3: Ashva"]);
  await checkLooks(page, "report-dice");
});

test("a comparison fits every screen", async (context) => {
  const page = await open(context, written("compare", run, diceRun));
  assert.deepEqual(await page.locator("#measures thead th").allTextContents(), ["Measure", NAME, "dice", "Verdict"]);
  await checkLooks(page, "compare");
});
