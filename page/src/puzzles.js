// Puzzles: the engine finds the mistakes in the selected games, and the user looks for the better move.

import { get, post, whyLocked } from "./api.js";
import { Board } from "./board.js";
import { fill, h } from "./dom.js";
import { Filters, filtersOf } from "./filters.js";
import { evaluationText } from "./notes.js";
import { turnOf } from "./position.js";
import { changed, complain, link, setTitle } from "./route.js";
import { tabStore } from "./storage.js";
import { titleOf } from "./viewer.js";
import { count, known, number } from "./widgets.js";

/**
 * @typedef {import("./api.js").Move} Move
 * @typedef {{ start: import("./api.js").Position, moves: Move[], variant: string, eval: string, played: string,
 *   id: number, ply: number, tags: Record<string, string> }} Puzzle
 *
 * @typedef {object} Course The puzzles of one selection. It outlasts a reload, and a look at a game.
 * @property {string} selection
 * @property {Puzzle[]} puzzles
 * @property {boolean[]} results Whether each was solved at the first try and with no help.
 * @property {number} at The puzzle that is shown.
 * @property {number} searched The games that have been looked through.
 * @property {number} [total] The games selected, once the search has started.
 */

/** The games that one request looks through. Few, so that the first puzzle comes soon. */
const GAMES = 2;
/** The engine rests when so many puzzles wait. */
const AHEAD = 2;
const REPLY_MS = 450;

/**
 * @param {import("./api.js").Info} info
 * @returns {import("./route.js").View}
 */
