// The report's opening explorer: a board, the moves of each position by era, and sample games.

import { Board, KIND_BY_FACE, piecesAfter, piecesOf } from "../../../html/board.js";
import { byId, element, inputById, moveButton, percent, replaceKeepingFocus, resultBar, signed } from "../../../html/dom.js";
import { MoveList } from "../../../html/move-list.js";

/**
 * @typedef {object} ExplorerMove One move of a position.
 * @property {string} uci
 * @property {string} san
 * @property {number} [roll]
 * @property {number} [next] The position that it leads to, if the page holds it.
 * @property {number[][]} counts By era: its index, own choices (won by White, drawn, won by Black), noise, random.
 * @property {(number | null)[][]} evaluations By era: its index, then prior, search share and value in thousandths.
 *
 * @typedef {object} Sample
 * @property {number} era
 * @property {string} title
 * @property {string} uci
 * @property {string} san
 * @property {string} rolls A digit for each turn; 0 without a roll.
 * @property {string} choices A letter for each turn: o for own, n for noise, r for random.
 *
 * @typedef {object} ExplorerData
 * @property {string} fen
 * @property {{first: number, last: number, checkpoint: number | null}[]} eras
 * @property {number} first_studied_era The first era of the findings.
 * @property {ExplorerMove[][]} positions The start position comes first.
 * @property {Sample[]} samples
 *
 * @typedef {import("../../../html/move-list.js").Turn} Turn
 */

const SAMPLES_LISTED = 6;
/** @type {Record<string, string>} */
const CHOICES = { o: "the search's own choice", n: "picked by exploration noise", r: "a random opening move" };

/** @type {ExplorerData} */
const data = JSON.parse(byId("explorer-data").textContent ?? "");
/** @type {Turn[]} */
let line = [];
let ply = 0;
/** @type {Sample | null} */
let replayed = null;

const board = new Board(byId("board"), (uci) => follow(currentMoves().find((move) => move.uci === uci)));
const moveList = new MoveList(byId("explorer"), (cursor) => showLine(line, cursor, replayed));
const sampleTurns = new Map(data.samples.map((sample) => [sample, turnsOf(sample)]));

/** @param {Sample} sample */
function turnsOf(sample) {
  const sans = sample.san.split(" ");
  return sample.uci.split(" ").map((uci, index) => ({ uci, san: sans[index], roll: Number(sample.rolls[index]) }));
}

/** @param {Turn[]} turns */
function positionAfter(turns) {
  /** @type {number | undefined} */
  let index = 0;
  for (const { uci } of turns) index = data.positions[index ?? -1]?.find((move) => move.uci === uci)?.next;
  return index;
}

function currentMoves() {
  return data.positions[positionAfter(line.slice(0, ply)) ?? -1] ?? [];
}

function chosenEras() {
  const first = Number(inputById("era").value);
  return { first, last: inputById("onward").checked ? data.eras.length - 1 : first };
}

/** @param {ExplorerMove} move */
function moveStats(move) {
  const { first, last } = chosenEras();
  const counts = move.counts.filter(([era]) => first <= era && era <= last);
  const [white, draws, black, noise, random] = [1, 2, 3, 4, 5].map((column) =>
    counts.reduce((sum, count) => sum + count[column], 0),
  );
  const evaluation = move.evaluations.find(([era]) => era === last)?.slice(1).map((part) => (part ?? NaN) / 1000);
  return { move, results: [white, draws, black], own: white + draws + black, noise, random, evaluation };
}

/**
 * Wilson's 95% interval of a share, as text.
 * @param {number} successes
 * @param {number} trials
 */
function interval(successes, trials) {
  const margin = 1.96 * Math.sqrt((successes * (trials - successes)) / trials + 0.9604);
  const [low, high] = [-margin, margin].map((offset) => (successes + 1.9208 + offset) / (trials + 3.8416));
  return `${Math.round(100 * Math.max(0, low))}–${percent(high)}`;
}

/**
 * @param {ReturnType<typeof moveStats>} row
 * @param {number} total Own choices of all moves with the same roll.
 */
function moveRow({ move, results, own, noise, random, evaluation }, total) {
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
    { "data-move": move.uci },
    element("th", {}, moveButton(move.san, move.uci, () => follow(move))),
    cell(own.toLocaleString("en")),
    cell(...share),
    cell(bar),
    cell(evaluation ? percent(evaluation[0]) : "–"),
    wide(evaluation ? percent(evaluation[1]) : "–"),
    cell(evaluation && !Number.isNaN(evaluation[2]) ? signed(evaluation[2]) : "–"),
    wide((noise + random).toLocaleString("en")),
  );
}

