// The ashtapada: shows a position and takes moves by click, drag or keyboard. It knows no rules.

import { drawing, element } from "./dom.js";

/** @type {Record<string, string>} */
const NAMES = { p: "Padati", r: "Ratha", n: "Ashva", b: "Gaja", q: "Mantri", k: "Raja" };

/** The kinds that the faces 1 to 6 of the die move. */
export const FACES = Object.values(NAMES);
export const PASS = "0000";

/** @type {Record<string, number[]>} */
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @typedef {Record<string, string>} Pieces FEN letters by the name of their square.
 * @typedef {object} View
 * @property {Pieces} pieces
 * @property {string[]} moves The moves, in UCI, that may be made.
 * @property {string} [last] The move that led here.
 * @property {string | null} [check] The square of a Raja in check.
 */

/** @param {string} fen */
export function piecesOf(fen) {
  /** @type {Pieces} */
  const pieces = {};
  fen.split(" ")[0].split("/").forEach((row, fromTop) => {
    [...row.replace(/\d/g, (gap) => ".".repeat(Number(gap)))].forEach((letter, file) => {
      if (letter !== ".") pieces["abcdefgh"[file] + (8 - fromTop)] = letter;
    });
  });
  return pieces;
}

/**
 * @param {Pieces} pieces
 * @param {string} uci
 * @returns {Pieces}
 */
export function piecesAfter(pieces, uci) {
  if (uci === PASS) return pieces;
  const { [uci.slice(0, 2)]: mover, ...others } = pieces;
  const promoted = mover === "P" ? uci.slice(4).toUpperCase() : uci.slice(4);
  return { ...others, [uci.slice(2, 4)]: promoted || mover };
}

export class Board {
  #flipped = false;
  /** @type {View} */
  #view = { pieces: {}, moves: [] };
  /** @type {string | null} */
  #chosen = null;
  /** @type {{uci: string, weight: number}[]} */
  #hints = [];
  #arrows = drawing("svg", { class: "arrows", viewBox: "0 0 8 8", "aria-hidden": "true" });
  #buttons = Array.from({ length: 64 }, (_, place) => element("button", { tabindex: place === 52 ? 0 : -1 }));
  #onMove;
  #host;

