// What the server reads in a text, tied to places in that text, and corrections to it.

import { get, post } from "./api.js";
import { readNotes } from "./notes.js";
import { PrintedText } from "./printed.js";

/**
 * @typedef {import("./api.js").Diagnostic} Diagnostic
 * @typedef {import("./api.js").Game} Game
 * @typedef {import("./api.js").Move} Move
 * @typedef {import("./printed.js").Span} Span
 *
 * @typedef {object} Finding Something to check.
 * @property {"repair" | "doubt" | "failure" | "warning"} kind
 * @property {Diagnostic} diagnostic
 * @property {string} message
 * @property {string} [number] Of the move that it is about: `12.` or `12...`
 * @property {string} [fen] The position in which a move failed.
 * @property {Span} [span]
 * @property {string} [path] The move's place in the game.
 *
 * @typedef {object} Item A game of the text. One that was set aside has a `failure` and no `game`.
 * @property {number} offset
 * @property {Game} [game]
 * @property {Finding} [failure]
 * @property {Finding[]} findings
 * @property {(Span | undefined)[]} spans Of the mainline's moves.
 *
 * @typedef {{ printed: PrintedText, items: Item[], warnings: Finding[] }} Reading
 */

const MARKED = /^(\d+\.+) (.+?) is /;
const FAILED = /^\w+ move (\d+\.+) (.+?)(?: in ((?:\w+\/){7}\w+ [wb] \S+ \S+ \d+ \d+)|[:;] |$)/;
/** The notations in which a corrected move is tried, as the server does not say which the text has. */
const SPELLINGS = ["descriptive", "descriptive-es", "descriptive-pt", "descriptive-fr", "descriptive-it"];

/**
 * A diagnostic's message without its FEN, which a board shows better.
 * @param {string} message
 */
export function reasonOf(message) {
  const fen = FAILED.exec(message)?.[3];
  return fen ? message.replace(` in ${fen}`, "") : message;
}

/**
 * @param {Diagnostic} diagnostic
 * @param {PrintedText} printed
 * @returns {Finding}
 */
function findingOf(diagnostic, printed) {
  const { topic, message, setAside, line } = diagnostic;
  const kind = setAside ? "failure" : topic === "repair" || topic === "doubt" ? topic : "warning";
  const [, number, move, fen] = (kind !== "warning" && (setAside ? FAILED : MARKED).exec(message)) || [];
  const span = move ? printed.quoted(line, number, move) : undefined;
  return { kind, diagnostic, message: reasonOf(message), number, fen, span };
}

/**
 * Each move of a line and its variations that has a mark.
 * @param {import("./api.js").Line} line
 * @returns {{ kind: string, number: string, path: string }[]}
 */
function marksOf(line, prefix = "") {
  return line.moves.flatMap(({ number, comments, variations }, index) => {
    const [{ repair, others }, path] = [readNotes(comments), prefix + (index + 1)];
    const kinds = [...(repair ? ["repair"] : []), ...(others.length ? ["doubt"] : [])];
    const inner = variations.flatMap((other, place) => marksOf(other, `${path}.${place + 1}.`));
    return [...kinds.map((kind) => ({ kind, number, path })), ...inner];
  });
}

/**
 * @param {string} text
 * @param {Record<string, string>} params Those of `POST /api/convert`.
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reading>}
 */
