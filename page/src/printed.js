// Finds where the moves of a game stand in the text that it was read from.

/**
 * @typedef {import("./api.js").Move} Move
 * @typedef {{ start: number, end: number }} Span Offsets in the text.
 * @typedef {Span & { text: string, number?: number }} Token Something that looks like a move.
 */

const PIECE = String.raw`(?:Kt|[KQRBNP])(?:\.?['’]s)?\.?`;
const [GOES, TAKES] = [String.raw`[-–—]+|to`, String.raw`[xX×]|takes|tks\.?`];
const LINK = `${GOES}|${TAKES}`;
const SQUARE = String.raw`(?:(?:his|her|adv\.?) )?(?:${PIECE} ?){0,3}(?:[1-8](?:st|nd|rd|th|d)?(?!\d)|sq(?:uare)?\b)`;
const TAKEN = String.raw`(?:[KQ]\.? ?(?=[RBNP]|Kt)(?!\S* ?(?:${LINK})))?(?:Kt|[KQRBNP])+`;
const DESCRIPTIVE = String.raw`(?:${PIECE} ?){1,3}(?:\([^)\n]{1,6}\) ?)?(?:(?:${GOES})\s{0,2}${SQUARE}|(?:${LINK})\s{0,2}${TAKEN})`;
const ALGEBRAIC = String.raw`(?:Kt|[\p{Lu}♔-♟])?[a-h]?[1-8]?[-x:×]?[a-h][1-8](?:=?[QRBN])?`;
const CASTLING = String.raw`[O0o][-–][O0o](?:[-–][O0o])?|Castles(?: \(?[KQ]\.? ?R\b\)?(?!\s?(?:${LINK})))?`;
/** Spanish, Portuguese, French and Italian descriptive. */
const ROMANCE = String.raw`[RDTACPFB]{1,3}(?:[1-8][RDTACFB]{1,2}|x[DTACPFB]{1,3})`;
const NUMBER = String.raw`(?:(?<![\p{L}\d-])(\d{1,3})[ \t.…]*\s?)?`;
const TOKEN = new RegExp(`${NUMBER}(?<!\\p{L})(${CASTLING}|${DESCRIPTIVE}|${ROMANCE}|${ALGEBRAIC})`, "gu");

/** How many moves of a note may come before the game's next one, if that has its number and if it has none. */
const REACH = { numbered: 150, bare: 2 };
/** Some books print White's moves in a row above Black's, so a move may stand this far out of order. */
const ROW = 10;

/**
 * Whether a token can be this move, by what every spelling shows: the piece, the rank and a capture.
 * @param {Token} token
 * @param {Move} move
 */
function fits({ text }, { san, to, number }) {
  const castles = /^([O0o][-–]|Castles)/.test(text);
  if (castles || san.startsWith("O-O") || !to) return castles && san.startsWith("O-O");
  if (/[a-h][1-8](=?[QRBN])?$/.test(text)) return text.includes(to);
  const rank = /([1-8])\D*$/.exec(text.replace(/sq(uare)?$/, "1").replace(/\(.*\)/, ""))?.[1];
  const ownRank = number.endsWith("...") ? 9 - Number(to[1]) : Number(to[1]);
  if (/[xX×]|takes|tks/.test(text) ? !san.includes("x") : Number(rank) !== ownRank) return false;
  const piece = /(Kt|[KQRBNP])[.'’s ]*(\(.*\))? ?([-–—]|to|takes|tks)/.exec(text)?.[1];
  return !piece || piece.replace("Kt", "N") === (/^[KQRBN]/.exec(san)?.[0] ?? "P");
}

export class PrintedText {
  /** @type {Token[]} */
  #tokens;
  #lineStarts;

  /** @param {string} text */
  constructor(text) {
    this.text = text;
    this.#lineStarts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    this.#tokens = Array.from(text.matchAll(TOKEN), ({ index, 0: whole, 1: number, 2: move }) => {
      const end = index + whole.length;
      return { start: end - move.length, end, text: move, number: number ? Number(number) : undefined };
    });
  }

  /**
   * @param {number} line From 1.
   * @returns {Span}
   */
  line(line) {
    const start = this.#lineStarts[line - 1] ?? this.text.length;
    return { start, end: start + this.text.slice(start, this.#lineStarts[line]).trimEnd().length };
  }

  /**
   * A move that the reader has quoted.
   * @param {number} line
   * @param {string} number `12.` or `12...`
   * @param {string} printed
   * @returns {Span | undefined}
   */
  quoted(line, number, printed) {
    const [{ start, end }, next] = [this.line(line), this.line(line + 1)];
    const text = this.text.slice(start, Math.max(end, next.end));
    const escaped = printed.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replace(/\s+/g, "\\s+");
    // The same text may stand for an earlier move, so look from this one's number, and for Black past White's move.
    const label = new RegExp(`(?<![\\w-])${parseInt(number)}(?!\\d)[\\s.…]*`).exec(text.slice(0, end - start));
    const afterLabel = label ? label.index + label[0].length : 0;
    for (const from of [afterLabel + Number(number.endsWith("...")), afterLabel, 0]) {
      const found = Object.assign(new RegExp(`(?<!\\p{L})${escaped}`, "gu"), { lastIndex: from }).exec(text);
      const isNear = found && found.index < end - start && !/\s\d+\./.test(from ? text.slice(from, found.index) : "");
      if (found && isNear) return { start: start + found.index, end: start + found.index + found[0].length };
    }
    return undefined;
  }

  /**
   * The place of each move of a mainline, where it can be told.
   * @param {Move[]} moves
   * @param {number} offset Where the game starts, or any place between it and the game before.
   * @param {Map<number, Span>} known Places by the move's index.
   */
  align(moves, offset, known) {
    const [first, taken] = [this.#firstFrom(offset), new Set()];
    let next = first;
    return moves.map((move, index) => {
      const isFree = (/** @type {Token} */ token) => !taken.has(token.start) && fits(token, move);
      const isNext = (/** @type {Token} */ token, /** @type {number} */ skipped) =>
        (token.number === undefined ? skipped <= REACH.bare : token.number === parseInt(move.number)) && isFree(token);
      const span =
        known.get(index) ??
        this.#tokens.slice(next, next + REACH.numbered).find(isNext) ??
        this.#tokens.slice(Math.max(first, next - ROW), next + ROW).find(isFree);
      if (span) next = this.#firstFrom(span.end);
      taken.add(span?.start);
      return span && { start: span.start, end: span.end };
    });
  }

  /** @param {number} offset */
  #firstFrom(offset) {
    let [low, high] = [0, this.#tokens.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#tokens[middle].start < offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
