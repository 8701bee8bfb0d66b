// A board on which to set up a position, a pattern or a pawn structure. The filter's text is its only state.

import { Board } from "./board.js";
import { h, svg } from "./dom.js";
import { SQUARES, drawPiece, lettersOf, pieceOf, placementOf, roleOf, turnOf } from "./position.js";
import { flip, isFlipped } from "./route.js";
import { select } from "./widgets.js";

/** @typedef {Map<string, string>} Letters By square: a piece as a FEN writes it, or `!` where none may stand. */

const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR";
const EMPTY = "!";

/** The filters that a board can stand for, each with a label, what it finds, and an example. */
export const BOARD_FILTERS = {
  pattern: ["Pattern", "These pieces, with anything on the other squares", "Bh7 Ng5 kg8, or Rd for a file"],
  fen: ["Position", "Exactly this position", "A FEN"],
  pawns: ["Pawns", "Exactly these pawns, with any pieces", "Pd4 Pe5 pd5 pe6"],
};

/** @typedef {keyof typeof BOARD_FILTERS} BoardFilter */

/**
 * @param {string} text
 * @returns {{ letters: Letters, rest: string[] }} `rest` has a FEN's other fields, or terms that name no one square.
 */
function read(text) {
  const words = text.split(/[\s,;]+/).filter(Boolean);
  if (words[0]?.split("/").length > 2) return { letters: lettersOf(words[0]), rest: words.slice(1) };
  const [letters, rest] = [new Map(), /** @type {string[]} */ ([])];
  let pawn = "P";
  for (const word of words.flatMap((word) => word.split(/(\/)/)).filter(Boolean)) {
    const [, letter, square] = /^([KQRBNPkqrbnp!]?)([a-h][1-8])$/.exec(word) ?? [];
    if (word === "/") pawn = "p";
    else if (square) letters.set(square, letter || pawn);
    else rest.push(word);
  }
  return { letters, rest };
}

/**
 * @param {BoardFilter} filter
 * @param {Letters} letters
 * @param {string[]} rest
 */
function write(filter, letters, rest) {
  if (filter === "fen") {
    // En passant and the counters belong to the position as it was.
    const [turn = "w", castling] = rest;
    return letters.size ? [placementOf(letters), turn, castling].filter(Boolean).join(" ") : "";
  }
  const terms = SQUARES.flatMap((square) => (letters.has(square) ? [letters.get(square) + square] : []));
  return (filter === "pawns" ? terms.filter((term) => /^p/i.test(term)) : [...terms, ...rest]).join(" ");
}

