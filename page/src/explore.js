// Explore: a board to move on, and what was played from its position.

import { get } from "./api.js";
import { Board } from "./board.js";
import { fill, h } from "./dom.js";
import { Filters, filtersOf } from "./filters.js";
import { turnOf } from "./position.js";
import { changed, complain, go, here, link, param, remember, setTitle } from "./route.js";
import { controlBar, count, gameLink, known, number, openingName, percent } from "./widgets.js";
import { rated, resultBar, resultText, table } from "./widgets.js";

/**
 * @typedef {import("./api.js").Exploration} Exploration
 * @typedef {import("./api.js").Move} Move
 * @typedef {import("./api.js").Played} Played
 */

const TOP_GAMES = 8;
/** Rarer moves wait behind a button, so that the top games are in sight. */
const MOVES_SHOWN = 8;

/**
 * The address after some moves. An `opening` alone would stand for its own position.
 * @param {Move[]} moves
 */
function after(moves) {
  return here({ moves: moves.map((move) => move.san).join(" ") || (param("opening") ? "" : null) });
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

/** @param {import("./api.js").Results} results */
function bar({ white, draws, black }) {
  return resultBar({ white, draws, black });
}

/**
 * An opening's name without the first parts that the heading has already.
 * @param {string} name
 * @param {string} heading
 */
function shortened(name, heading) {
  const [parts, shown] = [name, heading].map((text) => text.split(/[:,] /));
  const first = parts.findIndex((part, index) => part !== shown[index]);
  return first < 0 ? "" : parts.slice(first).join(", ");
}

/**
 * @param {Exploration} found
 * @param {Played} played
 * @param {Board} board
 */
function movesTable(found, played, board) {
  const moves = found.moves.map(({ san }) => played.legal.find((move) => move.san === san));
  const rows = found.moves.map((stats, index) => {
    const move = moves[index];
    const name = stats.opening?.name;
    const others = stats.reached - stats.games;
    return [
      h("a", { class: "main san", href: move && after([...played.moves, move]) }, stats.san),
      h("span", { title: name }, name && shortened(name, found.opening?.name ?? "")),
      h("span", { title: others > 0 && `${count(others, "more game")} by other move orders` }, number(stats.games)),
      percent(stats.share),
      stats.averageRating,
      stats.lastYear,
      bar(stats),
    ];
  });
  const element = table(
    "tree",
    "Moves played",
    [
      ["Move", "move"],
      ["", "name muted wide"],
      ["Games", "figure games"],
      ["Share", "figure muted"],
      ["Elo", "figure muted wide"],
      ["Last", "figure muted wider"],
      ["White / draw / Black", "results"],
    ],
    rows,
  );
  for (const [index, row] of [...element.tBodies[0].rows].entries()) {
    const { from, to } = moves[index] ?? {};
    const point = () => board.mark(from && to ? [{ from, to, colour: "green" }] : []);
    for (const type of ["pointermove", "focusin"]) row.addEventListener(type, point);
    for (const type of ["pointerleave", "focusout"]) row.addEventListener(type, () => board.mark([]));
  }
  const rare = [...element.tBodies[0].rows].slice(MOVES_SHOWN);
  if (rare.length < 2) return [element];
  for (const row of rare) row.hidden = true;
  const more = h("button", { class: "more" }, `${rare.length} more moves`);
  more.addEventListener("click", () => {
    for (const row of rare) row.hidden = false;
    more.remove();
  });
  return [element, more];
}

/** @param {import("./api.js").Hit[]} hits */
function topGames(hits) {
  const rows = hits.map((hit) => [
    gameLink(hit, rated(hit.white, hit.whiteElo), param("flip")),
    rated(hit.black, hit.blackElo),
    resultText(hit.result),
    known(hit.date).slice(0, 4),
    hit.san,
  ]);
  return table(
    "top-games",
    "Top games",
    [["Top games"], [""], ["", "result"], ["", "figure muted"], ["", "move san wide"]],
    rows,
  );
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
    f: () => go(here({ flip: param("flip") ? null : 1 }), { replace: true }),
  };

  const board = new Board(play);
  const filters = new Filters(info, ["fen", "moves"]);
  const heading = h("h1", { "aria-live": "polite" });
  const moves = h("div", { class: "line", role: "group", "aria-label": "Moves so far" });
  const results = h("div", { class: "scroll fades" });
  /** @type {HTMLInputElement} */
  const entry = h("input", {
    id: "entry",
    placeholder: "Paste a FEN, or type moves",
    spellcheck: "false",
    autocapitalize: "off",
    autocomplete: "off",
    onfocus: () => entry.select(),
    onpaste: () => setTimeout(() => isFen(entry.value) && enter()),
  });

  /** @param {string} text */
  const isFen = (text) => /^\s*(\w+\/){3}/.test(text);

  // The text is tried first, so that a slip leaves the address and the board as they are.
  async function enter() {
    const text = entry.value.trim();
    const whole = /^1\.(?!\.)/.test(text);
    const sofar = whole ? [] : (played?.moves ?? []).map((move) => move.san);
    const changes = isFen(text) ? { fen: text, moves: null } : { moves: [...sofar, text].join(" ") };
    try {
      /** @type {Played} */
      const tried = await get("position", positionParams(changed(location.search, changes)));
      go(isFen(text) ? here({ fen: tried.start.fen, moves: null }) : after(tried.moves));
      entry.select();
    } catch (error) {
      complain(error);
    }
  }

  /**
   * @param {Played} now
   * @param {boolean} flipped
   */
  function showPosition(now, flipped) {
    const onLine = now.start.fen === played?.start.fen && now.moves.every((move, i) => move.uci === line[i]?.uci);
    if (!onLine) line = now.moves;
    [played, ply] = [now, now.moves.length];
    const position = now.moves.at(-1) ?? now.start;
    board.show({ position, variant: now.variant, flipped, legal: now.legal });
    entry.value = position.fen;
    if (document.activeElement === entry) entry.select();
    const links = line.map((move, index) => [
      (index === 0 || turnOf(move.fen) === "black") && h("span", { class: "muted" }, move.number),
      h(
        "a",
        { class: "san", href: after(line.slice(0, index + 1)), "aria-current": index + 1 === ply && "step" },
        move.san,
      ),
    ]);
    const hint = h("span", { class: "muted" }, "Move a piece, or choose a move below.");
    fill(moves, line.length || param("fen") ? [...links.flat(), reset()] : hint);
  }

  /** @type {import("./route.js").View["update"]} */
  async function update(url, signal) {
    const params = filtersOf(url, info);
    found = undefined;
    board.freeze();
    filters.show(url);
    const exploring = get("explore", changed(params, { top: TOP_GAMES }), signal);
    // The board does not wait for a slow search, nor fail with it.
    exploring.catch(() => signal.aborted || fill(results));
    /** @type {Played} */
    const now = await get("position", positionParams(params), signal).catch((error) => {
      if (!signal.aborted) fill(moves, reset());
      throw error;
    });
    if (now.moves.length && !params.has("moves")) {
      // An opening's name has stood for its position.
      remember({ opening: null });
      return go(after(now.moves), { replace: true });
    }
    showPosition(now, url.searchParams.has("flip"));

    const answer = (found = /** @type {Exploration} */ (await exploring));
    const unnamed = turnOf((now.moves.at(-1) ?? now.start).fen) === "white" ? "White to move" : "Black to move";
    fill(
      heading,
      answer.opening ? openingName(answer.opening) : unnamed,
      now.ending && h("span", { class: "tag" }, now.ending),
    );
    setTitle(answer.opening?.name);
    filters.explain(answer.names);
    const all = h("a", { href: link("/games", {}, params) }, count(answer.games, "game"));
    fill(
      results,
      answer.games
        ? h("div", { class: "total" }, all, bar(answer))
        : h("p", { class: "empty" }, "No game reaches this position."),
      answer.moves.length > 0 && movesTable(answer, now, board),
      answer.topGames.length > 0 && topGames(answer.topGames),
    );
    results.scrollTop = 0;
  }

  const form = h(
    "form",
    { class: "entry", onsubmit: (event) => (event.preventDefault(), enter()) },
    h("label", { for: entry.id }, "FEN or moves"),
    entry,
  );
  const element = h(
    "div",
    { class: "stage explore" },
    h("div", { class: "side" }, board.element, h("div", { class: "under" }, controlBar(controls), form)),
    h("section", { class: "card panel" }, h("header", {}, heading, moves), filters.element, results),
  );
  return { element, update, controls };
}
