// A short run in Firefox: move, annotate, analyse and save. It needs `firefox-esr` or `firefox` on PATH, or in FIREFOX.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { TABIYA, launchFirefox, serve } from "./harness.js";

test("Firefox imports, explores, analyses, annotates and proofreads", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "tabiya-"));
  const database = join(folder, "t.db");
  const [server, browser] = [await serve(database), await launchFirefox()];
  t.after(async () => (server.stop(), await browser.close(), rmSync(folder, { recursive: true })));
  const page = await browser.newPage({ viewport: { width: 1360, height: 820 } });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  const shows = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

  await page.goto(`${server.address}#token=${server.token}`);
  await page.getByLabel("Files to import").setInputFiles(join(process.cwd(), "../fixtures/classics.pgn"));
  await shows(".uploads", "20 games imported");
  await page.getByRole("link", { name: "Explore" }).click();
  await page.locator("[data-square=e2].movable").click();
  await page.locator("[data-square=e4]").click();
  await shows("h1", "King's Pawn");
  assert.ok((await page.locator(".piece").first().boundingBox()).width > 20, "the pieces are drawn");
  await page.keyboard.press("e");
  await shows(".engine .row", "1...");
  await page.keyboard.press("e");

  await page.goto(`${server.address}games/1?ply=2`);
  await page.getByLabel("Notation").focus();
  await page.keyboard.press("ArrowLeft");
  await shows(".score [aria-current]", "1.e4");
  assert.equal(await page.getByLabel("Notation").inputValue(), "san");
  await page.getByLabel("Comment", { exact: true }).fill("From Firefox");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await shows(".state", /^Saved/);
  assert.match(execFileSync(TABIYA, ["export", database, "--id", "1"], { encoding: "utf8" }), /e4 \{From Firefox\}/);

  await page.goto(`${server.address}convert?example=1&game=1`);
  await page.getByRole("button", { name: "Next to check" }).click();
  await shows("mark.current", "KtxR");
  assert.deepEqual(faults, []);
});
