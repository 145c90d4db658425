// The playing board: holds the game and the mode, and asks the server about everything else.

import { showAnalysis } from "./analysis.js";
import { analyse, ask } from "./api.js";
import { Board, FACES, PASS, piecesOf } from "./board.js";
import { offerLoading, offerNewGame } from "./dialogs.js";
import { showDice } from "./dice.js";
import { byId, element, field } from "./dom.js";
import { Sheet } from "./sheet.js";

/** @typedef {import("./api.js").State} State */

const MODES = ["white", "black", "analyse"];
/** Long enough to see one's own move, or the engine's roll, before the reply. */
const PAUSE_MS = 250;

/** @type {import("./api.js").Setup} */
const setup = await ask("setup", {});
/**
 * The whole game, of which `state` shows the beginning.
 * @type {State["game"]}
 */
let game;
/** @type {State} */
let state;
let mode = "white";
let task = new AbortController();

const board = new Board(byId("board"), (uci) => play(uci));
const sheet = new Sheet(document.body, goTo);

/**
 * Abandons what was under way, runs `action`, and shows what went wrong with it.
 * @param {(signal: AbortSignal) => Promise<void>} action
 */
async function attempt(action) {
  task.abort();
  task = new AbortController();
  const { signal } = task;
  byId("problem").hidden = true;
  try {
    await action(signal);
    await proceed(signal);
  } catch (error) {
    if (!signal.aborted) complain(error);
  }
}

/** @param {unknown} error */
function complain(error) {
  byId("problem").textContent = /** @type {Error} */ (error).message;
  byId("problem").hidden = false;
}

/**
 * Shows a state. One that leaves the game's path, or goes beyond it, becomes the game.
 * @param {State} next
 */
function enter(next) {
  state = next;
  const { turns } = state.game;
  const onPath = turns.every(({ uci }, index) => uci === game.turns[index]?.uci);
  if (!onPath || turns.length === game.turns.length) game = state.game;
  sessionStorage.setItem("game", JSON.stringify({ game, mode }));
  draw();
}

/** Rolls, replies or analyses, as the position and the mode demand. */
async function proceed(/** @type {AbortSignal} */ signal) {
  if (state.ending) return;
  if (mode === "analyse") {
    for await (const analysis of analyse(state.game, signal)) {
      showAnalysis(analysis, play);
      board.hint(analysis.lines.slice(0, 3).map(({ uci, share }) => ({ uci, weight: share })));
    }
  } else if (state.rolls.length > 0 && !state.game.roll) {
    const roll = state.rolls[Math.floor(Math.random() * state.rolls.length)];
    enter(await ask("state", { ...state.game, roll }, signal));
    await proceed(signal);
  } else if (engineToMove()) {
    const pause = new Promise((resolve) => setTimeout(resolve, PAUSE_MS * (state.game.roll ? 3 : 1)));
    const reply = await ask("reply", { game: state.game, level: field("level").value }, signal);
    await pause;
    signal.throwIfAborted();
    enter(reply);
    await proceed(signal);
  }
}

function engineToMove() {
  return mode !== "analyse" && state.mover !== mode && state.game.turns.length === game.turns.length;
}

function userMoves() {
  return !state.ending && (mode === "analyse" || state.mover === mode) ? state.moves : [];
}

function status() {
  if (state.ending) {
    const winner = { "1-0": "White wins", "0-1": "Black wins" }[state.ending.result] ?? "Draw";
    return `${winner}: ${state.ending.reason}`;
  }
  const side = state.mover === "white" ? "White" : "Black";
  const turn = engineToMove() ? `${side} is thinking` : state.mover === mode ? "Your move" : `${side} to move`;
  const { roll } = state.game;
  const kind = roll && FACES[roll - 1];
  const rolled = !kind ? "" : state.moves.includes(PASS) ? `: no ${kind} can move` : `: ${kind}`;
  return `${turn}${rolled}${state.check ? ", in check" : ""}`;
}

