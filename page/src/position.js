// What a FEN shows. The rules are the server's alone.

import { svg } from "./dom.js";

/** From a8 to h1, as a FEN runs. */
export const SQUARES = [..."87654321"].flatMap((rank) => [..."abcdefgh"].map((file) => file + rank));

/** @type {Record<string, string>} */
const CHESS = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };
/** @type {Record<string, string>} */
const SHATRANJ = { ...CHESS, b: "alfil", q: "ferz" };

/**
 * Each occupied square, and its piece's letter.
 * @param {string} fen
 */
export function lettersOf(fen) {
  const letters = fen
    .split(" ")[0]
    .replaceAll("/", "")
    .replace(/\d/g, (empty) => ".".repeat(Number(empty)));
  return new Map(SQUARES.flatMap((square, index) => (roleOf(letters[index] ?? "") ? [[square, letters[index]]] : [])));
}

/**
 * The first field of a FEN.
 * @param {Map<string, string>} letters By square. One that is no piece's leaves it empty.
 */
export function placementOf(letters) {
  const cells = SQUARES.map((square) => (roleOf(letters.get(square) ?? "") ? letters.get(square) : ".")).join("");
  return cells.replace(/.{8}(?!$)/g, "$&/").replace(/\.+/g, (empty) => String(empty.length));
}

/**
 * Each occupied square, and its piece as `white knight`.
 * @param {string} fen
 * @param {string} variant
 */
export function piecesOf(fen, variant) {
  return new Map([...lettersOf(fen)].map(([square, letter]) => [square, pieceOf(letter, variant)]));
}

/**
 * @param {string} letter
 * @param {string} variant
 */
export function pieceOf(letter, variant) {
  return `${letter < "a" ? "white" : "black"} ${roleOf(letter, variant)}`;
}

/**
 * @param {string} letter
 * @param {string} variant
 */
export function roleOf(letter, variant = "chess") {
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
