// Arrows and rings on a board.

import { svg } from "./dom.js";

/** @typedef {{ from: string, to: string, colour: string }} Mark An arrow, or a ring where the squares are one. */

/**
 * @param {Mark} mark
 * @param {(square: string) => number[]} corner Where a square's drawing starts. Its side is 100.
 */
export function drawMark({ from, to, colour }, corner) {
  const [[x, y], [toX, toY]] = [from, to].map((square) => corner(square).map((side) => side + 50));
  if (from === to) return svg("circle", { cx: x, cy: y, r: 45, class: `ring ${colour}` });
  const length = Math.hypot(toX - x, toY - y);
  return svg("path", {
    class: `arrow ${colour}`,
    d: `M22 -8H${length - 40}V-23L${length - 4} 0L${length - 40} 23V8H22Z`,
    transform: `translate(${x} ${y}) rotate(${(Math.atan2(toY - y, toX - x) * 180) / Math.PI})`,
  });
}

/**
 * The colour that the keys held ask for, as on Lichess.
 * @param {MouseEvent} event
 */
export function colourFor({ shiftKey, ctrlKey, altKey }) {
  return ["green", "red", "blue", "yellow"][Number(shiftKey || ctrlKey) + 2 * Number(altKey)];
}

/**
 * The marks after one is drawn. Drawing it again removes it, and another colour replaces it.
 * @param {Mark[]} marks
 * @param {Mark} drawn
 */
export function toggled(marks, drawn) {
  const old = marks.find(({ from, to }) => from === drawn.from && to === drawn.to);
  return [...marks.filter((mark) => mark !== old), ...(old?.colour === drawn.colour ? [] : [drawn])];
}
