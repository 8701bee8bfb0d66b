// A game of the database, or a new one: to read, analyse and edit.

import { annotationTools } from "./annotate.js";
import { get, whyLocked } from "./api.js";
import { conflictNotice } from "./conflict.js";
import { fill, h } from "./dom.js";
import { Draft, freeId } from "./draft.js";
import { Engine } from "./engine.js";
import { TOP_GAMES, figures } from "./figures.js";
import { toggled } from "./marks.js";
import { complain, go, link, param, remember, setTitle, showCount } from "./route.js";
import { movesTo } from "./score.js";
import { browserStore } from "./storage.js";
import { tagForm } from "./tags.js";
import { Viewer, titleOf } from "./viewer.js";
import { iconButton, tabs } from "./widgets.js";

/**
 * @typedef {import("./api.js").Move} Move
 * @typedef {import("./score.js").Step} Step
 */

/**
 * The PGN that an address gives a new game: its `variant`, `fen` and `moves`.
 * @param {URLSearchParams} params
 */
function openingOf(params) {
  const tag = (/** @type {string} */ name) => {
    const value = params.get(name.toLowerCase());
    return value ? `[${name} ${JSON.stringify(value)}]\n` : "";
  };
  const text = `${tag("Variant")}${tag("FEN")}\n${params.get("moves") ?? ""}`;
  return text.trim() ? `${text} *` : undefined;
}

/**
 * @param {import("./marks.js").Mark[]} marks
 * @returns {{ arrows: string, rings: string }} The values of `[%cal]` and `[%csl]`.
 */
function shapesOf(marks) {
  const codes = marks.map(({ from, to, colour }) => colour[0].toUpperCase() + from + (from === to ? "" : to));
  const of = (/** @type {number} */ length) => codes.filter((code) => code.length === length).join(",");
  return { arrows: of(5), rings: of(3) };
}

/**
 * @param {import("./api.js").Info} info
 * @returns {import("./route.js").View}
 */
