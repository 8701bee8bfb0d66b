// The board: squares that take the pointer and the keyboard, under a drawing of the pieces.

import { fill, h, svg } from "./dom.js";
import { colourFor, drawMark } from "./marks.js";
import { SQUARES, drawPiece, piecesOf, roleOf, turnOf } from "./position.js";

/**
 * @typedef {import("./api.js").Move} Move
 * @typedef {import("./marks.js").Mark} Mark
 * @typedef {object} Handlers With none, the board is only a picture.
 * @property {(move: Move) => void} [onMove]
 * @property {(mark: Mark) => void} [onDraw] The right button draws an arrow or a ring.
 * @property {(from: string, to: string | undefined) => void} [onPlace] Any click or drag, with no rules.
 *
 * @typedef {object} Scene
 * @property {import("./api.js").Position & Partial<Move>} position With the move that led to it, if any.
 * @property {string} variant
 * @property {boolean} flipped
 * @property {Move[]} [legal] The moves that the user may make.
 */

/** @type {Record<string, [number, number]>} */
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Board {
  /** @type {Scene} */
  #scene = { position: { fen: "8/8/8/8/8/8/8/8 w", check: false }, variant: "chess", flipped: false };
  /** @type {Map<string, { piece: string, drawing: SVGUseElement }>} */
  #pieces = new Map();
  /** @type {string | undefined} */
  #selected;
  /** @type {{ from: string, again: boolean } | undefined} */
  #drag;
  /** In the order that they are seen, whichever side is at the foot. */
  #cells;
  #piecesLayer = svg("g");
  #marksLayer = svg("g");
  #chooser = h("dialog", { class: "promotion", "aria-label": "Promote to" });
  /** @type {Map<string, Mark[]>} */
  #marks = new Map();
  /** @type {Mark | undefined} */
  #sketch;
  /**
   * With a colour here, the left button and a finger draw too.
   * @type {string | undefined}
   */
  pen;
  #handlers;
  #interactive;

  /** @param {Handlers} handlers */
  constructor(handlers = {}) {
    this.#handlers = handlers;
    const interactive = (this.#interactive = Boolean(handlers.onMove ?? handlers.onPlace));
    this.#cells = SQUARES.map((_, index) =>
      h("div", interactive ? { role: "button", tabindex: index === 52 ? 0 : -1 } : {}),
    );
    const squares = h("div", { class: "squares" }, this.#cells);
    const drawing = svg("svg", { viewBox: "0 0 800 800", "aria-hidden": "true" }, this.#piecesLayer, this.#marksLayer);
    this.element = h("div", { class: "board", role: interactive ? "group" : "img" }, squares, drawing, this.#chooser);
    if (handlers.onDraw) squares.addEventListener("contextmenu", (event) => event.preventDefault());
    if (interactive) {
      squares.addEventListener("pointerdown", (event) => this.#press(event));
      squares.addEventListener("pointermove", (event) => this.#carry(event));
      squares.addEventListener("pointerup", (event) => this.#release(this.#squareUnder(event)));
      squares.addEventListener("pointercancel", () => this.#release(undefined));
      squares.addEventListener("keydown", (event) => this.#key(event));
      // A screen reader's click comes with no pointer.
      squares.addEventListener("click", (event) => {
        if (event.detail === 0 && event.target instanceof HTMLElement) this.#choose(event.target.dataset.square);
      });
      // Not on a click, as the tap that opens it ends in one.
      this.#chooser.addEventListener("pointerdown", (event) => event.target === this.#chooser && this.#chooser.close());
      this.#chooser.addEventListener("keydown", (event) => event.key === "Escape" && this.#chooser.close());
      this.#chooser.addEventListener("close", () => this.#placePieces());
    }
    this.#paint();
  }

  /** @param {Scene} scene */
  show(scene) {
    this.#scene = scene;
    this.#selected = this.#drag = undefined;
    this.#chooser.close();
    this.element.classList.toggle("flipped", scene.flipped);
    const wanted = piecesOf(scene.position.fen, scene.variant);
    const gone = [...this.#pieces].filter(([square, { piece }]) => wanted.get(square) !== piece);
    for (const [square] of gone) this.#pieces.delete(square);
    for (const [square, piece] of wanted) {
      if (this.#pieces.has(square)) continue;
      // A piece that has left one square and come to another keeps its drawing, and so slides there.
      const index = gone.findIndex(([, left]) => left.piece === piece);
      const drawing = index < 0 ? this.#piecesLayer.appendChild(drawPiece(piece)) : gone.splice(index, 1)[0][1].drawing;
      this.#pieces.set(square, { piece, drawing });
    }
    for (const [, { drawing }] of gone) drawing.remove();
    const pieces = this.#interactive
      ? ""
      : `: ${[...wanted].map(([square, piece]) => `${piece} ${square}`).join(", ")}`;
    this.element.ariaLabel = `Board, ${turnOf(scene.position.fen)} to move${pieces}`;
    this.#marks.clear();
    this.mark([]);
    this.#placePieces();
    this.#paint();
  }

  /** @param {Move[]} legal The moves that the user may make, until the next scene. */
  allow(legal) {
    this.#scene = { ...this.#scene, legal };
    this.#paint();
  }

  /**
   * Replaces one set of marks, until the next scene.
   * @param {Mark[]} marks
   */
  mark(marks, set = "pointer") {
    const all = [...this.#marks.set(set, marks).values()].flat();
    fill(
      this.#marksLayer,
      all.map((mark) => drawMark(mark, (square) => this.#corner(square))),
    );
  }

  /** @param {number} index A place among the cells. */
  #squareAt(index) {
    return SQUARES[this.#scene.flipped ? 63 - index : index];
  }

  /** @param {string} square */
  #corner(square) {
    const index = this.#scene.flipped ? 63 - SQUARES.indexOf(square) : SQUARES.indexOf(square);
    return [(index % 8) * 100, Math.floor(index / 8) * 100];
  }

  /** @param {PointerEvent} event */
  #point(event) {
    const box = this.element.getBoundingClientRect();
    return [((event.clientX - box.left) / box.width) * 800, ((event.clientY - box.top) / box.height) * 800];
  }

  /** @param {PointerEvent} event */
  #squareUnder(event) {
    const [column, row] = this.#point(event).map((side) => Math.floor(side / 100));
    return [column, row].every((side) => side >= 0 && side < 8) ? this.#squareAt(row * 8 + column) : undefined;
  }

  #placePieces() {
    for (const [square, { drawing }] of this.#pieces) {
      const [x, y] = this.#corner(square);
      drawing.classList.remove("held");
      drawing.style.transform = `translate(${x}px, ${y}px)`;
    }
  }

  #paint() {
    const { position, legal = [] } = this.#scene;
    for (const [index, cell] of this.#cells.entries()) {
      const square = this.#squareAt(index);
      const piece = this.#pieces.get(square)?.piece;
      const states = {
        dark: (index + Math.floor(index / 8)) % 2 === 1,
        last: square === position.from || square === position.to,
        check: position.check && piece === `${turnOf(position.fen)} king`,
        movable: legal.some((move) => move.from === square),
        selected: square === this.#selected,
        target: this.#movesTo(square).length > 0,
        occupied: Boolean(piece),
      };
      for (const [state, on] of Object.entries(states)) cell.classList.toggle(state, on);
      cell.dataset.square = square;
      fill(
        cell,
        index % 8 === 0 && h("span", { class: "rank" }, square[1]),
        index >= 56 && h("span", { class: "file" }, square[0]),
      );
      if (!this.#interactive) continue;
      cell.ariaLabel = [square, piece, states.target && "legal move"].filter(Boolean).join(", ");
      cell.ariaPressed = states.movable ? String(states.selected) : null;
    }
  }

  /**
   * The selected piece's moves to a square: several if it promotes. The king castles by going to
   * its rook, or to its own new square unless an ordinary move goes there too, as in Chess960.
   * @param {string | undefined} square
   */
  #movesTo(square) {
    if (!square || square === this.#selected) return [];
    const own = (this.#scene.legal ?? []).filter((move) => move.from === this.#selected);
    const ordinary = own.filter((move) => !move.rook && move.to === square);
    const byRook = own.filter((move) => move.rook === square);
    return [ordinary, byRook, own.filter((move) => move.to === square)].find((moves) => moves.length) ?? [];
  }

  /**
   * Moves the selected piece to a square, or else selects the piece there.
   * @param {string | undefined} square
   */
  #choose(square) {
    if (square && this.#handlers.onPlace) return this.#handlers.onPlace(square, square);
    const moves = this.#movesTo(square);
    const movable = !moves.length && this.#scene.legal?.some((move) => move.from === square);
    this.#selected = movable ? square : undefined;
    this.#paint();
    if (moves.length > 1) this.#askPromotion(moves);
    else if (moves.length) this.#handlers.onMove?.(moves[0]);
  }

  /** @param {Move[]} moves */
  #askPromotion(moves) {
    const option = (/** @type {Move} */ move) => {
      const role = roleOf(move.promotion ?? "", this.#scene.variant);
      const picture = svg("svg", { viewBox: "0 0 100 100" }, drawPiece(`${turnOf(this.#scene.position.fen)} ${role}`));
      return h("button", { "aria-label": role, onclick: () => this.#handlers.onMove?.(move) }, picture);
    };
    const worth = (/** @type {Move} */ move) => "qrbn".indexOf(move.promotion ?? "");
    fill(this.#chooser, moves.sort((a, b) => worth(a) - worth(b)).map(option));
    this.#chooser.show();
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const drawing = event.button === 2 ? this.#handlers.onDraw : this.pen;
    if ((event.button && !drawing) || !event.isPrimary) return;
    // The arrow keys go on stepping through the moves, so neither a square nor a field keeps the focus.
    event.preventDefault();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    const square = this.#squareUnder(event);
    const again = square === this.#selected;
    if (!square) return;
    if (drawing) this.#sketch = { from: square, to: square, colour: this.pen ?? colourFor(event) };
    else if (this.#handlers.onPlace) this.#drag = { from: square, again };
    else {
      this.#choose(square);
      if (!this.#selected) return;
      this.#drag = { from: square, again };
    }
    /** @type {Element} */ (event.currentTarget).setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #carry(event) {
    if (this.#sketch) this.mark([{ ...this.#sketch, to: this.#squareUnder(event) ?? this.#sketch.from }]);
    const drawing = this.#drag && this.#pieces.get(this.#drag.from)?.drawing;
    if (!drawing) return;
    const [x, y] = this.#point(event);
    if (drawing.nextSibling) this.#piecesLayer.append(drawing);
    drawing.classList.add("held");
    drawing.style.transform = `translate(${x - 50}px, ${y - 50}px)`;
  }

  /** @param {string | undefined} square */
  #release(square) {
    if (this.#sketch) {
      this.mark([]);
      if (square) this.#handlers.onDraw?.({ ...this.#sketch, to: square });
      this.#sketch = undefined;
    }
    if (!this.#drag) return;
    const { from, again } = this.#drag;
    const moved = this.#movesTo(square).length > 0;
    this.#drag = undefined;
    if (this.#handlers.onPlace) return this.#handlers.onPlace(from, square);
    if (moved) return this.#choose(square);
    if (square !== from || again) this.#choose(undefined);
    this.#placePieces();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const index = this.#cells.findIndex((cell) => cell === event.target);
    const step = STEPS[event.key];
    if (step) {
      const [column, row] = [(index % 8) + step[0], Math.floor(index / 8) + step[1]];
      const next = column >= 0 && column < 8 ? this.#cells[row * 8 + column] : undefined;
      if (next) [this.#cells[index].tabIndex, next.tabIndex] = [-1, 0];
      next?.focus();
    } else if (event.key === "Enter" || event.key === " ") this.#choose(this.#squareAt(index));
    else if (event.key === "Escape") this.#choose(undefined);
    else return;
    event.preventDefault();
  }
}
