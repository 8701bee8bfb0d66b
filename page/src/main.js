// Chooses the view for the address, and passes it links and keys.

import { get, takeToken, whyLocked } from "./api.js";
import { convertView } from "./convert.js";
import { crosstableView } from "./crosstable.js";
import { reveal } from "./dom.js";
import { exploreView } from "./explore.js";
import { filtersOf } from "./filters.js";
import { gameView } from "./game.js";
import { gamesView } from "./games.js";
import { acceptDrops, importView } from "./import.js";
import { playerView } from "./player.js";
import { puzzlesView } from "./puzzles.js";
import { rejectView } from "./reject.js";
import { repertoireView } from "./repertoire.js";
import { complain, go, link, navigation, showCount } from "./route.js";
import { searchView } from "./search.js";
import { statsView } from "./stats.js";

/** @typedef {import("./api.js").Info} Info */
/** @typedef {import("./route.js").View} View */

/** @type {Record<string, (info: Info) => View>} */
const VIEWS = {
  "/": exploreView,
  "/games": gamesView,
  "/search": searchView,
  "/player": playerView,
  "/stats": statsView,
  "/crosstable": crosstableView,
  "/repertoire": repertoireView,
  "/puzzles": puzzlesView,
  "/convert": convertView,
  "/import": importView,
  "/games/": gameView,
  "/rejects/": rejectView,
};

/** @type {{ path: string, view: View } | undefined} */
let shown;
let drawing = new AbortController();

/** These views are sides of one selection, so their tabs carry the filters along. */
const SELECTING = ["/", "/games", "/search", "/stats", "/puzzles"];

/**
 * @param {string} path
 * @param {URLSearchParams} filters
 */
function selectionLink(path, filters) {
  // Without a position, the explorer would take the opening's name for one, and count other games.
  const keepsOpening = path === "/" && filters.has("opening") && !filters.has("fen") && !filters.has("moves");
  return link(path, keepsOpening ? { moves: "" } : {}, filters);
}

/**
 * @param {Info} info
 * @param {number} [scroll] Where the page was scrolled to when it was left.
 */
async function draw(info, scroll) {
  const url = new URL(location.href);
  drawing.abort();
  const { signal } = (drawing = new AbortController());
  if (shown?.path !== url.pathname) {
    shown?.view.close?.();
    shown = { path: url.pathname, view: VIEWS[url.pathname.replace(/(?<=.\/)[^/]+$/, "")](info) };
    document.querySelector("main")?.replaceChildren(shown.view.element);
    scrollTo(0, 0);
  }
  for (const tab of /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll(".top nav a"))) {
    tab.ariaCurrent = tab.pathname === `/${url.pathname.split("/")[1]}` ? "page" : null;
    if (SELECTING.includes(tab.pathname)) tab.href = selectionLink(tab.pathname, filtersOf(url, info));
    if (tab.ariaCurrent && tab.parentElement) reveal(tab.parentElement, tab);
  }
  const { view } = shown;
  complain("");
  view.element.ariaBusy = "true";
  await view.update(url, signal).catch(complain);
  if (signal.aborted) return;
  view.element.ariaBusy = "false";
  if (scroll) scrollTo(0, scroll);
}

/** @param {MouseEvent} event */
function followLink(event) {
  if (event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  if (!(event.target instanceof Element)) return;
  // A click anywhere in a row follows its main link.
  const anchor = event.target.closest("a") ?? event.target.closest("tr")?.querySelector("a.main");
  // A link with no address acts as a button.
  if (anchor instanceof HTMLElement && anchor.role === "button" && !anchor.contains(event.target))
    return anchor.click();
  if (!(anchor instanceof HTMLAnchorElement) || anchor.hasAttribute("download") || anchor.origin !== location.origin)
    return;
  event.preventDefault();
  go(anchor.pathname + anchor.search);
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
  if (event.defaultPrevented || event.altKey || !(event.target instanceof Element)) return;
  if (event.key === "Enter" && event.target instanceof HTMLAnchorElement && !event.target.href) event.target.click();
  const letter = event.key.length === 1;
  const held = [(event.ctrlKey || event.metaKey) && "Ctrl", letter && event.shiftKey && "Shift"];
  const key = [...held, letter ? event.key.toLowerCase() : event.key].filter(Boolean).join("+");
  if (event.target.closest("input:not([type=checkbox]), textarea") && key !== "Ctrl+s") return;
  // A menu keeps the keys that choose in it, but for left and right.
  if (event.target.closest("select") && !/^(Ctrl|ArrowLeft|ArrowRight)/.test(key)) return;
  const action = shown?.view.controls?.[key];
  if (!action) return;
  event.preventDefault();
  action();
}

takeToken();
addEventListener("hashchange", () => takeToken() && location.reload());
history.scrollRestoration = "manual";
navigation.addEventListener("change", () => shown || location.reload());

try {
  /** @type {Info} */
  const info = await get("info");
  showCount(info, { ask: false });
  navigation.addEventListener("change", () => draw(info));
  addEventListener("popstate", (event) => draw(info, event.state?.scrollY));
  acceptDrops(info, () => shown?.view);
  addEventListener("click", followLink);
  addEventListener("keydown", pressKey);
  if (!info.games && !whyLocked(info) && location.pathname + location.search === "/")
    history.replaceState(null, "", "/import");
  await draw(info);
} catch (error) {
  complain(error);
}
