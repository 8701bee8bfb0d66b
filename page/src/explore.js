// Explore: a board to move on, and what was played from its position.

import { get, statusOf } from "./api.js";
import { Board } from "./board.js";
import { fill, h, reveal } from "./dom.js";
import { Engine } from "./engine.js";
import { positionEntry } from "./entry.js";
import { TOP_GAMES, figures } from "./figures.js";
import { Filters, filtersOf } from "./filters.js";
import { turnOf } from "./position.js";
import { changed, flip, go, here, isFlipped, link, param, remember, setTitle } from "./route.js";
import { controlBar, openingName } from "./widgets.js";

/**
 * @typedef {import("./api.js").Exploration} Exploration
 * @typedef {import("./api.js").Move} Move
 * @typedef {import("./api.js").Played} Played
 */

/**
 * An `opening` with no `moves` would stand for its own position.
 * @param {Move[]} moves
 */
function movesParam(moves) {
  return moves.map((move) => move.san).join(" ") || (param("opening") ? "" : null);
}

/**
 * The address after some moves.
 * @param {Move[]} moves
 */
function after(moves) {
  return here({ moves: movesParam(moves) });
}

function reset() {
  return h("a", { class: "reset", href: here({ fen: null, moves: null, opening: null }) }, "Reset");
}

/**
 * The filters that say which position is meant.
 * @param {URLSearchParams} params
 */
function positionParams(params) {
  return new URLSearchParams([...params].filter(([name]) => ["fen", "moves", "opening", "variant"].includes(name)));
}

/**
 * @param {import("./api.js").Info} info
 * @returns {import("./route.js").View}
 */