export function puzzlesView(info) {
  const [locked, key] = [whyLocked(info), `puzzles/${info.key}`];
  /** @type {Course} */
  let course = { selection: "", puzzles: [], results: [], at: 0, searched: 0 };
  /** The moves of the solution that are on the board. */
  let ply = 0;
  let verdict = "";
  let finding = /** @type {AbortController | undefined} */ (undefined);
  let showing = new AbortController();
  const puzzle = () => course.puzzles.at(course.at);
  const isExhausted = () => course.searched >= (course.total ?? Infinity);
  const isOver = () => ply >= (puzzle()?.moves.length ?? 0) || verdict === "shown";

  async function find() {
    if (finding) return;
    const own = (finding = new AbortController());
    try {
      while (!isExhausted() && course.puzzles.length <= course.at + AHEAD) {
        showProgress();
        const params = changed(course.selection, { sort: "date", offset: course.searched, limit: GAMES });
        const found = await post("puzzles", params, "", { signal: own.signal });
        const [wasWaiting, seen] = [!puzzle(), new Set(course.puzzles.map(({ start }) => start.fen))];
        course.puzzles.push(...found.puzzles.filter((/** @type {Puzzle} */ { start }) => !seen.has(start.fen)));
        [course.searched, course.total] = [course.searched + found.searched, found.total];
        tabStore.set(key, course);
        if (wasWaiting) show();
      }
    } catch (error) {
      complain(error);
    }
    if (finding !== own) return;
    finding = undefined;
    if (puzzle()) showProgress();
    else show();
  }

  function stop() {
    finding?.abort();
    finding = undefined;
    showing.abort();
  }

  /** @param {boolean} solved Only the first outcome of a puzzle counts. */
  function record(solved) {
    course.results[course.at] ??= solved;
    tabStore.set(key, course);
  }

  /** @param {Move} move */
  function attempt(move) {
    const moves = puzzle()?.moves ?? [];
    // Any mate will do.
    if (move.san.endsWith("#")) moves.splice(ply, Infinity, move);
    verdict = move.uci === moves[ply].uci ? "right" : move.san;
    if (verdict === "right") ply++;
    if (verdict !== "right" || isOver()) record(verdict === "right");
    show();
  }

  /** @param {number} step */
  function turn(step) {
    if (step > 0 ? !puzzle() : !course.at) return;
    [course.at, ply, verdict] = [course.at + step, 0, ""];
    tabStore.set(key, course);
    find();
    show();
  }

  function hint() {
    const from = puzzle()?.moves[ply]?.from;
    if (!from || isOver() || ply % 2) return;
    record(false);
    board.mark([{ from, to: from, colour: "green" }], "hint");
  }

  /** @param {number} wanted A place in the solution, which gives it away. */
  function reveal(wanted) {
    if (!puzzle()) return;
    record(false);
    [ply, verdict] = [Math.max(0, Math.min(wanted, puzzle()?.moves.length ?? 0)), "shown"];
    show();
  }

  function showProgress() {
    const [tried, solved] = [course.results.filter((one) => one !== null), course.results.filter(Boolean)];
    const searched = course.total && `${number(course.searched)} of ${count(course.total, "game")} looked through`;
    fill(
      progress,
      [tried.length && `${solved.length} of ${tried.length} solved`, searched].filter(Boolean).join(" · "),
    );
  }

  function showNone() {
    fill(heading, "Puzzles");
    const start = h("button", { class: "primary", onclick: () => (find(), show()) }, "Find puzzles");
    const about =
      "The engine looks through the selected games, the latest first, for positions in which a player missed the one good move. Name a player in Filters to get only that player’s mistakes.";
    const none = course.puzzles.length ? "That was the last puzzle of these games." : "These games have no puzzle.";
    const news = locked ?? (finding ? "Looking for puzzles…" : isExhausted() ? none : undefined);
    fill(task, h("p", { class: "muted" }, news ?? about), !news && h("div", { class: "actions" }, start));
    board.show({ position: { fen: "8/8/8/8/8/8/8/8 w", check: false }, variant: "chess", flipped: false });
  }

  /** @param {Puzzle} now */
  function showTask({ moves, played, eval: score, tags, id, ply: place }) {
    const line = moves
      .slice(0, isOver() ? moves.length : ply)
      .map((move, index) => [
        (index === 0 || turnOf(move.fen) === "black") && h("span", { class: "muted" }, move.number),
        h(
          "button",
          { class: "san", "aria-current": index + 1 === ply && "step", onclick: () => isOver() && reveal(index + 1) },
          move.text,
        ),
      ]);
    const news = {
      "": ["", "Find the best move."],
      right: ["good", isOver() ? "Solved." : "Right. Go on."],
      shown: ["", "The solution:"],
    }[verdict] ?? [
      "failure",
      `${verdict} is not it${verdict === played && !ply ? ": that was played in the game" : ""}. Try again.`,
    ];
    const game = [titleOf({ tags, opening: null }), known(tags.Event), known(tags.Date).slice(0, 4)];
    /** @type {(label: string, hint: string, onclick: () => void, primary?: boolean) => HTMLElement} */
    const action = (label, hint, onclick, primary) =>
      h("button", { class: primary && "primary", title: `${label} (${hint})`, onclick }, label);
    fill(
      task,
      h("p", { class: `verdict ${news[0]}`, role: "status" }, news[1]),
      h("div", { class: "line" }, line),
      isOver() && h("p", {}, `This gives ${evaluationText(score)}. The game went ${moves[0].number} ${played}.`),
      h(
        "div",
        { class: "actions" },
        !isOver() && [action("Hint", "H", hint), action("Solution", "S", controls.s)],
        action(isOver() ? "Next puzzle" : "Skip", "N", controls.n, isOver()),
        isOver() && h("a", { class: "button", href: link(`/games/${id}`, { ply: place }) }, "Open the game"),
      ),
      h("p", { class: "muted" }, game.filter(Boolean).join(" · ")),
    );
  }

  function show() {
    showing.abort();
    const [now, { signal }] = [puzzle(), (showing = new AbortController())];
    showProgress();
    if (!now) return showNone();
    const [position, { variant }, isBlack] = [now.moves[ply - 1] ?? now.start, now, turnOf(now.start.fen) === "black"];
    fill(heading, `${isBlack ? "Black" : "White"} to move`, h("span", { class: "tag" }, `Puzzle ${course.at + 1}`));
    showTask(now);
    board.show({ position, variant, flipped: isBlack });
    if (isOver()) return;
    if (ply % 2) return void setTimeout(() => signal.aborted || (ply++, show()), REPLY_MS);
    get("position", { fen: position.fen, variant }, signal).then(({ legal }) => board.allow(legal), complain);
  }

  const controls = {
    h: hint,
    s: () => reveal(ply + 1),
    n: () => turn(1),
    "Shift+n": () => turn(-1),
    ArrowLeft: () => isOver() && reveal(ply - 1),
    ArrowRight: () => isOver() && reveal(ply + 1),
  };
  const board = new Board({ onMove: attempt });
  const filters = new Filters(info);
  const [heading, task, progress] = [h("h1"), h("div", { class: "task" }), h("footer", { class: "muted" })];
  const panel = h("section", { class: "card panel" }, h("header", {}, heading), task, filters.element, progress);
  return {
    element: h("div", { class: "stage puzzles" }, h("div", { class: "side" }, board.element), panel),
    controls,
    close: stop,
    async update(url) {
      setTitle("Puzzles");
      filters.show(url);
      stop();
      const [selection, kept] = [String(filtersOf(url, info)), tabStore.get(key)];
      course = kept?.selection === selection ? kept : { selection, puzzles: [], results: [], at: 0, searched: 0 };
      [ply, verdict] = [0, ""];
      if (course.total && !locked) find();
      show();
    },
  };
}