function draw() {
  const { turns } = state.game;
  board.show({ pieces: piecesOf(state.fen), moves: userMoves(), last: turns.at(-1)?.uci, check: state.check });
  sheet.show(game.fen, game.turns, turns.length);
  showDice(state, mode === "analyse" ? (roll) => show({ ...state.game, roll }) : null);
  for (const name of MODES) byId(`mode-${name}`).ariaPressed = String(name === mode);
  const last = turns.length > 0 ? `After ${turns[turns.length - 1].san}. ` : "";
  byId("status").replaceChildren(element("span", { class: "unseen" }, last), status());
  byId("pass").hidden = !userMoves().includes(PASS);
  byId("level-label").hidden = mode === "analyse";
  byId("analysis").hidden = mode !== "analyse" || Boolean(state.ending);
  byId("lines").replaceChildren();
  byId("notice").textContent = state.notice;
  byId("notice").hidden = !state.notice;
  byId("rules-name").textContent = state.rules_name;
  byId("rules").replaceChildren(...state.rules_text.map((sentence) => element("li", {}, sentence)));
  field("fen").value = state.fen;
}

/** @param {import("./api.js").Game} wanted */
function show(wanted) {
  return attempt(async (signal) => enter(await ask("state", wanted, signal)));
}

/** A roll stands when its move is taken back, so that nobody can undo for a better one. */
function goTo(/** @type {number} */ cursor) {
  return show({ ...game, turns: game.turns.slice(0, cursor), roll: (game.turns[cursor] ?? game).roll ?? null });
}

/**
 * @param {string} uci The server also reads SAN here.
 * @param {number | null} [roll]
 */
async function play(uci, roll) {
  if (userMoves().length === 0) return complain(new Error(state.ending ? "The game is over." : "It is not your move."));
  const before = state.game;
  const turns = [...before.turns, { uci, san: "", roll: roll ?? before.roll }];
  // Asked before the analysis is abandoned, so that a mistyped move does not end it.
  const next = await ask("state", { ...before, turns, roll: null }).catch(complain);
  if (!next || state.game !== before) return;
  field("typed").value = "";
  const cursor = turns.length;
  const replayed = mode === "analyse" && game.turns[cursor - 1]?.uci === next.game.turns[cursor - 1].uci;
  if (!replayed) game = next.game;
  attempt(async () => enter(next));
}

/**
 * Replaces the game. A refusal is left to the caller, and changes nothing.
 * @param {Promise<State>} asked
 * @param {string} [newMode]
 */
async function begin(asked, newMode = mode) {
  const next = await asked;
  [game, mode] = [next.game, newMode];
  attempt(async () => enter(next));
}

async function savePgn() {
  /** @type {State} */
  const whole = await ask("state", game);
  const href = URL.createObjectURL(new Blob([whole.pgn], { type: "application/x-chess-pgn" }));
  element("a", { href, download: "chaturanga.pgn" }).click();
  URL.revokeObjectURL(href);
}

/**
 * @param {string} id
 * @param {() => Promise<void>} action
 */
function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action().catch(complain);
  });
}

const load = (/** @type {string} */ text) => ask("load", { text, rules: game.rules });
const start = (/** @type {import("./api.js").Rules} */ rules) => begin(ask("state", { rules }));

offerNewGame(setup, () => game.rules, start);
offerLoading(setup.body_limit, (text) => begin(load(text), "analyse"));
onSubmit("typing", () => play(field("typed").value));
onSubmit("placing", () => begin(load(field("fen").value)));
byId("level").append(...setup.levels.map((name) => element("option", {}, name)));
field("level").value = setup.level;
byId("pass").addEventListener("click", () => play(PASS));
byId("flip").addEventListener("click", () => board.flip());
byId("save").addEventListener("click", () => savePgn().catch(complain));
for (const name of MODES) {
  byId(`mode-${name}`).addEventListener("click", () => {
    mode = name;
    if (mode !== "analyse") {
      game = state.game;
      board.flip(mode === "black");
    }
    show(state.game);
  });
}

// A reload keeps the game.
const kept = JSON.parse(sessionStorage.getItem("game") ?? "null");
await (kept ? begin(ask("state", kept.game), kept.mode) : start(setup.rules)).catch(() => start(setup.rules));
board.flip(mode === "black");
