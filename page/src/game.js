// A game of the database.

import { get } from "./api.js";
import { setTitle } from "./route.js";
import { Viewer, titleOf } from "./viewer.js";

/**
 * @param {import("./api.js").Info} info
 * @returns {import("./route.js").View}
 */
export function gameView(info) {
  const viewer = new Viewer(info);
  return {
    element: viewer.element,
    controls: viewer.controls,
    async update(url, signal) {
      const game = await get(url.pathname.slice(1), { to: url.searchParams.get("to") ?? "san" }, signal);
      setTitle(titleOf(game));
      viewer.show(game);
    },
  };
}