export class Setup {
  /** @type {BoardFilter} */
  filter = "pattern";
  #variant = "chess";
  /** What a click puts on a square. With nothing in hand, it removes. */
  #inHand = "P";
  #board = new Board({ onPlace: (from, to) => this.#place(from, to) });
  #text = h("input", { "aria-label": "The board as text", spellcheck: "false", oninput: () => this.#draw() });
  #meaning = h("span", { class: "muted" });
  #turn = select({ "aria-label": "Side to move" }, [
    ["w", "White to move"],
    ["b", "Black to move"],
  ]);
  #palette = h("div", { class: "palette", role: "group", "aria-label": "Piece to place" });
  #modes = Object.entries(BOARD_FILTERS).map(([name, [label]]) =>
    h("button", { type: "button", value: name, onclick: () => this.#change(/** @type {BoardFilter} */ (name)) }, label),
  );

  controls = { f: () => (flip(), this.#draw()) };

  constructor() {
    this.#turn.addEventListener("change", () => {
      const { letters, rest } = read(this.value);
      this.#set(letters, rest.toSpliced(0, 1, this.#turn.value));
    });
    /** @type {(label: string, onclick: () => void) => HTMLElement} */
    const tool = (label, onclick) => h("button", { type: "button", onclick }, label);
    /** The choice of filter and its text, for the form. */
    this.fields = h(
      "div",
      { class: "board-fields" },
      h("div", { class: "actions" }, h("span", { class: "segments" }, this.#modes), this.#meaning),
      h("div", { class: "actions" }, this.#text, this.#turn),
    );
    this.element = h(
      "div",
      { class: "side" },
      this.#board.element,
      this.#palette,
      h(
        "div",
        { class: "controls" },
        tool("Empty board", () => this.#set(new Map(), [])),
        tool("Starting position", () => this.#set(lettersOf(START), [])),
        tool("Flip", this.controls.f),
      ),
    );
  }

  get value() {
    return this.#text.value.trim();
  }

  /**
   * @param {BoardFilter} filter
   * @param {string} value
   * @param {string} variant
   */
  show(filter, value, variant) {
    [this.filter, this.#text.value, this.#variant] = [filter, value, variant];
    this.#offerPieces();
    this.#draw();
  }

  /** @param {BoardFilter} filter */
  #change(filter) {
    if (filter === this.filter) return;
    const pieces = [...read(this.value).letters].filter(([, letter]) => letter !== EMPTY);
    this.show(filter, write(filter, new Map(pieces), []), this.#variant);
  }

  #offerPieces() {
    const letters = [...{ pattern: `KQRBNP${EMPTY}kqrbnp`, fen: "KQRBNPkqrbnp", pawns: "Pp" }[this.filter], ""];
    if (!letters.includes(this.#inHand)) this.#inHand = "P";
    const buttons = letters.map((letter) => {
      const role = roleOf(letter, this.#variant);
      const label = role ? pieceOf(letter, this.#variant) : letter ? "must be empty" : "remove";
      const sign = letter ? svg("circle", { cx: 50, cy: 50, r: 30 }) : svg("path", { d: "M28 28l44 44m0-44-44 44" });
      const picture = svg("svg", { viewBox: "0 0 100 100" }, role ? drawPiece(label) : sign);
      return h("button", { "aria-label": label, title: label, onclick: () => take(letter) }, picture);
    });
    const take = (/** @type {string} */ letter) => {
      this.#inHand = letter;
      for (const [index, button] of buttons.entries()) button.ariaPressed = String(letters[index] === letter);
    };
    take(this.#inHand);
    this.#palette.replaceChildren(...buttons);
  }

  /**
   * A click places the piece in hand, or takes it off again. A drag moves a piece, or takes it off the board.
   * @param {string} from
   * @param {string | undefined} to
   */
  #place(from, to) {
    const { letters, rest } = read(this.value);
    const old = letters.get(from);
    const letter = from === to ? old !== this.#inHand && this.#inHand : old;
    letters.delete(from);
    // A side has one king, so placing it moves it.
    for (const [square, other] of letters) if (other === letter && /k/i.test(other)) letters.delete(square);
    if (to && letter) letters.set(to, letter);
    this.#set(letters, rest);
  }

  /**
   * @param {Letters} letters
   * @param {string[]} rest
   */
  #set(letters, rest) {
    this.#text.value = write(this.filter, letters, rest);
    this.#draw();
  }

  #draw() {
    const { letters } = read(this.value);
    const position = { fen: placementOf(letters), check: false };
    this.#board.show({ position, variant: this.#variant, flipped: isFlipped() });
    this.#board.element.ariaLabel = "Board to set up";
    const empty = [...letters].filter(([, letter]) => letter === EMPTY);
    this.#board.mark(
      empty.map(([square]) => ({ from: square, to: square, colour: "red" })),
      "empty",
    );
    for (const mode of this.#modes) mode.ariaPressed = String(mode.value === this.filter);
    [, this.#meaning.textContent, this.#text.placeholder] = BOARD_FILTERS[this.filter];
    this.#turn.hidden = this.filter !== "fen";
    if (this.value) this.#turn.value = turnOf(this.value)[0];
  }
}
