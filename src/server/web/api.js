// The server's requests and responses. It keeps no game: each request carries the whole of it.

/**
 * @typedef {Record<string, string | number | boolean>} Rules
 *
 * @typedef {object} Game
 * @property {Rules} rules
 * @property {string | null} fen Where it began; null for the usual start.
 * @property {import("../../html/move-list.js").Turn[]} turns
 * @property {number | null} roll A roll that has been made for the next turn.
 *
 * @typedef {object} State
 * @property {Game & {fen: string}} game
 * @property {string} fen
 * @property {"white" | "black"} mover
 * @property {string | null} check
 * @property {string[]} moves
 * @property {number[]} rolls The faces that the die can rest on this turn.
 * @property {{result: string, reason: string} | null} ending
 * @property {string} pgn
 * @property {string} rules_name
 * @property {string[]} rules_text
 * @property {string | null} notice
 *
 * @typedef {object} Setup
 * @property {Rules} rules
 * @property {Record<string, Rules>} presets
 * @property {Record<string, string[]>} choices
 * @property {string[]} levels
 * @property {string} level
 * @property {number} body_limit
 *
 * @typedef {object} Evaluation
 * @property {number[] | null} chances White's, a draw's and Black's; null for a move that was never searched.
 * @property {string | null} proof
 *
 * @typedef {Evaluation & {uci: string, sans: string[], roll: number | null, prior: number, share: number}} Line
 * @typedef {Evaluation & {lines: Line[], nodes: number, seconds: number, done: boolean}} Analysis
 */

/**
 * @param {string} name
 * @param {object} body
 * @param {AbortSignal} [signal]
 */
async function post(name, body, signal) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${name}`, { ...options, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is `chaturanga-eval serve` running?");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/**
 * @param {string} name
 * @param {object} body
 * @param {AbortSignal} [signal]
 */
export async function request(name, body, signal) {
  return (await post(name, body, signal)).json();
}

/**
 * The state of a search, a few times a second until its time is up.
 * @param {Game} game
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Analysis>}
 */
export async function* analyse(game, signal) {
  const reader = (await post("analyse", game, signal)).body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const message of lines.map((line) => JSON.parse(line))) {
      if (message.error) throw new Error(message.error);
      yield message;
    }
  }
}
