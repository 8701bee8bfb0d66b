// The board: squares that take the pointer and the keyboard, under a drawing of the men.

import { fill, h, svg } from "./dom.js";
import { SQUARES, drawMan, menOf, roleOf, turnOf } from "./position.js";

/**
 * @typedef {import("./api.js").Move} Move
 * @typedef {{ from: string, to: string, colour: string }} Mark An arrow, or a ring where the squares are one.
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
  /** @type {Map<string, { man: string, drawing: SVGUseElement }>} */
  #men = new Map();
  /** @type {string | undefined} */
  #selected;
  /** @type {{ from: string, again: boolean } | undefined} */
  #drag;
  /** In the order that they are seen, whichever side is at the foot. */
  #cells;
  #menLayer = svg("g");
  #marksLayer = svg("g");
  #chooser = h("dialog", { class: "promotion", "aria-label": "Promote to" });
  #onMove;

  /** @param {(move: Move) => void} [onMove] Without it, the board is only a picture. */
  constructor(onMove) {
    this.#onMove = onMove;
    this.#cells = SQUARES.map((_, index) =>
      h("div", onMove ? { role: "button", tabindex: index === 52 ? 0 : -1 } : {}),
    );
    const squares = h("div", { class: "squares" }, this.#cells);
    const drawing = svg("svg", { viewBox: "0 0 800 800", "aria-hidden": "true" }, this.#menLayer, this.#marksLayer);
    this.element = h("div", { class: "board", role: onMove ? "group" : "img" }, squares, drawing, this.#chooser);
    if (onMove) {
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
      this.#chooser.addEventListener("close", () => this.#placeMen());
    }
    this.#paint();
  }

  /** @param {Scene} scene */
  show(scene) {
    this.#scene = scene;
    this.#selected = this.#drag = undefined;
    this.#chooser.close();
    const wanted = menOf(scene.position.fen, scene.variant);
    const gone = [...this.#men].filter(([square, { man }]) => wanted.get(square) !== man);
    for (const [square] of gone) this.#men.delete(square);
    for (const [square, man] of wanted) {
      if (this.#men.has(square)) continue;
      // A man that has left one square and come to another keeps its drawing, and so slides there.
      const index = gone.findIndex(([, left]) => left.man === man);
      const drawing = index < 0 ? this.#menLayer.appendChild(drawMan(man)) : gone.splice(index, 1)[0][1].drawing;
      this.#men.set(square, { man, drawing });
    }
    for (const [, { drawing }] of gone) drawing.remove();
    const men = this.#onMove ? "" : `: ${[...wanted].map(([square, man]) => `${man} ${square}`).join(", ")}`;
    this.element.ariaLabel = `Board, ${turnOf(scene.position.fen)} to move${men}`;
    this.mark([]);
    this.#placeMen();
    this.#paint();
  }

  /** Takes no more moves until the next scene. */
  freeze() {
    this.#scene = { ...this.#scene, legal: [] };
  }

  /** @param {Mark[]} marks */
  mark(marks) {
    const draw = (/** @type {Mark} */ { from, to, colour }) => {
      const [[x, y], [toX, toY]] = [from, to].map((square) => this.#corner(square).map((side) => side + 50));
      if (from === to) return svg("circle", { cx: x, cy: y, r: 45, class: `ring ${colour}` });
      const length = Math.hypot(toX - x, toY - y);
      return svg("path", {
        class: `arrow ${colour}`,
        d: `M22 -8H${length - 40}V-23L${length - 4} 0L${length - 40} 23V8H22Z`,
        transform: `translate(${x} ${y}) rotate(${(Math.atan2(toY - y, toX - x) * 180) / Math.PI})`,
      });
    };
    fill(this.#marksLayer, marks.map(draw));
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

  #placeMen() {
    for (const [square, { drawing }] of this.#men) {
      const [x, y] = this.#corner(square);
      drawing.classList.remove("held");
      drawing.style.transform = `translate(${x}px, ${y}px)`;
    }
  }

  #paint() {
    const { position, legal = [] } = this.#scene;
    for (const [index, cell] of this.#cells.entries()) {
      const square = this.#squareAt(index);
      const man = this.#men.get(square)?.man;
      const states = {
        dark: (index + Math.floor(index / 8)) % 2 === 1,
        last: square === position.from || square === position.to,
        check: position.check && man === `${turnOf(position.fen)} king`,
        movable: legal.some((move) => move.from === square),
        selected: square === this.#selected,
        target: this.#movesTo(square).length > 0,
        occupied: Boolean(man),
      };
      for (const [state, on] of Object.entries(states)) cell.classList.toggle(state, on);
      cell.dataset.square = square;
      fill(
        cell,
        index % 8 === 0 && h("span", { class: "rank" }, square[1]),
        index >= 56 && h("span", { class: "file" }, square[0]),
      );
      if (!this.#onMove) continue;
      cell.ariaLabel = [square, man, states.target && "legal move"].filter(Boolean).join(", ");
      cell.ariaPressed = states.movable ? String(states.selected) : null;
    }
  }

  /**
   * The selected man's moves to a square: several if it promotes. The king castles by going to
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
   * Moves the selected man to a square, or else selects the man there.
   * @param {string | undefined} square
   */
  #choose(square) {
    const moves = this.#movesTo(square);
    const movable = !moves.length && this.#scene.legal?.some((move) => move.from === square);
    this.#selected = movable ? square : undefined;
    this.#paint();
    if (moves.length > 1) this.#askPromotion(moves);
    else if (moves.length) this.#onMove?.(moves[0]);
  }

  /** @param {Move[]} moves */
  #askPromotion(moves) {
    const option = (/** @type {Move} */ move) => {
      const role = roleOf(move.promotion ?? "", this.#scene.variant);
      const picture = svg("svg", { viewBox: "0 0 100 100" }, drawMan(`${turnOf(this.#scene.position.fen)} ${role}`));
      return h("button", { "aria-label": role, onclick: () => this.#onMove?.(move) }, picture);
    };
    const worth = (/** @type {Move} */ move) => "qrbn".indexOf(move.promotion ?? "");
    fill(this.#chooser, moves.sort((a, b) => worth(a) - worth(b)).map(option));
    this.#chooser.show();
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button || !event.isPrimary) return;
    // The arrow keys go on stepping through the moves, so neither a square nor a field keeps the focus.
    event.preventDefault();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    const square = this.#squareUnder(event);
    const again = square === this.#selected;
    this.#choose(square);
    if (!this.#selected) return;
    this.#drag = { from: this.#selected, again };
    /** @type {Element} */ (event.currentTarget).setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #carry(event) {
    const drawing = this.#drag && this.#men.get(this.#drag.from)?.drawing;
    if (!drawing) return;
    const [x, y] = this.#point(event);
    if (drawing.nextSibling) this.#menLayer.append(drawing);
    drawing.classList.add("held");
    drawing.style.transform = `translate(${x - 50}px, ${y - 50}px)`;
  }

  /** @param {string | undefined} square */
  #release(square) {
    if (!this.#drag) return;
    const { from, again } = this.#drag;
    const moved = this.#movesTo(square).length > 0;
    this.#drag = undefined;
    if (moved) return this.#choose(square);
    if (square !== from || again) this.#choose(undefined);
    this.#placeMen();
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