export function gameView(info) {
  const locked = whyLocked(info);
  const draft = new Draft(info.key, location.pathname.split("/")[2], show);
  let closed = false;
  let exploring = new AbortController();
  let explored = "";
  const path = () => viewer.at?.path ?? "0";

  /** @type {import("./annotate.js").Editor} */
  async function edit(change) {
    // A place in the tree on the screen may mean another move once these are applied.
    const mustWait = draft.pending.some(({ edit }) => typeof edit === "string");
    complain("");
    if (mustWait) return (await draft.send().catch(complain), false);
    return draft.apply({ path: path(), edit: change }).then(
      () => true,
      (error) => (complain(error), false),
    );
  }

  /** @param {Move[]} moves */
  function play(moves) {
    const known = moves.length === 1 && viewer.at?.next.find((step) => step.move?.uci === moves[0].uci);
    if (known) return viewer.select(known);
    viewer.board.allow([]);
    edit({ moves: moves.map(({ san }) => san).join(" ") });
  }

  const viewer = new Viewer(info, {
    onMove: (move) => play([move]),
    onDraw: (mark) => edit({ shapes: shapesOf(toggled(viewer.at?.notes.marks ?? [], mark)) }),
    onStep(step) {
      if (!viewer.game) return;
      tools.show(step);
      engine.follow(viewer.game.start, movesTo(step), viewer.game.variant);
      showFigures(step, viewer.game.variant);
    },
  });
  const engine = new Engine(info, viewer.board, play);
  const tools = annotationTools(viewer.board, edit);
  const canDelete = !info.readOnly && !draft.isNew;
  const tags = tagForm(
    edit,
    canDelete && h("button", { type: "button", class: "failure", onclick: remove }, "Delete game"),
  );
  const explorer = h("div", { class: "pane scroll figures" });
  const panes = { Annotate: tools.element, Tags: tags.element, Explorer: explorer };
  const { bar, open } = tabs(panes, browserStore.get("pane") ?? "Annotate", (name) => {
    browserStore.set("pane", name ?? "");
    viewer.select(viewer.at);
  });

  /**
   * @param {Step} step
   * @param {string} variant
   */
  async function showFigures({ position: { fen } }, variant) {
    if (explorer.hidden || explored === fen) return;
    exploring.abort();
    const { signal } = (exploring = new AbortController());
    explored = fen;
    explorer.inert = true;
    try {
      const params = { fen, variant };
      const asked = [get("explore", { ...params, top: String(TOP_GAMES) }, signal), get("position", params, signal)];
      const [found, { legal }] = await Promise.all(asked);
      const moveLink = (/** @type {Move} */ move) => ({ role: "button", tabindex: 0, onclick: () => play([move]) });
      fill(explorer, figures(found, { legal, board: viewer.board, moveLink, gamesHref: link("/games", { fen }) }));
    } catch (error) {
      if (signal.aborted) return;
      explored = "";
      fill(explorer, h("p", { class: "empty" }, error instanceof Error && error.message));
    }
    [explorer.inert, explorer.scrollTop] = [false, 0];
  }

  /** @param {"over" | "copy"} [how] */
  async function save(how) {
    if (locked) return complain(locked);
    // A tag that is being typed counts too.
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    if (!draft.isChanged || status.textContent === "Saving…") return;
    status.textContent = "Saving…";
    const id = await draft.save(how).catch(complain);
    status.textContent = "";
    showState(id !== undefined);
    if (id === undefined || String(id) === draft.id) return;
    showCount(info).catch(complain);
    if (!closed) go(link(`/games/${id}`, {}, location.search), { replace: true });
  }

  async function remove() {
    if (locked) return complain(locked);
    if (!confirm(`Delete ${draft.game && titleOf(draft.game)} from ${info.name}? “tabiya undo” brings it back.`))
      return;
    await draft
      .remove()
      .then(() => (go("/games"), showCount(info)))
      .catch(complain);
  }

  const travel = (/** @type {"undo" | "redo"} */ way) => () => void draft.travel(way, path()).catch(complain);
  const discard = () => void draft.discard(path()).catch(complain);
  const undo = iconButton("Undo", "Ctrl+Z", "M9 5 4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3", travel("undo"));
  const redo = iconButton("Redo", "Ctrl+Y", "m15 5 5 5-5 5M20 10H10a5 5 0 0 0 0 10h3", travel("redo"));
  const status = h("span", { class: "state", role: "status" });
  const discardButton = h("button", { title: "Go back to the stored game", onclick: discard }, "Discard");
  const saveButton = h("button", { class: "primary", title: locked ?? "Save (Ctrl+S)", onclick: () => save() }, "Save");
  const notice = h("div");
  bar.append(h("span", { class: "saving" }, status, undo, redo, discardButton, saveButton));
  fill(viewer.slots.above, notice, engine.element);
  fill(viewer.slots.below, bar, Object.values(panes));

  function showState(justSaved = false) {
    const { game, conflict, isChanged } = draft;
    [undo.disabled, redo.disabled] = [!draft.undo.length, !draft.redo.length];
    saveButton.disabled = !isChanged || conflict !== undefined;
    saveButton.hidden = info.readOnly;
    discardButton.hidden = !isChanged || conflict !== undefined;
    if (status.textContent !== "Saving…") status.textContent = isChanged ? "Unsaved" : justSaved ? "Saved" : "";
    const choices = { over: () => save("over"), copy: () => save("copy"), discard };
    fill(notice, game && conflict !== undefined && conflictNotice(conflict, game, choices));
  }

  /** @param {string} [place] */
  function show(place) {
    if (closed || !draft.game) return;
    setTitle(titleOf(draft.game));
    tags.show(draft.game.tags);
    showState();
    viewer.show(draft.game, place);
  }

  /** @type {(pane: string, field: HTMLElement) => () => void} */
  const focus = (pane, field) => () => (open(pane), field.focus());
  return {
    element: viewer.element,
    controls: {
      ...viewer.controls,
      ...engine.controls,
      ...tools.controls,
      c: focus("Annotate", tools.comment),
      m: focus("Annotate", tools.typed),
      "Ctrl+s": () => save(),
      "Ctrl+z": travel("undo"),
      "Ctrl+y": travel("redo"),
      "Ctrl+Shift+z": travel("redo"),
    },
    async update({ searchParams }) {
      if (!draft.game) setTitle("Game");
      const opening = draft.isNew ? openingOf(searchParams) : undefined;
      // It must not take the place of a new game that has not been saved.
      if (opening && freeId(info.key) !== draft.id)
        return go(link(`/games/${freeId(info.key)}`, {}, searchParams), { replace: true });
      await draft.load(param("to") ?? "san", opening);
      if (!opening || closed) return;
      remember({ fen: null, moves: null, variant: null });
      viewer.controls.End();
    },
    close() {
      closed = true;
      engine.close();
    },
  };
}