export function exploreView(info) {
  /** @type {Played | undefined} */
  let played;
  /** @type {Exploration | undefined} */
  let found;
  /** The longest line seen, of which the board shows the first `ply` moves. */
  let line = /** @type {Move[]} */ ([]);
  let ply = 0;

  /** @param {number} wanted */
  const stepTo = (wanted) => {
    const next = Math.max(0, Math.min(wanted, line.length));
    if (next !== ply) go(after(line.slice(0, (ply = next))), { replace: true });
  };
  /** @param {Move} move */
  const play = (move) => go(after([...(played?.moves ?? []), move]));
  const controls = {
    Home: () => stepTo(0),
    ArrowLeft: () => stepTo(ply - 1),
    ArrowRight: () => {
      const usual = played?.legal.find((move) => move.san === found?.moves[0]?.san);
      if (ply < line.length) stepTo(ply + 1);
      else if (usual) play(usual);
    },
    End: () => stepTo(line.length),
    f: () => {
      flip();
      if (played) showPosition(played);
    },
  };

  const board = new Board({ onMove: play });
  const engine = new Engine(info, board, (line) => go(after([...(played?.moves ?? []), ...line])));
  // A new opening names a new position, and the old moves may be illegal under new rules.
  const filters = new Filters(info, { without: ["fen", "moves"], resetting: ["opening", "variant"] });
  const heading = h("h1", { "aria-live": "polite" });
  const moves = h("div", { class: "line", role: "group", "aria-label": "Moves so far" });
  const note = h("div", { class: "note", role: "status" });
  const results = h("div", { class: "scroll fades" });

  // The text is tried first, so that a slip leaves the address and the board as they are.
  const entry = positionEntry("FEN or moves", async ({ whole, ...entered }) => {
    const sofar = whole ? [] : (played?.moves ?? []).map((move) => move.san);
    const params = changed(location.search, { ...entered, moves: [...sofar, entered.moves].join(" ") });
    /** @type {Played} */
    const tried = await get("position", positionParams(params));
    go(link("/", { fen: params.has("fen") ? tried.start.fen : null, moves: movesParam(tried.moves) }, params));
  });

  /** @param {Played} now */
  function showPosition(now) {
    const onLine = now.start.fen === played?.start.fen && now.moves.every((move, i) => move.uci === line[i]?.uci);
    if (!onLine || now.variant !== played?.variant) line = now.moves;
    [played, ply] = [now, now.moves.length];
    const position = now.moves.at(-1) ?? now.start;
    board.show({ position, variant: now.variant, flipped: isFlipped(), legal: now.legal });
    entry.show(position.fen);
    engine.follow(now.start, now.moves, now.variant);
    const links = line.map((move, index) => [
      (index === 0 || turnOf(move.fen) === "black") && h("span", { class: "muted" }, move.number),
      h(
        "a",
        { class: "san", href: after(line.slice(0, index + 1)), "aria-current": index + 1 === ply && "step" },
        move.san,
      ),
    ]);
    const hint = h("span", { class: "muted" }, "Move a piece, or choose a move below.");
    const href = link("/games/new", {
      fen: param("fen") && now.start.fen,
      moves: movesParam(now.moves),
      variant: param("variant"),
    });
    const annotate = h("a", { class: "reset", href, title: "Start a new game with these moves" }, "New game");
    fill(moves, line.length || param("fen") ? [...links.flat(), annotate, reset()] : hint);
    const current = moves.querySelector("[aria-current]");
    if (current) reveal(moves, current);
  }

  /** @param {import("./api.js").Opening | null} opening */
  function showHeading(opening) {
    const position = played?.moves.at(-1) ?? played?.start;
    const unnamed = position && (turnOf(position.fen) === "white" ? "White to move" : "Black to move");
    fill(
      heading,
      opening ? openingName(opening) : unnamed,
      played?.ending && h("span", { class: "tag" }, played.ending),
    );
    setTitle(opening?.name);
  }

  /**
   * @param {URLSearchParams} params
   * @param {AbortSignal} signal
   */
  async function show(params, signal) {
    const exploring = get("explore", changed(params, { top: TOP_GAMES }), signal);
    // The board does not wait for a slow search. Its failure is met below.
    exploring.catch(() => {});
    /** @type {Played} */
    const now = await get("position", positionParams(params), signal).catch(async (error) => {
      // The address names no position, so the board starts afresh.
      if (statusOf(error) !== 400) throw error;
      showPosition(await get("position", {}, signal));
      fill(moves, reset());
      throw error;
    });
    if (now.moves.length && !params.has("moves")) {
      // An opening's name has stood for its position.
      const name = params.get("opening");
      const all = h("a", { href: link("/games", {}, params) }, `all games with “${name}” in their opening’s name`);
      remember({ opening: null });
      go(after(now.moves), { replace: true });
      return void fill(note, h("p", {}, `These games reach the main position of “${name}”. See also `, all, "."));
    }
    showPosition(now);

    const answer = (found = /** @type {Exploration} */ (await exploring));
    showHeading(answer.opening);
    filters.explain(answer.names);
    // With no position, a list would also have the games that start from another.
    const start = params.has("fen") || now.moves.length ? {} : { fen: now.start.fen };
    // The figures never count a game that has the position only in a side line.
    const gamesHref = link("/games", { ...start, variations: null }, params);
    const moveLink = (/** @type {Move} */ move) => ({ href: after([...now.moves, move]) });
    fill(results, figures(answer, { legal: now.legal, board, moveLink, gamesHref })).scrollTop = 0;
  }

  /** @type {import("./route.js").View["update"]} */
  async function update(url, signal) {
    found = undefined;
    board.allow([]);
    filters.show(url);
    fill(note);
    await show(filtersOf(url, info), signal).catch((error) => {
      if (signal.aborted) return;
      // The last position that is known stays usable, with no figures of another beside it.
      ply = played?.moves.length ?? 0;
      board.allow(played?.legal ?? []);
      showHeading(null);
      filters.explain([]);
      fill(results);
      throw error;
    });
  }

  const element = h(
    "div",
    { class: "stage explore" },
    h("div", { class: "side" }, board.element, h("div", { class: "under" }, controlBar(controls), entry.element)),
    h(
      "section",
      { class: "card panel" },
      h("header", {}, heading, moves, note),
      filters.element,
      engine.element,
      results,
    ),
  );
  return { element, update, controls: { ...controls, ...engine.controls }, close: () => engine.close() };
}