function drawMoves() {
  const all = currentMoves().map(moveStats).filter((row) => row.own + row.noise + row.random > 0 || row.evaluation);
  all.sort((one, other) => other.own - one.own || (other.evaluation?.[1] ?? 0) - (one.evaluation?.[1] ?? 0));
  const sum = (/** @type {typeof all} */ rows, /** @type {"own" | "noise" | "random"} */ key) =>
    rows.reduce((total, row) => total + row[key], 0);
  const rows = [undefined, 1, 2, 3, 4, 5, 6].flatMap((roll) => {
    const group = all.filter(({ move }) => move.roll === roll);
    const heading = element("tr", {}, element("th", { colspan: 8 }, roll ? `Roll ${roll}: ${KIND_BY_FACE[roll - 1]}` : ""));
    return [...(roll && group.length > 0 ? [heading] : []), ...group.map((row) => moveRow(row, sum(group, "own")))];
  });
  replaceKeepingFocus(byId("moves"), rows);
  byId("table").hidden = rows.length === 0;
  board.drawArrows(all.slice(0, 3).filter(({ own }) => own > 0).map((row) => ({ uci: row.move.uci, weight: row.own / all[0].own })));

  const [own, noise, random] = [sum(all, "own"), sum(all, "noise"), sum(all, "random")].map((count) => count.toLocaleString("en"));
  const { checkpoint } = data.eras[chosenEras().last];
  const network = all.some((row) => row.evaluation) ? ` Prior, search and value: generation ${checkpoint}.` : "";
  const path = line.slice(0, ply).map(({ uci }) => uci).join(" ");
  const advice = ply > 40 ? [] : [" For its table: ", element("code", {}, `chaturanga openings --run DIR --moves "${path}"`)];
  const counted = `${own} own choices; left out: ${noise} by noise and ${random} at random.${network}`;
  byId("counted").replaceChildren(...(currentMoves().length > 0 ? [counted] : ["Too few games came here for this page.", ...advice]));
}

function drawSamples() {
  const { first, last } = chosenEras();
  const here = positionAfter(line.slice(0, ply));
  const passesHere = (/** @type {Turn[]} */ turns) =>
    here === undefined
      ? line.slice(0, ply).every(({ uci }, index) => uci === turns[index]?.uci)
      : positionAfter(turns.slice(0, ply)) === here;
  const matching = [...sampleTurns].filter(([{ era }, turns]) => first <= era && era <= last && passesHere(turns));
  const items = matching.slice(-SAMPLES_LISTED).reverse().map(([sample, turns]) => {
    const button = moveButton(sample.title, sample.title, () => {
      showLine(turns, ply, sample);
      byId("board").scrollIntoView({ block: "nearest" });
    });
    button.ariaCurrent = String(sample === replayed);
    return element("li", {}, button);
  });
  replaceKeepingFocus(byId("samples"), items.length > 0 ? items : [element("li", { class: "note" }, "None of this page's games came here.")]);
  const choice = replayed && CHOICES[replayed.choices[ply - 1]];
  byId("replaying").hidden = !replayed;
  byId("replaying").textContent = `Replaying: ${replayed?.title}.${choice ? ` ${line[ply - 1].san} was ${choice}.` : ""}`;
}

function drawEra() {
  const { first, last } = chosenEras();
  const [from, to] = [data.eras[first].first, data.eras[last].last];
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
function showLine(turns, cursor, sample) {
  [line, ply, replayed] = [turns, cursor, sample];
  const played = line.slice(0, ply).map(({ uci }) => uci);
  const moves = currentMoves().map(({ uci }) => uci);
  board.show({ pieces: played.reduce(piecesAfter, piecesOf(data.fen)), moves, last: played.at(-1) });
  moveList.show(data.fen, line, ply);
  drawEra();
}

/** @param {ExplorerMove | undefined} move */
function follow(move) {
  if (!move) return;
  const hadFocus = byId("table").contains(document.activeElement);
  if (move.uci === line[ply]?.uci) showLine(line, ply + 1, replayed);
  else showLine([...line.slice(0, ply), move], ply + 1, null);
  if (hadFocus && byId("table").hidden) byId("back").focus({ preventScroll: true });
}

inputById("era").max = String(data.eras.length - 1);
inputById("era").value = String(data.first_studied_era);
byId("era").addEventListener("input", drawEra);
byId("onward").addEventListener("input", drawEra);
byId("flip").addEventListener("click", () => board.flip());
for (const link of document.querySelectorAll("a[data-line]")) {
  link.addEventListener("click", () => {
    showLine([], 0, null);
    for (const uci of link.getAttribute("data-line")?.split(" ") ?? []) follow(currentMoves().find((move) => move.uci === uci));
  });
}
showLine([], 0, null);
