// One game that an import has set aside: fix it and store it, or discard it.

import { get, post, request, whyLocked } from "./api.js";
import { fill, h } from "./dom.js";
import { Proofreader } from "./proofreader.js";
import { complain, go, here, setTitle, showCount } from "./route.js";
import { WorkingText } from "./working-text.js";

/**
 * @param {import("./api.js").Info} info
 * @returns {import("./route.js").View}
 */
export function rejectView(info) {
  const route = location.pathname.slice(1);
  /** @type {WorkingText | undefined} */
  let work;
  const proofreader = new Proofreader(info, (text) => {
    work?.correct(text);
    showButtons();
  });

  /** The game, once the text reads as exactly one. */
  const fixed = () => (proofreader.reading?.items.length === 1 ? proofreader.reading.items[0].game : undefined);

  /** @param {() => Promise<unknown>} change */
  async function finish(change) {
    try {
      if (whyLocked(info)) throw new Error(whyLocked(info));
      await change();
      work?.forget();
      await showCount(info);
      go("/import");
    } catch (error) {
      complain(error);
    }
  }

  const save = () => fixed() && finish(() => post(route, {}, fixed()?.pgn ?? "", { method: "PUT" }));
  const discard = () => finish(() => request(route, {}, { method: "DELETE" }));
  const undo = () => (work?.undo(), go(here({})));

  function showButtons() {
    fill(
      proofreader.actions,
      h(
        "button",
        { class: "primary", disabled: !fixed(), title: "Store the fixed game (Ctrl+S)", onclick: save },
        "Save",
      ),
      h("button", { disabled: !work?.canUndo, onclick: undo }, "Undo"),
      h("a", { class: "button", href: here({ edit: 1 }) }, "Edit the text"),
      h("button", { title: "Remove it from the games set aside", onclick: discard }, "Discard"),
    );
  }

  /** @type {HTMLTextAreaElement} */
  const text = h("textarea", {
    "aria-label": "The game's text",
    spellcheck: "false",
    oninput: () => work && (work.text = text.value),
  });
  const origin = h("p", { class: "muted" });
  const form = h(
    "form",
    {
      class: "card sheet paste",
      hidden: true,
      onsubmit: (event) => (event.preventDefault(), go(here({ edit: null }))),
    },
    [h("h1", {}, "Fix a game"), origin, text],
    h("div", { class: "actions" }, h("button", { class: "primary" }, "Read the game")),
  );

  const controls = { ...proofreader.controls, "Ctrl+s": save, "Ctrl+z": undo };
  return {
    element: h("div", {}, form, proofreader.element),
    async update({ searchParams }, signal) {
      setTitle("Fix a game");
      /** @type {import("./import.js").Reject} */
      const reject = await get(route, {}, signal);
      work ??= new WorkingText(`reject/${info.key}/${reject.id}/${reject.source}:${reject.line}`, reject.text);
      text.value = work.text;
      fill(origin, `${reject.source}, line ${reject.line}: ${reject.reason}`);
      form.hidden = !searchParams.has("edit");
      if (form.hidden) await proofreader.show(work.text, signal);
      else proofreader.element.hidden = true;
      showButtons();
    },
    get controls() {
      return form.hidden ? controls : undefined;
    },
  };
}
