// The explorer's tables: the moves played from a position, and its strongest games.

import { h } from "./dom.js";
import { glyphs } from "./notes.js";
import { link } from "./route.js";
import { count, gameLink, known, number, percent, rated, resultBar, resultText, table } from "./widgets.js";

/**
 * @typedef {import("./api.js").Exploration} Exploration
 * @typedef {import("./api.js").Move} Move
 * @typedef {import("./board.js").Board} Board
 * @typedef {(move: Move) => import("./dom.js").Attributes} MoveLink The attributes of a move's link.
 */

export const TOP_GAMES = 8;
/** Rarer moves wait behind a button, so that the top games are in sight. */
const MOVES_SHOWN = 8;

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
 * @param {Move[]} legal
 * @param {Board} board
 * @param {MoveLink} moveLink
 */
function movesTable(found, legal, board, moveLink) {
  const moves = found.moves.map(({ san }) => legal.find((move) => move.san === san));
  const rows = found.moves.map((stats, index) => {
    const move = moves[index];
    const name = stats.opening?.name;
    const others = stats.reached - stats.games;
    return [
      h("a", { class: "main san", ...(move && moveLink(move)) }, stats.san),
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

/**
 * @param {import("./api.js").SideLineMove[]} given
 * @param {Move[]} legal
 * @param {MoveLink} moveLink
 */
function sideLines(given, legal, moveLink) {
  const rows = given.map(({ san, nags, games, id, path }) => {
    const move = legal.find((move) => move.san === san);
    return [
      [
        h("a", { class: "main san", ...(move && moveLink(move)) }, san),
        " ",
        h("span", { class: "muted" }, nags.map((nag) => glyphs([nag])).join(" ")),
      ],
      number(games),
      h("a", { class: "link", href: link(`/games/${id}`, { ply: path }) }, `Game ${id}`),
    ];
  });
  return table(
    "side-lines",
    "In side lines",
    [["In side lines"], ["Games", "figure games"], ["First in", "results"]],
    rows,
  );
}

/** @param {import("./api.js").Hit[]} hits */
function topGames(hits) {
  const rows = hits.map((hit) => [
    gameLink(hit, rated(hit.white, hit.whiteElo)),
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
 * @param {Exploration} found
 * @param {{ legal: Move[], board: Board, moveLink: MoveLink, gamesHref: string }} context
 */
export function figures(found, { legal, board, moveLink, gamesHref }) {
  const all = h("a", { href: gamesHref }, count(found.games, "game"));
  return [
    found.games
      ? h("div", { class: "total" }, all, bar(found))
      : h("p", { class: "empty" }, "No game reaches this position."),
    ...(found.moves.length ? movesTable(found, legal, board, moveLink) : []),
    found.variations?.moves.length ? sideLines(found.variations.moves, legal, moveLink) : null,
    found.topGames.length > 0 && topGames(found.topGames),
  ];
}
