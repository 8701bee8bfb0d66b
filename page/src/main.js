// Chooses the view for the address, and passes it links and keys.

import { get } from "./api.js";
import { convertView } from "./convert.js";
import { exploreView } from "./explore.js";
import { filtersOf } from "./filters.js";
import { gameView } from "./game.js";
import { gamesView } from "./games.js";
import { playerView } from "./player.js";
import { complain, go, link, navigation } from "./route.js";
import { count } from "./widgets.js";

/** @typedef {import("./api.js").Info} Info */
/** @typedef {import("./route.js").View} View */

/** @type {Record<string, (info: Info) => View>} */
const VIEWS = { "/": exploreView, "/games": gamesView, "/player": playerView, "/convert": convertView };

/** @type {{ path: string, view: View } | undefined} */
let shown;
let drawing = new AbortController();

/** @param {Info} info */
async function draw(info) {
  const url = new URL(location.href);
  drawing.abort();
  const { signal } = (drawing = new AbortController());
  if (shown?.path !== url.pathname) {
    shown = { path: url.pathname, view: (VIEWS[url.pathname] ?? gameView)(info) };
    document.querySelector("main")?.replaceChildren(shown.view.element);
    scrollTo(0, 0);
  }
  for (const tab of /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll(".top nav a"))) {
    tab.ariaCurrent = tab.pathname === `/${url.pathname.split("/")[1]}` ? "page" : null;
    // Explore and Games are two sides of one selection.
    if (["/", "/games"].includes(tab.pathname)) tab.href = link(tab.pathname, {}, filtersOf(url, info));
  }
  const { view } = shown;
  complain("");
  view.element.ariaBusy = "true";
  await view.update(url, signal).catch(complain);
  if (!signal.aborted) view.element.ariaBusy = "false";
}

/** @param {MouseEvent} event */
function followLink(event) {
  if (event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  if (!(event.target instanceof Element)) return;
  // A click anywhere in a row follows its main link.
  const anchor = event.target.closest("a") ?? event.target.closest("tr")?.querySelector("a.main");
  if (!(anchor instanceof HTMLAnchorElement) || anchor.hasAttribute("download") || !anchor.href) return;
  event.preventDefault();
  go(anchor.pathname + anchor.search);
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const typing = event.target instanceof Element && event.target.closest("input, textarea, select");
  if (typing || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = shown?.view.controls?.[/** @type {keyof import("./widgets.js").Controls} */ (event.key)];
  if (!action) return;
  event.preventDefault();
  action();
}

try {
  /** @type {Info} */
  const info = await get("info");
  document.getElementById("database")?.append(`${info.name} · ${count(info.games, "game")}`);
  navigation.addEventListener("change", () => draw(info));
  addEventListener("popstate", () => draw(info));
  addEventListener("click", followLink);
  addEventListener("keydown", pressKey);
  await draw(info);
} catch (error) {
  complain(error);
}
