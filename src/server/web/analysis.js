// The panel of live top moves.

import { KIND_BY_FACE } from "../../html/board.js";
import { byId, element, moveButton, percent, replaceKeepingFocus, resultBar, signed } from "../../html/dom.js";

/** @param {import("./api.js").Evaluation} evaluation */
function value({ chances, proof }) {
  return proof ?? (chances ? signed(chances[0] - chances[2]) : "–");
}

/**
 * @param {import("./api.js").Line} line
 * @param {(uci: string, roll: number | null) => void} play
 */
function rows(line, play) {
  const name = element("th", {}, moveButton(line.sans[0], line.uci, () => play(line.uci, line.roll)));
  if (line.roll) name.append(element("small", { class: "note" }, `${line.roll} ${KIND_BY_FACE[line.roll - 1]}`));
  const bar = line.chances ? resultBar(line.chances) : "not searched";
  const cells = [value(line).replace(" wins", ""), percent(line.prior), percent(line.share), bar];
  const figures = element("tr", {}, name, ...cells.map((cell) => element("td", {}, cell)));
  const continuation = element("tr", { class: "line" }, element("td", { colspan: 5 }, line.sans.slice(1).join(" ")));
  return line.sans.length > 1 ? [figures, continuation] : [figures];
}

/**
 * @param {import("./api.js").Analysis} analysis
 * @param {(uci: string, roll: number | null) => void} play
 */
export function showAnalysis(analysis, play) {
  const size = `${analysis.nodes.toLocaleString("en")} playouts, ${analysis.seconds.toFixed(1)} s`;
  byId("score").textContent = analysis.proof ?? `${value(analysis)} for White`;
  byId("search-size").textContent = analysis.done ? size : `${size}…`;
  byId("chances").replaceChildren(analysis.chances ? resultBar(analysis.chances) : "");
  // Rows that change under a pressed button would lose the click.
  if (byId("lines").matches(":active") && !analysis.done) return;
  replaceKeepingFocus(byId("lines"), analysis.lines.flatMap((line) => rows(line, play)));
}
