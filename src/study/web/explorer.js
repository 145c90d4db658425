// The report's opening explorer: a board, the moves of each position by era, and sample games.

import { Board, FACES, piecesAfter, piecesOf } from "./board.js";
import { byId, element, field, moveButton, percent, refill, resultBar, signed } from "./dom.js";
import { Sheet } from "./sheet.js";

/**
 * @typedef {object} Branch One move of a position.
 * @property {string} uci
 * @property {string} san
 * @property {number} [roll]
 * @property {number} [next] The position that it leads to, if the page holds it.
 * @property {number[][]} counts By era: its index, own choices (won by White, drawn, won by Black), noise, random.
 * @property {(number | null)[][]} opinions By era: its index, then prior, search share and value in thousandths.
 *
 * @typedef {object} Sample
 * @property {number} era
 * @property {string} title
 * @property {string} uci
 * @property {string} san
 * @property {string} rolls A digit for each turn; 0 without a roll.
 * @property {string} choices A letter for each turn: o for own, n for noise, r for random.
 *
 * @typedef {object} Book
 * @property {string} fen
 * @property {{first: number, last: number, checkpoint: number | null}[]} eras
 * @property {number} settled The first era of the findings.
 * @property {Branch[][]} positions The start position comes first.
 * @property {Sample[]} samples
 *
 * @typedef {import("./sheet.js").Turn} Turn
 */

const SAMPLES_LISTED = 6;
/** @type {Record<string, string>} */
const CHOICES = { o: "the search's own choice", n: "picked by exploration noise", r: "a random opening move" };

/** @type {Book} */
const book = JSON.parse(byId("book").textContent ?? "");
/** @type {Turn[]} */
let line = [];
let ply = 0;
/** @type {Sample | null} */
let replayed = null;

const board = new Board(byId("board"), (uci) => follow(branches().find((branch) => branch.uci === uci)));
const sheet = new Sheet(byId("explorer"), (cursor) => visit(line, cursor, replayed));
const sampleTurns = new Map(book.samples.map((sample) => [sample, turnsOf(sample)]));

/** @param {Sample} sample */
function turnsOf(sample) {
  const sans = sample.san.split(" ");
  return sample.uci.split(" ").map((uci, index) => ({ uci, san: sans[index], roll: Number(sample.rolls[index]) }));
}

/** @param {Turn[]} turns */
function positionAfter(turns) {
  /** @type {number | undefined} */
  let index = 0;
  for (const { uci } of turns) index = book.positions[index ?? -1]?.find((branch) => branch.uci === uci)?.next;
  return index;
}

function branches() {
  return book.positions[positionAfter(line.slice(0, ply)) ?? -1] ?? [];
}

function chosenEras() {
  const first = Number(field("era").value);
  return { first, last: field("onward").checked ? book.eras.length - 1 : first };
}

/** @param {Branch} branch */
function figures(branch) {
  const { first, last } = chosenEras();
  const counts = branch.counts.filter(([era]) => first <= era && era <= last);
  const [white, draws, black, noise, random] = [1, 2, 3, 4, 5].map((column) =>
    counts.reduce((sum, count) => sum + count[column], 0),
  );
  const opinion = branch.opinions.find(([era]) => era === last)?.slice(1).map((part) => (part ?? NaN) / 1000);
  return { branch, results: [white, draws, black], own: white + draws + black, noise, random, opinion };
}

/**
 * Wilson's 95% interval of a share, as text.
 * @param {number} hits
 * @param {number} tries
 */
function interval(hits, tries) {
  const spread = 1.96 * Math.sqrt((hits * (tries - hits)) / tries + 0.9604);
  const [low, high] = [-spread, spread].map((offset) => (hits + 1.9208 + offset) / (tries + 3.8416));
  return `${Math.round(100 * Math.max(0, low))}–${percent(high)}`;
}

/**
 * @param {ReturnType<typeof figures>} row
 * @param {number} total Own choices of all moves with the same roll.
 */
function moveRow({ branch, results, own, noise, random, opinion }, total) {
  const cell = (/** @type {(Node | string)[]} */ ...content) => element("td", {}, ...content);
  const wide = (/** @type {string} */ text) => element("td", { class: "wide-only" }, text);
  const share = total > 0 ? [percent(own / total), " ", element("small", {}, interval(own, total))] : [];
  const bar = resultBar(results);
  if (own > 0) {
    const ranges = ["White", "draw", "Black"].map((name, index) => `${name} ${interval(results[index], own)}`);
    bar.title = `95% intervals: ${ranges.join(", ")}`;
  }
  return element(
    "tr",
    { "data-move": branch.uci },
    element("th", {}, moveButton(branch.san, branch.uci, () => follow(branch))),
    cell(own.toLocaleString("en")),
    cell(...share),
    cell(bar),
    cell(opinion ? percent(opinion[0]) : "–"),
    wide(opinion ? percent(opinion[1]) : "–"),
    cell(opinion && !Number.isNaN(opinion[2]) ? signed(opinion[2]) : "–"),
    wide((noise + random).toLocaleString("en")),
  );
}

