// What a FEN shows. The rules are the server's alone.

import { svg } from "./dom.js";

/** From a8 to h1, as a FEN runs. */
export const SQUARES = [..."87654321"].flatMap((rank) => [..."abcdefgh"].map((file) => file + rank));

/** @type {Record<string, string>} */
const CHESS = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };
/** @type {Record<string, string>} */
const SHATRANJ = { ...CHESS, b: "alfil", q: "ferz" };

/**
 * Each occupied square, and its piece as `white knight`.
 * @param {string} fen
 * @param {string} variant
 * @returns {Map<string, string>}
 */
export function piecesOf(fen, variant) {
  const letters = fen
    .split(" ")[0]
    .replaceAll("/", "")
    .replace(/\d/g, (empty) => ".".repeat(Number(empty)));
  const pieces = new Map();
  for (const [index, letter] of [...letters].entries()) {
    const role = roleOf(letter, variant);
    if (role) pieces.set(SQUARES[index], `${letter < "a" ? "white" : "black"} ${role}`);
  }
  return pieces;
}

/**
 * @param {string} letter
 * @param {string} variant
 */
export function roleOf(letter, variant) {
  return (variant === "shatranj" ? SHATRANJ : CHESS)[letter.toLowerCase()];
}

/** @param {string} fen */
export function turnOf(fen) {
  return fen.split(" ")[1] === "b" ? "black" : "white";
}

/** @param {string} piece Such as `white knight`. */
export function drawPiece(piece) {
  const [colour, role] = piece.split(" ");
  return svg("use", { href: `/page/pieces.svg#${role}`, class: `piece ${colour}` });
}