  /**
   * @param {HTMLElement} host
   * @param {(uci: string) => void} onMove
   */
  constructor(host, onMove) {
    this.#onMove = onMove;
    this.#host = host;
    const label = "Board: arrow keys move between squares, Enter picks a piece and then its target";
    host.append(
      drawing("svg", { "aria-hidden": "true" }, drawing("use", { href: "#ashtapada" })),
      element("div", { class: "squares", role: "group", "aria-label": label }, ...this.#buttons),
      this.#arrows,
    );
    this.#buttons.forEach((button, place) => {
      button.addEventListener("click", (event) => {
        // After a mouse click the arrow keys step through the game, not from square to square.
        if (event.detail > 0) host.focus({ preventScroll: true });
        this.#pick(this.#square(place));
      });
      button.addEventListener("keydown", (event) => this.#key(event, place));
      button.addEventListener("pointerdown", (event) => this.#drag(event, place));
    });
  }

  /** @param {View} view */
  show(view) {
    const { last } = view;
    const arrived = last && last !== PASS && this.#view.pieces[last.slice(0, 2)];
    this.#view = view;
    this.#chosen = null;
    this.#draw();
    this.hint([]);
    if (!arrived) return;
    const [from, to] = [this.#place(last.slice(0, 2)), this.#place(last.slice(2, 4))];
    const [right, down] = [(from % 8) - (to % 8), (from >> 3) - (to >> 3)];
    const piece = this.#buttons[to].querySelector("svg");
    piece?.style.setProperty("--from", `${100 * right}% ${100 * down}%`);
    piece?.classList.add("arrived");
  }

  /**
   * Draws arrows, each as bold as its weight from 0 to 1.
   * @param {{uci: string, weight: number}[]} hints
   */
  hint(hints) {
    this.#hints = hints;
    const arrows = hints.filter(({ uci }) => uci !== PASS).map(({ uci, weight }) => {
      const [from, to] = [this.#place(uci.slice(0, 2)), this.#place(uci.slice(2, 4))];
      const [right, down] = [(to % 8) - (from % 8), (to >> 3) - (from >> 3)];
      const [tip, half] = [Math.hypot(right, down), 0.04 + 0.06 * weight];
      const neck = tip - 0.18 - 2 * half;
      const angle = (Math.atan2(down, right) * 180) / Math.PI;
      return drawing("path", {
        d: `M.3 ${-half}H${neck}v-.12L${tip} 0L${neck} ${half + 0.12}v-.12H.3z`,
        transform: `translate(${(from % 8) + 0.5} ${(from >> 3) + 0.5}) rotate(${angle})`,
        opacity: 0.35 + 0.5 * weight,
      });
    });
    this.#arrows.replaceChildren(...arrows);
  }

  /** @param {boolean} [flipped] Whether Black is at the bottom. */
  flip(flipped = !this.#flipped) {
    this.#flipped = flipped;
    this.#draw();
    this.hint(this.#hints);
  }

  /** @param {number} place 0 at the top left of the screen to 63 at the bottom right. */
  #square(place) {
    const index = this.#flipped ? 63 - place : place;
    return "abcdefgh"[index % 8] + (8 - (index >> 3));
  }

  /** @param {string} square */
  #place(square) {
    return this.#buttons.findIndex((_, place) => this.#square(place) === square);
  }

  /** @param {string} squares An origin, or an origin and a target. */
  #find(squares) {
    return this.#view.moves.find((uci) => uci.startsWith(squares));
  }

  #draw() {
    this.#buttons.forEach((button, place) => {
      const square = this.#square(place);
      const letter = this.#view.pieces[square];
      const side = letter < "a" ? "white" : "black";
      button.replaceChildren();
      if (letter) {
        button.append(drawing("svg", { class: side }, drawing("use", { href: `#piece-${letter.toLowerCase()}` })));
      }
      button.dataset.square = square;
      if (place % 8 === 0) button.dataset.rank = square[1];
      if (place >= 56) button.dataset.file = square[0];
      button.ariaLabel = letter ? `${square}, ${side} ${NAMES[letter.toLowerCase()]}` : square;
    });
    this.#mark();
  }

  #mark() {
    const { last, check } = this.#view;
    this.#buttons.forEach((button, place) => {
      const square = this.#square(place);
      const marks = {
        square: true,
        movable: this.#find(square),
        last: last?.includes(square),
        check: square === check,
        chosen: square === this.#chosen,
        target: this.#chosen && this.#find(this.#chosen + square),
      };
      for (const [name, applies] of Object.entries(marks)) button.classList.toggle(name, Boolean(applies));
      button.title = marks.chosen ? "Chosen" : marks.target ? "Move here" : "";
    });
  }

  /** @param {string} square */
  #pick(square) {
    const uci = this.#chosen && this.#find(this.#chosen + square);
    this.#chosen = !uci && square !== this.#chosen && this.#find(square) ? square : null;
    this.#mark();
    if (uci) this.#onMove(uci);
  }

  /**
   * @param {KeyboardEvent} event
   * @param {number} place
   */
  #key(event, place) {
    if (event.key === "Escape" && this.#chosen) this.#pick(this.#chosen);
    const step = ARROW_KEYS[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    const within = (/** @type {number} */ line) => Math.min(7, Math.max(0, line));
    const next = this.#buttons[8 * within((place >> 3) + step[1]) + within((place % 8) + step[0])];
    for (const button of this.#buttons) button.tabIndex = button === next ? 0 : -1;
    next.focus();
  }

  /**
   * @param {PointerEvent} start
   * @param {number} place
   */
  #drag(start, place) {
    const [origin, piece] = [this.#square(place), this.#buttons[place].querySelector("svg")];
    if (!piece || start.button !== 0 || !this.#find(origin)) return;
    const dragging = new AbortController();
    const { signal } = dragging;
    const follow = (/** @type {PointerEvent} */ event) => {
      const [right, down] = [event.clientX - start.clientX, event.clientY - start.clientY];
      piece.classList.add("dragged");
      piece.style.translate = `${right}px ${down}px`;
      if (this.#chosen !== origin && Math.hypot(right, down) > piece.clientWidth / 2) this.#pick(origin);
    };
    const drop = (/** @type {PointerEvent} */ event) => {
      dragging.abort();
      piece.style.translate = "";
      const target = document.elementFromPoint(event.clientX, event.clientY)?.getAttribute("data-square");
      if (event.type !== "pointerup" || !target || target === origin) return;
      this.#host.focus({ preventScroll: true });
      this.#chosen = origin;
      this.#pick(target);
    };
    addEventListener("pointermove", follow, { signal });
    addEventListener("pointerup", drop, { signal });
    addEventListener("pointercancel", drop, { signal });
  }
}
