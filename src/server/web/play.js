// The playing board: holds the game and the mode, and asks the server about everything else.

import { showAnalysis } from "./analysis.js";
import { analyse, request } from "./api.js";
import { Board, KIND_BY_FACE, PASS, piecesOf } from "../../html/board.js";
import { setUpLoadDialog, setUpNewGameDialog } from "./dialogs.js";
import { showDice } from "./dice.js";
import { byId, element, inputById } from "../../html/dom.js";
import { MoveList } from "../../html/move-list.js";

/** @typedef {import("./api.js").State} State */

const MODES = ["white", "black", "analyse"];
/** Long enough to see one's own move, or the engine's roll, before the reply. */
const PAUSE_MS = 250;

/** @type {import("./api.js").Setup} */
const setup = await request("setup", {});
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
const moveList = new MoveList(document.body, goTo);

/**
 * Abandons what was under way, runs `action`, and shows what went wrong with it.
 * @param {(signal: AbortSignal) => Promise<void>} action
 */
async function runTask(action) {
  task.abort();
  task = new AbortController();
  const { signal } = task;
  byId("error").hidden = true;
  try {
    await action(signal);
    await advance(signal);
  } catch (error) {
    if (!signal.aborted) showError(error);
  }
}

/** @param {unknown} error */
function showError(error) {
  byId("error").textContent = /** @type {Error} */ (error).message;
  byId("error").hidden = false;
}

/**
 * Shows a state. One that leaves the game's path, or goes beyond it, becomes the game.
 * @param {State} next
 */
function setState(next) {
  state = next;
  const { turns } = state.game;
  const onPath = turns.every(({ uci }, index) => uci === game.turns[index]?.uci);
  if (!onPath || turns.length === game.turns.length) game = state.game;
  sessionStorage.setItem("game", JSON.stringify({ game, mode }));
  draw();
}

/** Rolls, replies or analyses, as the position and the mode demand. */
async function advance(/** @type {AbortSignal} */ signal) {
  if (state.ending) return;
  if (mode === "analyse") {
    for await (const analysis of analyse(state.game, signal)) {
      showAnalysis(analysis, play);
      const searched = analysis.lines.filter(({ chances }) => chances);
      board.drawArrows(searched.slice(0, 3).map(({ uci, share }) => ({ uci, weight: share })));
    }
  } else if (state.rolls.length > 0 && !state.game.roll) {
    const roll = state.rolls[Math.floor(Math.random() * state.rolls.length)];
    setState(await request("state", { ...state.game, roll }, signal));
    await advance(signal);
  } else if (engineToMove()) {
    const pause = new Promise((resolve) => setTimeout(resolve, PAUSE_MS * (state.game.roll ? 3 : 1)));
    const reply = await request("reply", { game: state.game, level: inputById("level").value }, signal);
    await pause;
    signal.throwIfAborted();
    setState(reply);
    await advance(signal);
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
  const kind = roll && KIND_BY_FACE[roll - 1];
  const rolled = !kind ? "" : state.moves.includes(PASS) ? `: no ${kind} can move` : `: ${kind}`;
  return `${turn}${rolled}${state.check ? ", in check" : ""}`;
}

function draw() {
  const { turns } = state.game;
  board.show({ pieces: piecesOf(state.fen), moves: userMoves(), last: turns.at(-1)?.uci, check: state.check });
  moveList.show(game.fen, game.turns, turns.length);
  showDice(state, mode === "analyse" ? (roll) => show({ ...state.game, roll }) : null);
  for (const name of MODES) byId(`mode-${name}`).ariaPressed = String(name === mode);
  const last = turns.length > 0 ? `After ${turns[turns.length - 1].san}. ` : "";
  byId("status").replaceChildren(element("span", { class: "visually-hidden" }, last), status());
  byId("pass").hidden = !userMoves().includes(PASS);
  byId("level-label").hidden = mode === "analyse";
  byId("analysis").hidden = mode !== "analyse" || Boolean(state.ending);
  byId("lines").replaceChildren();
  byId("notice").textContent = state.notice;
  byId("notice").hidden = !state.notice;
  byId("rules-name").textContent = state.rules_name;
  byId("rules").replaceChildren(...state.rules_text.map((sentence) => element("li", {}, sentence)));
  inputById("fen").value = state.fen;
}

/** @param {import("./api.js").Game} wanted */
function show(wanted) {
  return runTask(async (signal) => setState(await request("state", wanted, signal)));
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
  if (userMoves().length === 0) return showError(new Error(state.ending ? "The game is over." : "It is not your move."));
  const before = state.game;
  const turns = [...before.turns, { uci, san: "", roll: roll ?? before.roll }];
  // Asked before the analysis is abandoned, so that a mistyped move does not end it.
  const next = await request("state", { ...before, turns, roll: null }).catch(showError);
  if (!next || state.game !== before) return;
  inputById("typed").value = "";
  const cursor = turns.length;
  const replayed = mode === "analyse" && game.turns[cursor - 1]?.uci === next.game.turns[cursor - 1].uci;
  if (!replayed) game = next.game;
  runTask(async () => setState(next));
}

/**
 * Replaces the game. An error is left to the caller, and changes nothing.
 * @param {Promise<State>} response
 * @param {string} [newMode]
 */
async function replaceGame(response, newMode = mode) {
  const next = await response;
  [game, mode] = [next.game, newMode];
  runTask(async () => setState(next));
}

async function savePgn() {
  /** @type {State} */
  const whole = await request("state", game);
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
    action().catch(showError);
  });
}

const load = (/** @type {string} */ text) => request("load", { text, rules: game.rules });
const start = (/** @type {import("./api.js").Rules} */ rules) => replaceGame(request("state", { rules }));

setUpNewGameDialog(setup, () => game.rules, start);
setUpLoadDialog(setup.body_limit, (text) => replaceGame(load(text), "analyse"));
onSubmit("move-form", () => play(inputById("typed").value));
onSubmit("fen-form", () => replaceGame(load(inputById("fen").value)));
byId("level").append(...setup.levels.map((name) => element("option", {}, name)));
inputById("level").value = setup.level;
byId("pass").addEventListener("click", () => play(PASS));
byId("flip").addEventListener("click", () => board.flip());
byId("save").addEventListener("click", () => savePgn().catch(showError));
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
await (kept ? replaceGame(request("state", kept.game), kept.mode) : start(setup.rules)).catch(() => start(setup.rules));
board.flip(mode === "black");
