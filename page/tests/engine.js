// The live engine. It needs Stockfish.

import assert from "node:assert/strict";

import { param, play, press, reads, shows, view } from "./support.js";

const isSearch = (request) => request.url().includes("/api/engine");

view("the engine shows lines, a bar and an arrow, and a click adds a line", "games/1?ply=6", async (page) => {
  await press(page, "e");
  await reads(page, ".engine .row", "#14.Qxf7#");
  assert.equal(await page.locator(".engine .value").count(), 3);
  assert.equal(await page.locator(".evaluation").getAttribute("aria-label"), "Evaluation #1");
  assert.equal(await page.locator(".arrow.best").count(), 1);
  await page.locator(".engine .row").nth(1).locator("button").nth(1).dispatchEvent("pointerdown");
  await shows(page, ".state", "Unsaved");
  assert.equal(await param(page, "ply"), "7.1.1");
  await press(page, "ArrowUp");
  await shows(page, ".engine", "The game is over");
});

view("the engine stops when the position changes or the view is left", "", async (page) => {
  await page.getByRole("switch").check();
  await page.getByLabel("Engine lines").selectOption("2");
  await page.locator(".engine .value").nth(1).waitFor();
  await Promise.all([page.waitForEvent("requestfailed", isSearch), play(page, "e2e4")]);
  await shows(page, ".engine .row", "1...");
  await page.locator(".engine .row button").nth(2).dispatchEvent("pointerdown");
  await page.waitForURL((url) => url.searchParams.get("moves").split(" ").length === 3);
  await shows(page, ".engine .row", "2...");
  await Promise.all([page.waitForEvent("requestfailed", isSearch), page.getByRole("link", { name: "Player" }).click()]);
});

view(
  "with no engine, the page says how to get one",
  "games/1",
  async (page) => {
    await page.getByRole("switch").check();
    await shows(page, ".engine .trouble", "apt install stockfish");
  },
  { pgn: "1. e4 *", flags: ["--engine", "no-such-engine"] },
);