function drawMoves() {
  const all = branches().map(figures).filter((row) => row.own + row.noise + row.random > 0 || row.opinion);
  all.sort((one, other) => other.own - one.own || (other.opinion?.[1] ?? 0) - (one.opinion?.[1] ?? 0));
  const sum = (/** @type {typeof all} */ rows, /** @type {"own" | "noise" | "random"} */ key) =>
    rows.reduce((total, row) => total + row[key], 0);
  const rows = [undefined, 1, 2, 3, 4, 5, 6].flatMap((roll) => {
    const group = all.filter(({ branch }) => branch.roll === roll);
    const heading = element("tr", {}, element("th", { colspan: 8 }, roll ? `Roll ${roll}: ${FACES[roll - 1]}` : ""));
    return [...(roll && group.length > 0 ? [heading] : []), ...group.map((row) => moveRow(row, sum(group, "own")))];
  });
  refill(byId("moves"), rows);
  byId("table").hidden = rows.length === 0;
  board.hint(all.slice(0, 3).filter(({ own }) => own > 0).map((row) => ({ uci: row.branch.uci, weight: row.own / all[0].own })));

  const [own, noise, random] = [sum(all, "own"), sum(all, "noise"), sum(all, "random")].map((count) => count.toLocaleString("en"));
  const { checkpoint } = book.eras[chosenEras().last];
  const network = all.some((row) => row.opinion) ? ` Prior, search and value: generation ${checkpoint}.` : "";
  const path = line.slice(0, ply).map(({ uci }) => uci).join(" ");
  const beyond = ply > 40 ? [] : [" For its table: ", element("code", {}, `chaturanga openings --run DIR --moves "${path}"`)];
  const counted = `${own} own choices; left out: ${noise} by noise and ${random} at random.${network}`;
  byId("counted").replaceChildren(...(branches().length > 0 ? [counted] : ["Too few games came here for this page.", ...beyond]));
}

function drawSamples() {
  const { first, last } = chosenEras();
  const here = positionAfter(line.slice(0, ply));
  const passesHere = (/** @type {Turn[]} */ turns) =>
    here === undefined
      ? line.slice(0, ply).every(({ uci }, index) => uci === turns[index]?.uci)
      : positionAfter(turns.slice(0, ply)) === here;
  const fitting = [...sampleTurns].filter(([{ era }, turns]) => first <= era && era <= last && passesHere(turns));
  const items = fitting.slice(-SAMPLES_LISTED).reverse().map(([sample, turns]) => {
    const button = moveButton(sample.title, sample.title, () => {
      visit(turns, ply, sample);
      byId("board").scrollIntoView({ block: "nearest" });
    });
    button.ariaCurrent = String(sample === replayed);
    return element("li", {}, button);
  });
  refill(byId("samples"), items.length > 0 ? items : [element("li", { class: "note" }, "None of this page's games came here.")]);
  const choice = replayed && CHOICES[replayed.choices[ply - 1]];
  byId("replaying").hidden = !replayed;
  byId("replaying").textContent = `Replaying: ${replayed?.title}.${choice ? ` ${line[ply - 1].san} was ${choice}.` : ""}`;
}

function drawEra() {
  const { first, last } = chosenEras();
  const [from, to] = [book.eras[first].first, book.eras[last].last];
  const label = from === to ? `Generation ${from}` : `Generations ${from}–${to}`;
  byId("era-name").textContent = label;
  byId("era").ariaValueText = label;
  drawMoves();
  drawSamples();
}

/**
 * @param {Turn[]} turns
 * @param {number} cursor
 * @param {Sample | null} sample
 */
function visit(turns, cursor, sample) {
  [line, ply, replayed] = [turns, cursor, sample];
  const played = line.slice(0, ply).map(({ uci }) => uci);
  const moves = branches().map(({ uci }) => uci);
  board.show({ pieces: played.reduce(piecesAfter, piecesOf(book.fen)), moves, last: played.at(-1) });
  sheet.show(book.fen, line, ply);
  drawEra();
}

/** @param {Branch | undefined} branch */
function follow(branch) {
  if (!branch) return;
  const hadFocus = byId("table").contains(document.activeElement);
  if (branch.uci === line[ply]?.uci) visit(line, ply + 1, replayed);
  else visit([...line.slice(0, ply), branch], ply + 1, null);
  if (hadFocus && byId("table").hidden) byId("back").focus({ preventScroll: true });
}

field("era").max = String(book.eras.length - 1);
field("era").value = String(book.settled);
byId("era").addEventListener("input", drawEra);
byId("onward").addEventListener("input", drawEra);
byId("flip").addEventListener("click", () => board.flip());
for (const link of document.querySelectorAll("a[data-line]")) {
  link.addEventListener("click", () => {
    visit([], 0, null);
    for (const uci of link.getAttribute("data-line")?.split(" ") ?? []) follow(branches().find((branch) => branch.uci === uci));
  });
}
visit([], 0, null);
