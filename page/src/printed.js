// Finds where the moves of a game stand in the text that it was read from.

/**
 * @typedef {import("./api.js").Move} Move
 * @typedef {{ start: number, end: number }} Span Offsets in the text.
 * @typedef {Span & ReturnType<typeof traitsOf> & { number?: number }} Token Something that looks like a move.
 * @typedef {{ cost: number, next: number, span?: Span, before?: Way }} Way The places of the moves so far, the last
 *   first. `next` is the token that follows them.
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

/** How far from the move before it a move with no number may stand. Some books print White's in a row above Black's. */
const NEAR = 10;
/** The tokens with a move's number that are tried, from the start of its game on. Notes have such tokens too. */
const NUMBERED = 12;
/** The ways through the text that are followed at once. */
const WAYS = 6;
/** The cost of leaving a move with no place. A jump over a page of notes, or to another column, costs less. */
const UNPLACED = 8;

/**
 * What every spelling of a move shows: castling, a square, or else the piece, the rank and a capture.
 * @param {string} text
 */
function traitsOf(text) {
  return {
    castles: /^([O0o][-–]|Castles)/.test(text),
    square: /([a-h][1-8])(=?[QRBN])?$/.exec(text)?.[1],
    rank: Number(/([1-8])\D*$/.exec(text.replace(/sq(uare)?$/, "1").replace(/\(.*\)/, ""))?.[1]),
    takes: /[xX×]|takes|tks/.test(text),
    piece: /(Kt|[KQRBNP])[.'’s ]*(\(.*\))? ?([-–—]|to|takes|tks)/.exec(text)?.[1].replace("Kt", "N"),
  };
}

/**
 * @param {Token} token
 * @param {Move} move
 */
function fits({ castles, square, rank, takes, piece }, { san, to, number }) {
  if (castles || san.startsWith("O-O") || !to) return castles && san.startsWith("O-O");
  if (square) return square === to;
  const ownRank = number.endsWith("...") ? 9 - Number(to[1]) : Number(to[1]);
  return (takes ? san.includes("x") : rank === ownRank) && (!piece || piece === (san[0] < "a" ? san[0] : "P"));
}

export class PrintedText {
  /** @type {Token[]} */
  #tokens;
  #lineStarts;
  /** The places among the tokens of those with a move number, and of the replies that follow them. */
  #byNumber;

  /** @param {string} text */
  constructor(text) {
    this.text = text;
    this.#lineStarts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    this.#tokens = Array.from(text.matchAll(TOKEN), ({ index, 0: whole, 1: number, 2: move }) => {
      const end = index + whole.length;
      return { start: end - move.length, end, ...traitsOf(move), number: number ? Number(number) : undefined };
    });
    this.#byNumber = Map.groupBy(this.#tokens.keys(), (at) => this.#tokens[at].number ?? this.#tokens[at - 1]?.number);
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
    const first = this.#firstFrom(offset);
    /** @type {Way[]} */
    let ways = [{ cost: 0, next: first }];
    for (const [index, move] of moves.entries()) {
      const span = known.get(index);
      const longer = span
        ? [{ cost: ways[0].cost, next: this.#firstFrom(span.end), span, before: ways[0] }]
        : this.#extend(ways, move, first);
      const ranked = longer.sort((a, b) => a.cost - b.cost);
      ways = [...Map.groupBy(ranked, ({ next }) => next).values()].slice(0, WAYS).map(([best]) => best);
    }
    const spans = [];
    for (let way = ways[0]; way.before; way = way.before) spans.push(way.span);
    return spans.reverse();
  }

  /**
   * Each way in which one more move can be placed.
   * @param {Way[]} ways
   * @param {Move} move
   * @param {number} first The game's first token.
   * @returns {Way[]}
   */
  #extend(ways, move, first) {
    const [number, tokens] = [parseInt(move.number), this.#tokens];
    const all = this.#byNumber.get(number) ?? [];
    const start = firstWhere(all, (at) => at >= first);
    const numbered = all
      .slice(start, start + 2 * NUMBERED)
      .filter((at) => tokens[at].number || move.number.endsWith("..."));
    return ways.flatMap((before) => {
      const near = Array.from({ length: 2 * NEAR }, (_, n) => before.next - NEAR + n).filter((at) => at >= first);
      const isFree = (/** @type {Token} */ token) => token !== before.span && token !== before.before?.span;
      const places = [...new Set([...numbered, ...near])].filter((at) => tokens[at] && isFree(tokens[at]));
      const placed = places
        .filter((at) => fits(tokens[at], move))
        .map((at) => {
          const jump = Math.log2(1 + Math.abs(at - before.next)) / 2 + Number(at < before.next);
          const doubt = numbered.includes(at) ? 0 : tokens[at].number ? 4 : 1;
          return { cost: before.cost + jump + doubt, next: at + 1, span: tokens[at], before };
        });
      return [...placed, { cost: before.cost + UNPLACED, next: before.next, before }];
    });
  }

  /** @param {number} offset */
  #firstFrom(offset) {
    return firstWhere(this.#tokens, ({ start }) => start >= offset);
  }
}

/**
 * The first place at which a test holds, in a list where it holds from there on.
 * @template T
 * @param {T[]} list
 * @param {(item: T) => boolean} holds
 */
function firstWhere(list, holds) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}
