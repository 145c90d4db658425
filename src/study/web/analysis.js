// The panel of live top moves.

import { FACES } from "./board.js";
import { byId, element, moveButton, percent, refill, resultBar, signed } from "./dom.js";

/** @param {import("./api.js").Verdict} verdict */
function value({ chances, proof }) {
  return proof ?? signed(chances[0] - chances[2]);
}

/**
 * @param {import("./api.js").Line} line
 * @param {(uci: string, roll: number | null) => void} play
 */
function rows(line, play) {
  const name = element("th", {}, moveButton(line.sans[0], line.uci, () => play(line.uci, line.roll)));
  if (line.roll) name.append(element("small", { class: "note" }, `${line.roll} ${FACES[line.roll - 1]}`));
  const cells = [value(line).replace(" wins", ""), percent(line.prior), percent(line.share), resultBar(line.chances)];
  const figures = element("tr", {}, name, ...cells.map((cell) => element("td", {}, cell)));
  const continuation = element("tr", { class: "line" }, element("td", { colspan: 5 }, line.sans.slice(1).join(" ")));
  return line.sans.length > 1 ? [figures, continuation] : [figures];
}

/**
 * @param {import("./api.js").Analysis} analysis
 * @param {(uci: string, roll: number | null) => void} play
 */
export function showAnalysis(analysis, play) {
  const effort = `${analysis.nodes.toLocaleString("en")} playouts, ${analysis.seconds.toFixed(1)} s`;
  byId("verdict").textContent = analysis.proof ?? `${value(analysis)} for White`;
  byId("effort").textContent = analysis.done ? effort : `${effort}…`;
  byId("chances").replaceChildren(resultBar(analysis.chances));
  // Rows that change under a pressed button would swallow the click.
  if (byId("lines").matches(":active") && !analysis.done) return;
  refill(byId("lines"), analysis.lines.flatMap((line) => rows(line, play)));
}