export async function read(text, params, signal) {
  /** @type {import("./api.js").Converted} */
  const { games, diagnostics } = await post("convert", params, text, { signal });
  const printed = new PrintedText(text);
  let end = 0;
  /** @type {Item[]} */
  const items = games.map((game) => {
    const [findings, marks] = [game.diagnostics.map((one) => findingOf(one, printed)), marksOf(game)];
    /** @type {Map<number, Span>} */
    const known = new Map();
    for (const finding of findings) {
      const index = marks.findIndex(({ kind, number }) => kind === finding.kind && number === finding.number);
      if (index >= 0) finding.path = marks.splice(index, 1)[0].path;
      if (finding.span && /^\d+$/.test(finding.path ?? "")) known.set(Number(finding.path) - 1, finding.span);
    }
    const offset = game.tags.SourceLine ? printed.line(Number(game.tags.SourceLine)).start : end;
    const spans = printed.align(game.moves, offset, known);
    end = spans.findLast(Boolean)?.end ?? offset;
    return { offset: spans.find(Boolean)?.start ?? offset, game, findings, spans };
  });
  const rest = diagnostics.map((one) => findingOf(one, printed));
  for (const failure of rest.filter(({ kind }) => kind === "failure")) {
    items.push({
      offset: (failure.span ?? printed.line(failure.diagnostic.line)).start,
      failure,
      findings: [failure],
      spans: [],
    });
  }
  return {
    printed,
    items: items.sort((a, b) => a.offset - b.offset),
    warnings: rest.filter(({ kind }) => kind !== "failure"),
  };
}

/**
 * A game that was set aside, as far as the move that failed. Nothing if its position cannot be had.
 * @param {string} text
 * @param {Finding} failure
 * @param {Record<string, string>} params
 * @returns {Promise<Pick<Item, "game" | "spans"> | undefined>}
 */
export async function upToFailure(text, { span, number, fen }, params) {
  const before = span && text.slice(0, span.start).replace(/\s\d+[\s.]*$/, "");
  const last = before ? (await read(`${before} *`, params)).items.at(-1) : undefined;
  const reached = last?.game && (last.game.moves.at(-1) ?? last.game.start).fen;
  const [, turn, , , , move] = reached?.split(" ") ?? [];
  if (reached && (fen ? reached === fen : number === `${move}${turn === "w" ? "." : "..."}`)) return last;
  return fen ? { game: (await post("convert", {}, `[FEN "${fen}"]\n\n*`)).games[0], spans: [] } : undefined;
}

/**
 * The text with one printed move replaced, in a spelling that is then read as that move.
 * @param {Reading} reading
 * @param {Span} span
 * @param {{ fen: string, variant: string, move: Move }} wanted
 * @param {Record<string, string>} params
 * @returns {Promise<Reading>}
 */
export async function corrected({ printed: { text }, items }, span, { fen, variant, move }, params) {
  const old = text.slice(span.start, span.end);
  const isAlgebraic =
    /[a-h][1-8]/.test(old) || !/[A-Z][-–—x×1-8 .]/.test(text.slice(Math.max(0, span.start - 80), span.end));
  const notations = params.from ? [params.from] : isAlgebraic ? ["san", ...SPELLINGS] : [...SPELLINGS, "san"];
  const wasSetAside = items.some(({ failure }) => failure?.span?.start === span.start);
  for (const notation of notations) {
    const to = notation === "descriptive" && text.includes("Kt") ? "descriptive-kt" : notation;
    /** @type {import("./api.js").Played} */
    const { legal } = await get("position", { fen, variant, to });
    const spelling = legal.find(({ uci }) => uci === move.uci)?.text ?? move.san;
    // Columns and line numbers stay as they are.
    const replacement = old.includes("\n")
      ? `${spelling}\n`
      : spelling.padEnd(text.startsWith("  ", span.end) ? old.length : 0);
    const reading = await read(text.slice(0, span.start) + replacement + text.slice(span.end), params);
    const isHere = (/** @type {Span | undefined} */ other) => other?.start === span.start;
    if (reading.items.some(({ findings }) => findings.some((finding) => isHere(finding.span)))) continue;
    const isRead = reading.items.some(({ game, spans }) => game?.moves[spans.findIndex(isHere)]?.fen === move.fen);
    const failures = (/** @type {Item[]} */ some) => some.filter(({ failure }) => failure).length;
    const isWhole = reading.items.length === items.length && failures(reading.items) <= failures(items);
    const inVariation = items.some(({ findings }) =>
      findings.some((one) => isHere(one.span) && one.path?.includes(".")),
    );
    if (isRead || (isWhole && (wasSetAside || inVariation))) return reading;
  }
  throw new Error(
    `With ${move.number} ${move.san} the rest of the game cannot be read. Edit the text to change several moves.`,
  );
}
