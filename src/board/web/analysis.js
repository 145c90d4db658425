// The panel of live top moves.

import { KIND_BY_FACE } from "../../support/html/board.js";
import { byId, element, moveButton, percent, replaceKeepingFocus, resultBar, signed } from "../../support/html/dom.js";

/** @typedef {import("./api.js").Line} Line */
/** @typedef {(line: Line, plies: number) => void} PlayLine */

/** @param {import("./api.js").Evaluation} evaluation */
function whiteValue({ chances }) {
  return chances ? chances[0] - chances[2] : NaN;
}

/** @param {import("./api.js").Evaluation} evaluation */
function valueText(evaluation) {
  return evaluation.proof ?? (evaluation.chances ? signed(whiteValue(evaluation)) : "–");
}

/**
 * @param {Line} line
 * @param {PlayLine} play
 * @param {boolean} hasDice
 */
function lineRows(line, play, hasDice) {
  const [first, ...rest] = line.sans.map((san, index) =>
    moveButton(san, `${line.ucis[0]} ${line.roll} ${index}`, () => play(line, index + 1)),
  );
  const name = element("th", {}, first);
  if (line.roll) name.append(element("small", { class: "note" }, `${line.roll} ${KIND_BY_FACE[line.roll - 1]}`));
  const cells = [
    valueText(line).replace(" by the tables", "").replace(" wins in", " in"),
    percent(line.prior),
    line.chances ? resultBar(line.chances) : "not searched",
  ];
  const figures = element("tr", {}, name, ...cells.map((cell) => element("td", {}, cell)));
  for (const button of rest) button.tabIndex = -1;
  // A forced win is shown whole, up to a roll; any other line ends in an ellipsis where the room does.
  const movesToWin = Number(line.proof?.match(/\d+/) ?? 0);
  const more = hasDice && line.sans.length < 2 * movesToWin - 1 ? ["… and on, whatever the die shows"] : [];
  const moves = element("td", { colspan: 4 }, ...rest.flatMap((button) => [button, " "]), ...more);
  return moves.hasChildNodes()
    ? [figures, element("tr", { class: movesToWin ? "line whole" : "line" }, moves)]
    : [figures];
}

/**
 * @param {import("./session.js").Session} session
 * @param {PlayLine} play
 * @param {boolean} isOn Whether the engine is meant to run.
 */
export function showAnalysis({ game, analysis, trouble }, play, isOn) {
  const idle = !isOn ? "The engine is off" : trouble ? "No evaluation" : "Thinking…";
  byId("score").textContent = analysis ? (analysis.proof ?? `${valueText(analysis)} for White`) : idle;
  const size =
    analysis &&
    `Depth ${analysis.depth}, ${analysis.nodes.toLocaleString("en")} nodes, ${analysis.seconds.toFixed(1)} s`;
  byId("search-size").textContent = analysis?.done === false ? `${size}…` : size;
  byId("chances").replaceChildren(analysis?.chances ? resultBar(analysis.chances) : "");
  byId("search").hidden = !isOn;
  // Rows that change under a pressed button would lose the click.
  if (analysis?.done === false && byId("lines").matches(":active")) return;
  const rows = (analysis?.lines ?? []).flatMap((line) => lineRows(line, play, game.rules.setup === "lone-raja"));
  replaceKeepingFocus(byId("lines"), rows);
}

/**
 * The three best moves, each the fainter the more it loses.
 * @param {import("./api.js").Analysis | null} analysis
 */
export function bestMoveArrows(analysis) {
  const lines = (analysis?.lines ?? []).filter(({ chances }) => chances).slice(0, 3);
  const weight = (/** @type {Line} */ line) => Math.max(0, 0.5 - 2 * Math.abs(whiteValue(line) - whiteValue(lines[0])));
  return lines
    .map((line, rank) => ({ uci: line.ucis[0], weight: rank === 0 ? 1 : weight(line) }))
    .filter(({ weight }) => weight > 0);
}
